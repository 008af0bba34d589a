"""What is built only as it is used gives the same answers before and after, in bounded memory."""

import itertools
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import headrace
from headrace import GeometrySource
from headrace.geometry import Box, Cylinder, Parameterization, Polygon, Sphere
from meshes import block, grid, joined, panel, panels, shape_of
from solids import measure, on_host, same_bits, vectors, write_box


def ring(tube, rows=120, columns=48, holes=0):
    """A torus of radius 1, less some faces."""

    def place(u, v):
        u, v = 2 * np.pi * (u % 1), 2 * np.pi * (v % 1) + 0.01
        reach = 1 + tube * np.cos(v)
        return reach * np.cos(u), reach * np.sin(u), tube * np.sin(v)

    vertices, faces = grid(place, rows, columns)
    return vertices, np.delete(faces, np.arange(holes) * 97, axis=0)


def overlapping_arms():
    """One closed shell: a square tube that is bent round until its ends overlap, askew."""
    turns = np.linspace(0, 2.2 * np.pi, 700)[:, None]
    reach, height = np.array([[0.8, 1.2, 1.2, 0.8], [0, 0, 0.4, 0.4]])[:, None] + 0.015 * turns
    vertices = np.stack([reach * np.cos(turns), reach * np.sin(turns), height], -1).reshape(-1, 3)
    a = np.arange(len(vertices)).reshape(-1, 4)
    b = np.roll(a, -1, 1)
    sides = np.stack([a[:-1], a[1:], b[1:], a[:-1], b[1:], b[:-1]], -1).reshape(-1, 3)
    ends = [a[0, [0, 1, 2]], a[0, [0, 2, 3]], a[-1, [0, 2, 1]], a[-1, [0, 3, 2]]]
    return vertices, np.vstack([sides, *ends])


def open_assembly():
    lidless = panels((0, 0, 0), (2, 2, 2), 0.125)[1:]
    return joined(*lidless, block((1, 0.5, 0.5), (3, 1.5, 1.5), 0.25))


def holed_with_a_speck():
    """So little is buried that only some queries find it."""
    return joined(ring(0.4, holes=30), block((0.99, -0.004, -0.004), (1, 0.004, 0.004)))


MESHES = {
    "sound": lambda: ring(0.4),
    "holed": lambda: ring(0.4, holes=30),
    "self-intersecting": overlapping_arms,
    "open assembly": open_assembly,
    "speck": holed_with_a_speck,
}


def answers(shape, points):
    sdf, gradient = shape.signed_distance(points, gradient=True)
    extra = ("closest", "face")
    return {
        "sdf": sdf,
        "gradient": gradient,
        "single": shape.signed_distance(points.astype(np.float32)),
        "inside": shape.contains(points),
        **{f"sample {k}": v for k, v in shape.sample_interior(300, seed=1, extra=extra).items()},
    }


@pytest.mark.parametrize("name", MESHES)
def test_the_same_bits_cold_warm_and_out_of_budget(name):
    mesh = MESHES[name]()
    rng = np.random.default_rng(0)
    low, high = mesh[0].min(axis=0), mesh[0].max(axis=0)
    corners = mesh[0][mesh[1][rng.integers(len(mesh[1]), size=200)]]
    points = np.vstack([rng.uniform(low, high, (600, 3)), corners[:, 0], corners.mean(axis=1)])
    # Each of these rows is the first that its shape sees.
    firsts = [shape_of(mesh).signed_distance(points[i : i + 1])[0] for i in range(0, 1000, 40)]
    cold = answers(shape_of(mesh), points)
    assert np.array(firsts).tobytes() == cold["sdf"][::40].tobytes()
    budget = headrace.get_index_budget()
    try:
        for room in (0, budget):
            headrace.set_index_budget(room)
            shape = shape_of(mesh)
            shape.sample_boundary(1)
            shape.signed_distance(rng.uniform(low, high, (600_000, 3)).astype(np.float32))
            assert same_bits(answers(shape, points), cold)
    finally:
        headrace.set_index_budget(budget)


def test_a_shell_that_overlaps_itself_is_its_union_from_the_first_query():
    vertices, faces = overlapping_arms()
    rng = np.random.default_rng(1)
    points = rng.uniform((0.7, -0.2, -0.1), (1.4, 0.8, 0.6), (2000, 3))

    def piece(first, last):
        """Some of the tube's rings as a closed solid, which is sound."""
        own = vertices[4 * first : 4 * last + 4]
        sides = faces[: 8 * (last - first)]
        end = len(own) - 4 + np.array([[0, 2, 1], [0, 3, 2]])
        return shape_of((own, np.vstack([sides, [[0, 1, 2], [0, 2, 3]], end])))

    union = piece(0, 400) + piece(300, 699)
    whole = shape_of((vertices, faces))
    assert_allclose(whole.signed_distance(points), union.signed_distance(points), atol=1e-9)
    for sample in ("sample_interior", "sample_boundary"):
        expected = measure(getattr(union, sample)(10))
        assert measure(getattr(whole, sample)(10)) == pytest.approx(expected, rel=5e-3)


def test_a_speck_that_is_buried_in_an_open_mesh_is_no_boundary():
    assert shape_of(holed_with_a_speck()).signed_distance([[1.01, 0, 0]])[0] > 0.38


def test_the_earlier_of_two_flush_faces_is_reported_though_nothing_is_buried():
    lidless = joined(*panels((0, 0, 0), (1, 1, 1), 1 / 16)[1:])
    skin = panel((0.5, 0.25, 1 + 1e-7), (0.25, 0, 0), (0, 0.25, 0))
    found = shape_of(lidless, skin).closest_point([[0.6, 0.4, 1.1]])
    assert found["face"][0] < len(lidless[1])


def test_a_face_that_passes_through_a_holes_bridge_is_what_samples_find(backend):
    vertices, faces = ring(0.4)
    x, y, z = vertices[faces].mean(axis=1).T
    torn = vertices, faces[(x < 0.8) | (z < 0.2 + y**2)]
    shape = shape_of(torn, block((0.9, -0.1, 0), (1.1, 0.1, 0.8)))
    points = np.random.default_rng(4).uniform((0.7, -0.3, 0), (1.3, 0.3, 0.8), (300, 3))
    wall = vectors(shape.sample_boundary(40_000, criteria="x > 0.4", seed=0))
    nearest = np.linalg.norm(points[:, None] - wall, axis=-1).min(axis=1)
    assert_allclose(
        abs(np.asarray(shape.signed_distance(points, backend=backend))), nearest, atol=0.02
    )


def test_a_pile_of_small_shells_in_an_open_mesh_counts_once():
    pile = [
        block(*(np.array([[0.95, -0.05, -0.05], [1.05, 0.05, 0.05]]) + i / 997)) for i in range(40)
    ]
    expected = measure(shape_of(ring(0.4, holes=30)).sample_interior(10))
    found = measure(shape_of(ring(0.4, holes=30), *pile).sample_interior(10))
    assert found == pytest.approx(expected, rel=4e-3)


@pytest.mark.parametrize("holes", [0, 30])
def test_the_volume_of_a_large_mesh_needs_no_trimming(holes):
    vertices, faces = ring(0.4)
    volume = abs(np.linalg.det(vertices[faces]).sum() / 6)
    found = measure(shape_of(ring(0.4, holes=holes)).sample_interior(10))
    assert found == pytest.approx(volume, rel=1e-3 if holes else 1e-12)


@pytest.mark.parametrize("reach", [3, 3e4])
def test_a_layer_around_an_open_mesh_is_found_in_a_tunnel_of_any_size(reach, backend):
    shape = shape_of(ring(0.4, holes=30))
    tunnel = Box((-reach,) * 3, (reach,) * 3)
    layer = 2 * np.pi**2 * (0.5**2 - 0.4**2)
    options = {"seed": 0, "backend": backend}
    outside = shape.sample_interior(
        2000, tunnel.bounds, "sdf > -0.1", flip_interior=True, **options
    )
    x, y, z = vectors(on_host(outside)).T
    assert measure(on_host(outside)) == pytest.approx(layer, rel=0.01)
    assert np.hypot(np.hypot(x, y) - 1, z).mean() == pytest.approx(0.452, abs=0.004)


@pytest.mark.parametrize("floor", [-1, 0])
def test_the_boundary_of_a_tunnel_less_an_open_mesh(floor, backend):
    domain = Box((-2, -2, floor), (2, 2, 1)) - shape_of(ring(0.4, holes=30)).named("body")
    body = on_host(domain.sample_boundary(4000, part="body", seed=0, backend=backend))
    whole = measure(shape_of(ring(0.4, holes=30)).sample_boundary(1))
    assert measure(body) == pytest.approx(whole if floor < 0 else whole / 2, rel=0.01)
    points = vectors(body)
    inward = points * [1, 1, 0] / np.hypot(*points.T[:2])[:, None] - points
    assert ((vectors(body, "normal_") * inward).sum(axis=1) > 0.39).all()
    assert points[:, 2].min() >= floor


@pytest.mark.parametrize(
    ("shape", "area"),
    [
        (Box((-1, -1, -1), (1, 1, 1)) - Cylinder((0, 0, 0), 0.5, 2), 24 + 1.5 * np.pi),
        (Box((-1, -1, -1), (1, 1, 0)) + Cylinder((0, 0, 0.5), 0.5, 1), 16 + np.pi),
        (Box((0, 0, 0), (2, 1, 1)) + Box((1, 0, 0), (3, 1, 1)), 14),
        (Box((0, 0, 0), (2, 1, 1)) & Box((1, 0, 0), (3, 1, 1)), 6),
    ],
)
def test_flush_faces_count_once_or_not_at_all(shape, area):
    for placed in (shape, shape.rotate(0.7, "x").rotate(0.3, "z")):
        columns = placed.sample_boundary(5000, seed=0)
        assert measure(columns) == pytest.approx(area, rel=4e-3)
        ahead = vectors(columns) + 1e-7 * vectors(columns, "normal_")
        assert not placed.contains(ahead).any()
        assert placed.contains(2 * vectors(columns) - ahead).all()


@pytest.mark.parametrize("roughness", [0, 0.4])
@pytest.mark.parametrize("way", [1, -1])
def test_a_long_polygon_equals_brute_force(roughness, way, backend):
    rng = np.random.default_rng(2)
    angles = way * np.linspace(0, 2 * np.pi, 1500, endpoint=False)
    corners = (np.array([np.cos(angles), np.sin(angles)]) * (1 + roughness * rng.random(1500))).T
    corners += (40, -7)
    level = corners[::30] + np.array([0.05, 0])
    points = np.vstack([rng.uniform(-2, 2, (400, 2)) + np.array([40, -7]), level, corners[::50]])
    sides, offsets = np.roll(corners, -1, 0) - corners, points[:, None] - corners
    along = np.clip((offsets * sides).sum(-1) / (sides**2).sum(-1), 0, 1)
    distances = np.linalg.norm(offsets - along[..., None] * sides, axis=-1).min(axis=1)
    seen = np.arctan2(offsets[..., 1], offsets[..., 0])
    turns = ((np.roll(seen, -1, 1) - seen + np.pi) % (2 * np.pi) - np.pi).sum(axis=1)
    polygon = Polygon(corners.tolist())
    found = np.asarray(polygon.signed_distance(points, backend=backend))
    assert_allclose(found, np.where(abs(turns) > 3, distances, -distances), atol=1e-12)
    feet = np.asarray(polygon.closest_point(points, backend=backend)["point"])
    assert_allclose(np.linalg.norm(points - feet, axis=1), distances, atol=1e-12)


@pytest.mark.parametrize("sample", ["sample_interior", "sample_boundary"])
def test_each_design_of_a_table_is_drawn_by_its_size_however_large_one_is(sample, backend):
    """Without strata the acceptance rate would be 1e-5, and this would take minutes."""
    radii = np.random.default_rng(3).uniform(0.9, 1.1, 100_000)
    radii[[5, 77]] = (40, 25) if sample == "sample_interior" else (300, 100)
    table = Parameterization({"r": radii[:, None], "shift": (0, 1)})
    shape = Sphere(("shift", 0, 0), "r", parameterization=table)
    columns = on_host(getattr(shape, sample)(20_000, seed=0, backend=backend))
    sizes = 4 * np.pi * (radii**3 / 3 if sample == "sample_interior" else radii**2)
    assert measure(columns) == pytest.approx(sizes.mean(), rel=5e-3)
    drawn = columns["r"].ravel()
    for low, high in itertools.pairwise([0, 1, 2, radii[77] + 1, 1000]):
        share = sizes[(radii >= low) & (radii < high)].sum() / sizes.sum()
        assert np.mean((drawn >= low) & (drawn < high)) == pytest.approx(share, abs=0.015)
    reach = np.linalg.norm(vectors(columns) - columns["shift"] * [1, 0, 0], axis=1) / drawn
    assert np.mean(reach) == pytest.approx(0.75 if sample == "sample_interior" else 1, abs=0.01)


def write_stl(path, mesh):
    records = np.zeros(len(mesh[1]), [("normal", "3f4"), ("corners", "(3,3)f4"), ("spare", "u2")])
    records["corners"] = mesh[0][mesh[1]]
    path.write_bytes(bytes(80) + len(records).to_bytes(4, "little") + records.tobytes())
    return path


GROWTH = """
import re, sys, headrace
def resident():
    return int(re.search(r"RssAnon:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024
def source(paths, **options):
    return headrace.GeometrySource(paths, 2000, sample_type="volume", **options)
paths = {paths}
source(paths[:1], cache_bytes=0)[0]
before = resident()
{work}
print(resident() - before)
"""


def test_sources_that_name_one_file_share_it(tmp_path, run_python):
    path = write_stl(tmp_path / "ring.stl", ring(0.4, 400, 200))
    (tmp_path / "moved.yaml").write_text("mesh: ring.stl\n")
    (tmp_path / "link").symlink_to(tmp_path)
    paths = [str(p) for p in (path, tmp_path / "link/ring.stl", tmp_path / "moved.yaml")]
    work = "kept = [source([p]) for p in paths * 4]; [one[0] for one in kept]"
    # One copy takes about 25 MiB.
    assert float(run_python(GROWTH.format(paths=paths, work=work))) < 60


def test_a_file_that_has_changed_is_not_shared_even_with_its_size_and_time(tmp_path):
    path = write_box(tmp_path / "box.obj", 1)
    os.utime(path, (1e9, 1e9))
    old, stamp = GeometrySource([path]), path.stat()
    area = measure(old[0])
    path.write_text(path.read_text().replace("3.0", "4.0"))
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert path.stat().st_size == stamp.st_size
    assert measure(GeometrySource([path])[0]) != pytest.approx(area)
    assert measure(old[0]) == area


def test_cache_bytes_bounds_what_open_meshes_hold(tmp_path, run_python):
    paths = [
        str(write_stl(tmp_path / f"{i}.stl", ring(0.3 + i / 1000, 200, 80, holes=200)))
        for i in range(40)
    ]
    work = "kept = source(paths, cache_bytes=40 << 20); [kept[i] for i in range(len(paths))]"
    # All would take over 200 MiB.
    assert float(run_python(GROWTH.format(paths=paths, work=work))) < 70


def test_a_result_that_cannot_fit_is_refused_though_each_column_could(box):
    lines = Path("/proc/meminfo").read_text().splitlines()
    sizes = {line.split(":")[0]: int(line.split()[1]) * 1024 for line in lines}
    count = (sizes["MemTotal"] + sizes["SwapTotal"]) // 16
    with pytest.raises(MemoryError, match=r"would take .* GiB and only .* GiB is left"):
        box.sample_boundary(count)
    with pytest.raises(MemoryError, match="would take"):
        box.sdf_grid(int((8 * count) ** (1 / 3)))
    rows = headrace.ArraySource({"x": np.zeros((1, 1 << 20))})
    for source in (rows, GeometrySource(box, 1 << 18)):
        with pytest.raises(MemoryError, match="would take"):
            next(iter(headrace.Loader(source.repeat(count >> 17), count >> 17, prefetch=0)))

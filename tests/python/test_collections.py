"""What collections of shapes need: normalize, several sigmas, creases and grids."""

import pickle

import numpy as np
import pytest
from scipy import stats

import headrace
import meshes
import solids
from headrace import GeometrySource, Loader, SamplingError, config
from headrace.geometry import Box, Circle, Cone, Cylinder, Parameter, Sphere, Torus
from solids import vectors

BALL = Sphere((5, 5, 5), 2)
SHAPES = [
    solids.box().rotate(0.7, (1, 2, 3)).scale(40),
    BALL,
    Cylinder((1, 2, 3), 1, 3).rotate(0.4, "x"),
    Cone((0, 0, 0), 1, 5),
    Torus((0, 9, 0), 3, 1) + BALL,
    BALL - Cylinder((5, 5, 5), 0.2, 100),
    BALL & Box((0, 0, 0), (20, 20, 20)),
    Circle((3, 1), 2) + Circle((6, 5), 1),
]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("fit", ["unit_box", "unit_sphere"])
def test_normalize_fits_each_shape_and_its_columns_undo_it(shape, fit):
    item = GeometrySource(shape, 200_000, dtype="float64", normalize=fit)[0]
    points = vectors(item)
    assert (item["center"].shape, item["scale"].shape) == (points.shape[1:], (1,))
    original = points[:500] * item["scale"] + item["center"]
    np.testing.assert_allclose(shape.signed_distance(original), 0, atol=1e-9)
    reach = 2 * abs(points).max() if fit == "unit_box" else np.linalg.norm(points, axis=1).max()
    assert 0.98 < reach <= 1 + 1e-12
    np.testing.assert_allclose(points.min(0), -points.max(0), atol=0.01)


def test_a_normalized_collection_of_files_is_in_one_unit(tmp_path, backend):
    paths = [solids.write_box(tmp_path / f"{scale}.obj", scale) for scale in (1, 1000)]
    options = {"sigma": 0.01, "normalize": "unit_box", "backend": backend}
    source = GeometrySource(paths, 4000, ["sdf", "scale"], "near_surface", **options)
    batch = solids.on_host(next(iter(Loader(pickle.loads(pickle.dumps(source)), 2))))
    assert list(batch) == ["sdf", "center", "scale", "index", "mask"]
    assert batch["scale"].tolist() == [[3], [3000]]
    assert batch["center"].tolist() == [[2, 0.5, 2.5], [2000, 500, 2500]]
    assert batch["sdf"].std(axis=(1, 2)) == pytest.approx([0.01, 0.01], rel=0.06)
    assert np.array_equal(source[1]["sdf"], batch["sdf"][1])


def test_a_far_centre_keeps_its_digits(box):
    far = box.translate((5e5, 5e6 + 0.2, 0))
    item = GeometrySource(far, normalize="unit_box")[0]
    assert (item["x"].dtype, item["center"].dtype) == (np.float32, np.float64)
    assert abs(far.signed_distance(vectors(item) * item["scale"] + item["center"])).max() < 1e-5


def test_normalize_covers_all_values_of_parameters():
    ball = Sphere((0, 0, 0), Parameter("r"), parameterization={"r": (1, 4)})
    item = GeometrySource(ball, normalize="unit_sphere", criteria=lambda at, _: at["x"] > 0)[0]
    np.testing.assert_allclose(np.linalg.norm(vectors(item), axis=1), item["r"][:, 0] / 4, 1e-5)
    clash = GeometrySource(BALL, normalize="unit_box", parameterization={"scale": (1, 2)})
    with pytest.raises(ValueError, match="'scale' has the name of a column"):
        clash[0]


@pytest.mark.parametrize("sequence", ["random", "sobol", "halton"])
def test_sigmas_get_equal_shares_of_every_region(sequence, backend):
    ball = Sphere((0, 0, 0), 1)
    options = {"seed": 1, "sequence": sequence, "backend": backend}
    rows = solids.on_host(ball.sample_near_surface(6000, [0, 0.01], **options))
    moved = abs(rows["sdf"][:, 0]) > 1e-12
    assert (moved.sum(), moved[:100].sum()) == (3000, 50)
    assert stats.kstest(rows["sdf"][moved, 0] / 0.01, "norm").pvalue > 1e-3
    for along in vectors(rows)[~moved].T:
        assert stats.kstest(along, stats.uniform(-1, 2).cdf).pvalue > 1e-3
    assert solids.same_bits(*(ball.sample_near_surface(9, s, seed=1) for s in (0.1, [0.1])))


def crease_length(shape, angle=0.5):
    return solids.measure(shape.sample_edges(10, angle))


def test_edge_points_are_uniform_on_a_boxs_edges(box):
    rows = box.translate((-2, -0.5, -2.5)).scale(2).sample_edges(12_000, seed=0)
    points, half = vectors(rows), np.array([2, 3, 1])
    at_end = np.isclose(abs(points), half, rtol=1e-12)
    assert (at_end.sum(1) == 2).all()
    assert solids.measure(rows) == pytest.approx(48)
    assert stats.chisquare((~at_end).sum(0), 2000 * half).pvalue > 1e-3
    assert stats.kstest((points / half)[~at_end], stats.uniform(-1, 2).cdf).pvalue > 1e-3
    np.testing.assert_allclose(vectors(rows, "normal_"), np.sign(points) * at_end / 2**0.5)


def test_only_edges_sharper_than_the_angle_count(box):
    pipe = meshes.shape_of(meshes.pipe(3), airtight=False)  # Its 32 sides bend by 0.196.
    assert crease_length(pipe, 0.19) == crease_length(pipe, 0) == pytest.approx(96)
    for shape, angle in ((pipe, 0.2), (box, np.pi / 2)):
        with pytest.raises(SamplingError, match="no edge that bends"):
            shape.sample_edges(1, angle)


CUBE = meshes.block((0, 0, 0), (2, 2, 2))


@pytest.mark.parametrize(
    ("others", "length"),
    [
        ([meshes.block((2, 0, 0), (4, 2, 2), 1)], 32),  # One long box.
        ([meshes.block((1, 1, 1), (3, 3, 3))], 48),  # Six halves are buried, and six seams new.
        ([meshes.block((0.5, 0.5, 0.5), (1, 1, 1))], 24),
        ([meshes.block((0.5, 0.5, 2), (1.5, 1.5, 3))], 36),
        ([meshes.panel((0.5, 2, 2), (1, 0, 0), (0, 1, 1))], 24),  # A fin along an edge.
    ],
)
@pytest.mark.parametrize("seed", [None, 1])
def test_an_assemblys_creases_are_those_of_its_union(others, length, seed):
    mesh = meshes.joined(CUBE, *others)
    shape = meshes.shape_of(mesh if seed is None else meshes.turned(mesh, seed))
    assert crease_length(shape) == pytest.approx(length, rel=1e-4)
    assert abs(shape.signed_distance(vectors(shape.sample_edges(500)))).max() < 1e-5


def test_creases_are_found_across_t_junctions():
    coarse, fine = meshes.panels((0, 0, 0), (2, 2, 2)), meshes.panels((0, 0, 0), (2, 2, 2), 1)
    assert crease_length(meshes.shape_of(*coarse[2:], *fine[:8])) == pytest.approx(24)


def test_a_grid_is_a_column(box, backend):
    options = {"bounds": {"x": (0, 4)}, "backend": backend}
    source = GeometrySource(
        [box, box.scale(2)],
        sample_type="grid",
        resolution=(5, 3, 2),
        distance_to="inlet",
        **options,
    )
    batch = next(iter(Loader(pickle.loads(pickle.dumps(source)), 2)))
    due = box.scale(2).sdf_grid((5, 3, 2), part="inlet", **options)
    np.testing.assert_array_equal(np.asarray(batch["sdf"])[1], np.asarray(due), strict=True)
    ball = GeometrySource(
        BALL, 1000, None, "grid", dtype="float64", resolution=3, normalize="unit_sphere"
    )
    assert ball[0]["sdf"][[1, 0], [1, 0], [1, 0]] == pytest.approx([1, 1 - 3**0.5], abs=1e-14)
    assert ball.standardize(ball.statistics("sdf"))[0]["sdf"].std() == pytest.approx(1)


@pytest.mark.parametrize(
    "options",
    [
        {"sample_type": "near_surface", "sigma": [0.01, 0.1], "normalize": "unit_sphere"},
        {"sample_type": "edges", "angle": 1.0, "sequence": "sobol", "num_points": 9},
        {"sample_type": "grid", "resolution": [4, 3, 2], "normalize": "unit_box"},
    ],
)
def test_a_config_says_the_same(tmp_path, options):
    path = solids.write_box(tmp_path / "a.obj")
    (tmp_path / "a.yaml").write_text(
        f"defaults: [headrace_default, _self_]\ndata: {{train: {options | {'shapes': 'a.obj'}}}}"
    )
    source = config.make_source(config.compose(tmp_path, "a").data.train)
    assert solids.same_bits(source[0], GeometrySource(path, **options)[0])


def test_each_option_is_in_a_loaders_state(box):
    near, grid = {"sample_type": "near_surface"}, {"sample_type": "grid"}
    choices = [{}, {"normalize": "unit_box"}, {"normalize": "unit_sphere"}]
    choices += [near | {"sigma": sigma} for sigma in (1, [1, 2], [1, 3])]
    choices += [grid | {"resolution": nodes} for nodes in (2, 3)]
    choices += [{"sample_type": "edges", "angle": angle} for angle in (0.5, 1)]
    states = {str(headrace.Loader(GeometrySource(box, **own)).state_dict()) for own in choices}
    assert len(states) == len(choices)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"normalize": "unit"}, "not one of unit_box, unit_sphere"),
        ({"resolution": 4}, "resolution is for the sample_type 'grid'"),
        ({"angle": 1}, "angle is for the sample_type 'edges'"),
        ({"sample_type": "grid"}, "needs resolution"),
        ({"sample_type": "grid", "resolution": (4, 4)}, "one integer or 3"),
        ({"sample_type": "grid", "resolution": 1}, "at least 2"),
        ({"sample_type": "grid", "resolution": 4, "num_points": 5}, "num_points is for"),
        ({"sample_type": "grid", "resolution": 4, "criteria": lambda *_: 0}, "criteria is for"),
        ({"sample_type": "grid", "resolution": 4, "requested_vars": "x"}, "on offer: sdf"),
        ({"sample_type": "edges", "angle": 30}, "in radians"),
        ({"sample_type": "edges", "backend": "cuda"}, "GPU as backend is for"),
        ({"sample_type": "edges"}, "sampled on one mesh"),
        ({"sample_type": "near_surface", "sigma": []}, "sigma is empty"),
        ({"sample_type": "near_surface", "sigma": [1, -1]}, "sigma is -1"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        GeometrySource(BALL, **options)[0]


def test_the_command_takes_several_sigmas(run, tmp_path):
    path = solids.write_box(tmp_path / "a.obj")
    run(f"sample {path} --near-surface 1000 --sigma 1e-5,100 -o {tmp_path}/a.npz")
    assert (abs(np.load(tmp_path / "a.npz")["sdf"]) < 1e-4).sum() == 500

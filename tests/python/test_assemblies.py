"""Shells that touch, overlap, nest and pass through themselves, against voxels and Manifold."""

import itertools
import pickle
import warnings

import numpy as np
import pytest

from headrace import MeshWarning
from headrace.geometry import Tessellation
from meshes import (
    area_of,
    block,
    grid,
    inverted,
    joined,
    panel,
    panels,
    shape_of,
    turned,
    volume_of,
)
from solids import vectors

SIDE = 6
CENTRES = np.indices([SIDE] * 3).reshape(3, -1).T + 0.5


def random_boxes(rng, count):
    """No two are equal."""
    ends = np.sort([rng.choice(SIDE + 1, 2, replace=False) for _ in range(3 * count)])
    return rng.permutation(np.unique(ends.reshape(count, 3, 2).transpose(0, 2, 1), axis=0))


def filled_cells(boxes, is_inward, may_be_cavity):
    """The voxels of the solids, less those of each box that is wound against the one around it."""
    count = np.zeros([SIDE] * 3, int)
    is_cavity = {}
    for i in np.argsort([-np.prod(high - low) for low, high in boxes], kind="stable"):
        low, high = boxes[i]
        around = [
            j for j in is_cavity if (boxes[j][0] <= low).all() and (high <= boxes[j][1]).all()
        ]
        outer = around[-1] if around else None
        is_cavity[i] = bool(around) and not is_cavity[outer] and is_inward[i] != is_inward[outer]
        is_cavity[i] = is_cavity[i] and may_be_cavity(i, outer)
        count[tuple(map(slice, low, high))] += -1 if is_cavity[i] else 1
    return count > 0


def assert_is(shape, cells, note):
    exposed = sum(np.diff(np.pad(cells, 1), axis=axis).sum() for axis in range(3))
    assert (shape.contains(CENTRES) == cells.ravel()).all(), note
    assert shape.info()["volume"] == pytest.approx(cells.sum(), abs=1e-9), note
    assert area_of(shape) == pytest.approx(exposed, abs=1e-9), note


def meshed(rng, box, is_inward, doubling, resolutions):
    step = resolutions[rng.integers(len(resolutions))]
    cuts = rng.permutation(["rising", "falling"]) if len(resolutions) > 1 else ["rising", "falling"]
    front, recut = (
        [inverted(p) if is_inward else p for p in panels(*box, step, cut)] for cut in cuts
    )
    back = [inverted(p) for p in (recut if "recut" in doubling else front)]
    if doubling.startswith("panel by panel"):
        return joined(*itertools.chain(*zip(front, back, strict=True)))
    return joined(*front, *{"none": [], "twice": front}.get(doubling, back))


DOUBLINGS = ["none", "twice", "back", "back, recut", "panel by panel", "panel by panel, recut"]


@pytest.mark.parametrize("resolutions", [[1], [None], [1, 0.5, None]], ids=str)
@pytest.mark.parametrize("doubling", [*DOUBLINGS, "mixed"])
@pytest.mark.parametrize("shuffled", [False, True])
def test_boxes_on_a_grid_are_their_voxels(resolutions, doubling, shuffled):
    for seed in range(6):
        rng = np.random.default_rng([seed, len(doubling), len(resolutions)])
        boxes = random_boxes(rng, 2 + seed % 5)
        is_inward = rng.random(len(boxes)) < 0.5
        kinds = rng.choice(DOUBLINGS if doubling == "mixed" else [doubling], len(boxes))
        two_sided = ~np.isin(kinds, ["none", "twice"])
        vertices, faces = joined(
            *(meshed(rng, *own, resolutions) for own in zip(boxes, is_inward, kinds, strict=True))
        )
        if shuffled and two_sided.any():
            # Which side came first is lost, and with it what tells a cavity.
            options, cells = {"nested": "solid"}, filled_cells(boxes, is_inward, lambda *_: False)
        else:
            options = {}
            cells = filled_cells(boxes, is_inward, lambda i, j, two=two_sided: two[j] or not two[i])
        faces = rng.permutation(faces) if shuffled else faces
        assert_is(shape_of((vertices, faces), **options), cells, seed)


@pytest.mark.parametrize("resolutions", [[1], [None], [1, 0.5, None]], ids=str)
def test_repair_keeps_a_sound_soup_in_any_order(resolutions):
    for seed in (*range(25), 69, 108, 181, 223):
        rng = np.random.default_rng(seed)
        boxes = random_boxes(rng, 2 + seed % 7)
        vertices, faces = joined(*(meshed(rng, box, False, "none", resolutions) for box in boxes))
        corners = vertices[rng.permutation(faces)].reshape(-1, 3)
        soup = corners, np.arange(len(corners)).reshape(-1, 3)
        cells = filled_cells(boxes, [False] * len(boxes), None)
        assert_is(shape_of(soup, repair=False), cells, seed)
        assert_is(shape_of(soup), cells, seed)


def test_a_sheet_on_the_grid_does_not_tie_shells_together():
    sheet = panel([3, 1, 3], [0, 0, 1], [1, 0, 0])
    shape = shape_of(
        inverted(block([2, 0, 3], [4, 3, 4], 1)), block([1, 0, 3], [6, 1, 6], 1), sheet
    )
    assert volume_of(shape) == pytest.approx(19)


def test_a_soup_whose_solids_are_wound_against_each_other_is_reported():
    vertices, faces = joined(block([1] * 3, [2, 3, 3], 1), inverted(block([0, 1, 0], [2] * 3, 1)))
    corners = vertices[np.random.default_rng(0).permutation(faces)].reshape(-1, 3)
    with pytest.warns(MeshWarning) as given:
        Tessellation.from_arrays(corners, np.arange(len(corners)).reshape(-1, 3))
    assert "wind them alike" in str(given[-1].message)


def test_a_void_among_blocks_stays_however_they_are_wound():
    rng = np.random.default_rng(0)
    cells = np.zeros([SIDE] * 3, bool)
    cells[1, 1, [0, 2]] = cells[1, [0, 2], 1] = cells[[0, 2], 1, 1] = True
    for trial in range(8):
        blocks = [block(low, low + 1) for low in np.argwhere(cells)]
        assert_is(
            shape_of(*(inverted(b) if rng.random() < 0.5 else b for b in blocks)), cells, trial
        )


def arrays_of(solid):
    mesh = solid.to_mesh64()
    return np.array(mesh.vert_properties[:, :3]), np.array(mesh.tri_verts, int)


def curved_solids(rng, count):
    manifold = pytest.importorskip("manifold3d")
    ring = manifold.CrossSection.circle(0.25, 12).translate((0.7, 0)).revolve(24)
    kinds = [manifold.Manifold.sphere(0.6, 24), manifold.Manifold.cylinder(2, 0.3, 0.2, 20), ring]
    return [
        kinds[rng.integers(3)].rotate(rng.uniform(0, 360, 3)).translate(rng.uniform(-0.6, 0.6, 3))
        for _ in range(count)
    ]


@pytest.mark.parametrize("seed", range(8))
def test_curved_shells_unite_as_in_manifold(seed):
    rng = np.random.default_rng(seed)
    solids = curved_solids(rng, 2 + seed)
    union = sum(solids[1:], solids[0])
    meshes = [inverted(arrays_of(s)) if rng.random() < 0.5 else arrays_of(s) for s in solids]
    shape = shape_of(*meshes)
    assert shape.info()["volume"] == pytest.approx(union.volume(), rel=1e-5)
    assert area_of(shape) == pytest.approx(union.surface_area(), rel=1e-5)
    points = rng.uniform(-1.2, 1.2, (2000, 3))
    truth = shape_of(arrays_of(union)).signed_distance(points)
    assert shape.signed_distance(points) == pytest.approx(truth, abs=1e-4)


@pytest.mark.parametrize("askew", [False, True])
def test_many_boxes_unite_as_in_manifold(askew):
    manifold = pytest.importorskip("manifold3d")
    rng = np.random.default_rng(1)
    boxes = [manifold.Manifold.cube(rng.uniform(0.5, 1, 3), True) for _ in range(200)]
    boxes = [b.rotate(rng.uniform(0, 90, 3) * askew).translate(rng.random(3)) for b in boxes]
    union = manifold.Manifold.batch_boolean(boxes, manifold.OpType.Add)
    shape = shape_of(*map(arrays_of, boxes))
    assert (volume_of(shape), area_of(shape)) == pytest.approx(
        (union.volume(), union.surface_area()), 1e-4
    )


def coil(turns, pitch):
    def place(u, v):
        reach = 1 + 0.2 * np.cos(2 * np.pi * v)
        angle = 2 * np.pi * turns * u
        height = pitch * turns * u + 0.2 * np.sin(2 * np.pi * v)
        return reach * np.cos(angle), reach * np.sin(angle), height

    vertices, faces = grid(place, int(40 * turns), 12)
    fan = np.array([[0, i, i + 1] for i in range(1, 11)])
    return vertices, np.concatenate([faces, fan, (fan + len(vertices) - 13)[:, ::-1]])


@pytest.mark.parametrize("pitch", [0.3, 0.05, 0.399])
def test_a_coil_that_passes_through_itself_is_the_union_of_its_half_turns(pitch):
    half = coil(0.5, pitch)
    halves = [
        (half[0] * [(-1) ** i, (-1) ** i, 1] + [0, 0, i * pitch / 2], half[1]) for i in range(6)
    ]
    shape, truth = shape_of(coil(3, pitch)), shape_of(*halves)
    assert area_of(shape) == pytest.approx(area_of(truth), rel=1e-5)
    assert area_of(shape) < shape.info()["area"]
    assert shape.info()["volume"] == pytest.approx(truth.info()["volume"], rel=1e-5)
    points = vectors(shape.sample_interior(2000, seed=0, dtype="float64"))
    assert shape.signed_distance(points) == pytest.approx(truth.signed_distance(points), abs=1e-5)
    skin = shape.sample_boundary(2000, seed=0, dtype="float64")
    assert not shape.contains(vectors(skin) + 1e-8 * vectors(skin, "normal_")).any()


def test_a_shell_whose_profile_winds_twice_has_only_its_outer_skin():
    def place(u, v):
        radius = 0.3 + 0.02 * np.sin(2 * np.pi * v)
        reach = 1 + radius * np.sin(4 * np.pi * v)
        return (
            reach * np.cos(2 * np.pi * u),
            reach * np.sin(2 * np.pi * u),
            radius * np.cos(4 * np.pi * v),
        )

    shape = shape_of(grid(place, 40, 81))
    assert area_of(shape) == pytest.approx(0.52 * shape.info()["area"], rel=0.03)


@pytest.mark.parametrize("askew", [False, True])
def test_a_gap_within_the_tolerance_is_solid(askew, backend):
    mesh = joined(block([0] * 3, [1] * 3), block([1 + 2e-7, 0, 0], [2, 1, 0.75], 0.25 - 5e-8))
    points = np.array([[1 + 1e-7, 0.5, 0.5], [1 + 1e-7, 0.3, 0.4], [1 + 1e-7, 0.5, 0.9]])
    if askew:
        turn = np.array([[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]])
        mesh, points = (mesh[0] @ turn, mesh[1]), points @ turn
    shape = shape_of(mesh)
    assert np.asarray(shape.contains(points, backend=backend)).tolist() == [True, True, False]
    distances = np.asarray(shape.signed_distance(points, backend=backend))
    assert distances == pytest.approx([0.25, 0.3, 0], abs=1e-6)


def test_a_shell_that_barely_pokes_out_is_no_cavity():
    manifold = pytest.importorskip("manifold3d")
    ball = manifold.Manifold.sphere(1, 64)
    for offset, is_cavity in ((0.28, True), (0.292, False)):
        small = manifold.Manifold.sphere(0.5, 32).translate([offset] * 3)
        truth = ball - small if is_cavity else ball + small
        assert ((small - ball).volume() == 0) == is_cavity
        shape = shape_of(arrays_of(ball), inverted(arrays_of(small)))
        assert shape.info()["volume"] == pytest.approx(truth.volume())


@pytest.mark.parametrize("windings", list(itertools.product([False, True], repeat=3)))
def test_nested_chooses_cavities_or_solids_however_they_are_wound(windings):
    shells = [block([-r] * 3, [r] * 3) for r in (3, 2, 1)]
    mesh = joined(*(inverted(s) if w else s for s, w in zip(shells, windings, strict=True)))
    for nested, volume in (("cavity", 216 - 64 + 8), ("solid", 216)):
        with warnings.catch_warnings(record=True) as given:
            warnings.simplefilter("always")
            shape = Tessellation.from_arrays(*turned(mesh, 0), nested=nested)
        assert not [w for w in given if "cavity" in str(w.message)]
        assert volume_of(pickle.loads(pickle.dumps(shape))) == pytest.approx(volume, rel=1e-5)


def test_a_shell_within_one_wound_alike_is_reported():
    mesh = joined(block([0] * 3, [3] * 3), block([1] * 3, [2] * 3))
    with pytest.warns(MeshWarning, match='a shell is within .* nested="cavity"'):
        assert Tessellation.from_arrays(*mesh).info()["volume"] == 27
    with pytest.raises(ValueError, match='"cavity" or "solid", not "hollow"'):
        Tessellation.from_arrays(*mesh, nested="hollow")
    with pytest.raises(ValueError, match="repair=False"):
        Tessellation.from_arrays(*mesh, nested="cavity", repair=False)

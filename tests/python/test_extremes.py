"""Shapes and points at the edge of what a box of random candidates, or a double, can hold."""

from math import pi

import numpy as np
import pytest
from numpy.testing import assert_allclose

import headrace
from headrace.geometry import (
    Box,
    Channel,
    Circle,
    Cone,
    DiscreteGeometry,
    ElliCylinder,
    Line1D,
    Plane,
    Polygon,
    Rectangle,
    Sphere,
    Tessellation,
)
from solids import AREA, FACES, VERTICES, VOLUME, box, measure, vectors

ORIGIN = (0, 0, 0)
CUBE = Box(ORIGIN, (1, 1, 1))
SQUARE = Rectangle((0, 0), (1, 1))
BALL = 4 / 3 * pi


def twin_boxes(gap):
    faces = np.vstack([FACES, FACES + len(VERTICES)])
    return Tessellation.from_arrays(np.vstack([VERTICES, VERTICES + gap]), faces)


@pytest.mark.parametrize("sequence", ["random", "sobol"])
@pytest.mark.parametrize(
    ("shape", "volume", "share_far"),
    [
        (Sphere(ORIGIN, 1e-3) + Sphere((1e4, 1e4, 1e4), 2e-3), 9e-9 * BALL, 8 / 9),
        (twin_boxes(5000), 2 * VOLUME, 0.5),
        (twin_boxes(1e5), 2 * VOLUME, 0.5),
        (
            DiscreteGeometry([CUBE, CUBE.scale(2).translate((1e4,) * 3)], {"k": np.arange(2)}),
            4.5,
            8 / 9,
        ),
    ],
)
def test_small_pieces_far_apart(shape, volume, share_far, sequence):
    rows = shape.sample_interior(4000, seed=1, sequence=sequence)
    assert_allclose(measure(rows), volume, rtol=5e-3)
    assert_allclose((rows["x"] > 100).mean(), share_far, atol=0.03)
    assert (shape.sdf(rows, rows)["sdf"] > 0).all()


def test_small_cavities_far_apart():
    block = Box((-1e3, -1e3, -1e3), (1e4, 1e4, 1e4))
    holed = block - Sphere(ORIGIN, 0.01) - Sphere((9e3, 9e3, 9e3), 0.01)
    inner = dict.fromkeys("xyz", (-0.5, 9500))
    rows = holed.sample_interior(10, inner, flip_interior=True, seed=1)
    assert_allclose(measure(rows), 2e-6 * BALL, rtol=5e-3)


def test_a_tilted_foil():
    foil = Box(ORIGIN, (1, 1, 1e-8)).rotate(1, (1, 2, 0))
    assert_allclose(measure(foil.sample_interior(1000, seed=1)), 1e-8, rtol=5e-3)


def test_small_pieces_that_parameters_move_far():
    cube = Box(ORIGIN, ("s", 0.01, 0.01))
    shape = (cube + cube.translate((0, 0.005, 0))).translate(("a", "b", "c"))
    ranges = dict.fromkeys("abc", (0, 100)) | {"s": (0.01, 0.03)}
    rows = shape.sample_interior(20_000, {"z": (0, 50)}, parameterization=ranges, seed=1)
    assert_allclose(measure(rows), 0.02 * 0.015 * 0.01 / 2, rtol=5e-3)
    assert rows["z"].max() <= 50
    # The overlap is no denser than the rest, and longer boxes get more rows.
    counts = np.histogram(rows["y"] - rows["b"], 3, (0, 0.015))[0]
    assert_allclose(counts, 20_000 / 3, rtol=0.04)
    assert_allclose(rows["s"].mean(), 13 / 600, rtol=0.01)


def test_a_thin_layer_that_criteria_select():
    rows = SQUARE.sample_interior(100, criteria="y < 1e-9", seed=1)
    assert_allclose(measure(rows), 1e-9, rtol=5e-3)


@pytest.mark.parametrize(
    ("sample", "criteria"),
    [
        (SQUARE.sample_boundary, "x == 0.5"),
        (Sphere(ORIGIN, 1).sample_boundary, "z == 0.3"),
        (Line1D(0, 1).sample_interior, "x == 0.5"),
        (SQUARE.sample_interior, "x == y"),
    ],
)
def test_an_equality_that_only_cuts_across_selects_nothing(sample, criteria):
    with pytest.raises(headrace.SamplingError, match="thin cut"):
        sample(10, criteria=criteria)


def test_an_equality_still_finds_tiny_faces():
    wire = Box(ORIGIN, (1000, 0.01, 0.01))
    assert_allclose(measure(wire.sample_boundary(10, "x == 0", seed=1)), 1e-4, rtol=5e-3)
    holed = SQUARE - Circle((0.5, 0.5), 1e-4)
    rows = holed.sample_boundary(10, "(x - 0.5)**2 + (y - 0.5)**2 == 1e-8", seed=1)
    assert_allclose(measure(rows), 2e-4 * pi, rtol=5e-3)


@pytest.mark.parametrize(
    "shape", [CUBE, Cone(ORIGIN, 1, 1), ElliCylinder(ORIGIN, 2, 1, 1), box(), box() - CUBE]
)
def test_distance_from_very_far_away(shape):
    reach = np.array([1e30, 1e155, 1e300])
    direction = np.array([2, -6, 3]) / 7
    points = reach[:, None] * direction
    sdf, gradient = shape.signed_distance(points, gradient=True)
    assert_allclose(sdf, -reach, rtol=1e-12)
    assert_allclose(gradient, [-direction] * 3, atol=1e-12)
    assert_allclose((~shape).signed_distance(points), reach, rtol=1e-12)
    assert not shape.contains(points).any()


def test_a_point_far_along_a_channel_is_near_its_walls():
    points = [[1e300, 0.25, 0.5], [1e201, 1e200, 0.5]]
    assert_allclose(Channel(ORIGIN, (1, 1, 1)).signed_distance(points), [0.25, -1e200])


def test_an_aerofoil_may_close_to_within_rounding():
    x = np.linspace(1, 0, 200) ** 2
    y = 0.6 * (0.2969 * x**0.5 - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4)
    y[0] = -2e-17
    foil = Polygon([*zip(x, y, strict=True), *zip(x[::-1], -y[::-1], strict=True)])
    assert_allclose(measure(foil.sample_interior(10)), 0.0817, rtol=1e-3)
    sdf, gradient = foil.signed_distance([[2, 0]], gradient=True)
    assert_allclose([*sdf, *gradient[0]], [-1, -1, 0], atol=1e-12)


@pytest.mark.parametrize("start", [0, 1, 57])
@pytest.mark.parametrize(("stations", "digits"), [(101, 4), (301, 4), (201, 3)])
def test_an_aerofoil_may_fold_flat_by_rounding(stations, digits, start):
    x = (1 - np.cos(np.linspace(0, np.pi, stations))) / 2
    y = 0.6 * (0.2969 * x**0.5 - 0.126 * x - 0.3516 * x**2 + 0.2843 * x**3 - 0.1036 * x**4)
    outline = np.vstack([np.c_[x, y][::-1], np.c_[x, -y][1:]]).round(digits)
    foil = Polygon(np.roll(outline, start, axis=0))
    assert_allclose(measure(foil.sample_interior(10)), 0.0817, rtol=2e-3)


def test_open_patches_that_coincide_count_once():
    patch = Tessellation.from_arrays(VERTICES, FACES, airtight=False)
    for shape in (patch + patch, patch + Plane((1, -1, 2), (1, 2, 3))):
        assert_allclose(measure(shape.sample_boundary(10, seed=1)), AREA, rtol=5e-3)


def test_a_block_of_voxels_shows_only_its_outside():
    block = CUBE.repeat(1, ORIGIN, (7, 7, 7))
    rows = block.rotate(1, (1, 2, 3)).sample_boundary(1000, seed=1)
    assert_allclose(measure(rows), 6 * 64, rtol=5e-3)

    # This cut runs along a seam, which is then on the boundary after all.
    half = block - Box((4, -1, -1), (9, 9, 9))
    rows = half.sample_boundary(1000, seed=1)
    assert_allclose(measure(rows), 2 * 64 + 4 * 32, rtol=5e-3)
    assert_allclose(np.abs(half.signed_distance(vectors(rows))), 0, atol=1e-12)

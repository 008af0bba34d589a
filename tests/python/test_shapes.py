"""Primitives and operations, called as PhysicsNeMo Sym scripts call them."""

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

import headrace
from headrace.geometry import Bounds, Parameter, Parameterization
from headrace.geometry.discrete_geometry import DiscreteGeometry
from headrace.geometry.primitives_1d import Line1D, Point1D
from headrace.geometry.primitives_2d import (
    Channel2D,
    Circle,
    Ellipse,
    Line,
    Polygon,
    Rectangle,
    Triangle,
)
from headrace.geometry.primitives_3d import (
    Box,
    Channel,
    Cone,
    Cylinder,
    ElliCylinder,
    IsoTriangularPrism,
    Plane,
    Sphere,
    Tetrahedron,
    Torus,
    TriangularPrism,
    VectorizedBoxes,
)
from solids import VOLUME, measure, vectors

PI, ROOT_3 = np.pi, 3**0.5
ORIGIN = (0, 0, 0)
CUBE = Box(ORIGIN, (1, 1, 1))
SQUARE = Rectangle((0, 0), (1, 1))
CORNERS = {"point_1": (0, 1, 2), "point_2": (1, 3, 5)}


def limits(shape):
    return list(shape.bounds.bound_ranges.values())


@pytest.mark.parametrize(
    ("kind", "arguments", "box", "area"),
    [
        (Point1D, {"point": 2}, [(2, 2)], 1),
        (Line1D, {"point_1": 1, "point_2": 3}, [(1, 3)], 2),
        (Line, {"point_1": (1, 0), "point_2": (1, 3), "normal": -1}, [(1, 1), (0, 3)], 3),
        (Channel2D, CORNERS, [(0, 1), (1, 3)], 2),
        (Rectangle, CORNERS, [(0, 1), (1, 3)], 6),
        (Circle, {"center": (1, 0), "radius": 2}, [(-1, 3), (-2, 2)], 4 * PI),
        (Triangle, {"center": (0, 1), "base": 6, "height": 4}, [(-3, 3), (1, 5)], 16),
        (Ellipse, {"center": (0, 0), "major": 2, "minor": 1}, [(-2, 2), (-1, 1)], 9.688448),
        (Polygon, {"points": np.array([(0, 0), (4, 0), (0, 3)])}, [(0, 4), (0, 3)], 12),
        (
            Plane,
            {"point_1": ORIGIN, "point_2": (0, 2, 3), "normal": 1},
            [(0, 0), (0, 2), (0, 3)],
            6,
        ),
        (Channel, CORNERS, [(0, 1), (1, 3), (2, 5)], 10),
        (Box, CORNERS, [(0, 1), (1, 3), (2, 5)], 22),
        (Sphere, {"center": ORIGIN, "radius": 2}, [(-2, 2)] * 3, 16 * PI),
        (
            Cylinder,
            {"center": ORIGIN, "radius": 1, "height": 4},
            [(-1, 1), (-1, 1), (-2, 2)],
            10 * PI,
        ),
        (
            Torus,
            {"center": ORIGIN, "radius": 3, "radius_tube": 1},
            [(-4, 4), (-4, 4), (-1, 1)],
            12 * PI**2,
        ),
        (Cone, {"center": ORIGIN, "radius": 3, "height": 4}, [(-3, 3), (-3, 3), (0, 4)], 24 * PI),
        (
            TriangularPrism,
            {"center": ORIGIN, "side": 2, "height": 4},
            [(-1, 1), (-1 / ROOT_3, 2 / ROOT_3), (-2, 2)],
            24 + 2 * ROOT_3,
        ),
        (
            IsoTriangularPrism,
            {"center": ORIGIN, "base": 6, "height": 4, "height_prism": 2},
            [(-3, 3), (0, 4), (-1, 1)],
            56,
        ),
        (
            Tetrahedron,
            {"center": ORIGIN, "radius": 3},
            [(-(2**0.5), 8**0.5), (-(6**0.5), 6**0.5), (-1, 3)],
            24 * ROOT_3,
        ),
        (
            ElliCylinder,
            {"center": ORIGIN, "a": 2, "b": 1, "height": 1},
            [(-2, 2), (-1, 1), (-0.5, 0.5)],
            4 * PI + 9.688448,
        ),
    ],
)
def test_primitives_take_syms_arguments_by_name_and_in_order(kind, arguments, box, area):
    time = Parameterization({"t": 7})
    for shape in kind(**arguments, parameterization=time), kind(*arguments.values(), time):
        dims = list("xyz"[: len(box)])
        assert shape.dims == dims
        assert_allclose(limits(shape), box, atol=1e-9)
        rows = shape.sample_boundary(50, seed=1)
        assert list(rows) == [*dims, *(f"normal_{axis}" for axis in dims), "area", "t"]
        assert_allclose(measure(rows), area, rtol=1e-6)


@pytest.mark.parametrize(
    "two",
    [
        2,
        np.float32(2),
        np.int8(2),
        np.array(2.0),
        "1 + 1",
        sympy.sqrt(4),
        sympy.cot(sympy.acot(2.0)),
    ],
)
def test_a_size_may_be_any_kind_of_number(two):
    assert_allclose(limits(Circle((0, two), two)), [(-2, 2), (0, 4)])


def test_operators():
    other = SQUARE.translate((0.5, 0.5))
    points = [[0.2, 0.2], [0.7, 0.7], [1.2, 1.2], [0.2, 1.2]]
    for shape, inside in [
        (SQUARE + other, [1, 1, 1, 0]),
        (SQUARE | other, [1, 1, 1, 0]),
        (SQUARE - other, [1, 0, 0, 0]),
        (SQUARE & other, [0, 1, 0, 0]),
        (~SQUARE, [0, 0, 1, 1]),
    ]:
        assert shape.contains(points).tolist() == inside


@pytest.mark.parametrize(
    ("axis", "center", "expected"),
    [
        ("z", None, (-2, 1, 3)),
        ("x", None, (1, -3, 2)),
        ("y", None, (-3, 2, 1)),
        ((0, 5, 0), None, (3, 2, -1)),
        ("z", (1, 0, 0), (-1, 0, 3)),
    ],
)
def test_the_sense_of_rotation(axis, center, expected):
    ball = Sphere((1, 2, 3), 1).rotate(sympy.pi / 2, axis, center)
    assert_allclose(ball.signed_distance([expected]), 1)


def test_meshes_combine_and_transform(box):
    shape = (box - Sphere((2, 0.5, 2.5), 0.4)).scale(2).named("part")
    assert_allclose(measure(shape.sample_interior(10)), 8 * (VOLUME - PI * 0.256 / 3), rtol=5e-3)
    assert_allclose(measure(shape.sample_boundary(10, part="part.inlet")), 12, rtol=5e-3)


def test_names_survive_combination():
    shape = Channel2D((0, 0), (4, 2)).named("wall") - Circle((2, 1), 0.5).named("pin")
    assert shape.parts == ["wall.y_min", "wall.y_max", "pin"]
    assert_allclose(measure(shape.sample_boundary(10, part="wall")), 8, rtol=5e-3)
    assert_allclose(measure(shape.sample_boundary(10, part="pin")), PI, rtol=5e-3)


def test_a_long_union_and_a_large_repeat():
    row = Sphere(ORIGIN, 0.25)
    for i in range(1, 5000):
        row = row + Sphere((i % 70, i // 70, 0), 0.25)
    lattice = Sphere(ORIGIN, 0.25).repeat(1, ORIGIN, (19, 19, 19), center=ORIGIN)
    for shape, count in (row, 5000), (lattice, 8000):
        points = vectors(rows := shape.sample_boundary(1000, seed=1))
        assert_allclose(np.linalg.norm(points - points.round(), axis=1), 0.25)
        assert_allclose(measure(rows), count * PI / 4, rtol=5e-3)


def test_vectorized_boxes():
    boxes = VectorizedBoxes(np.array([[(0, 2), (0, 1), (0, 1)], [(1, 3), (0, 1), (0, 1)]]), dx=1)
    assert limits(boxes) == [(0, 3), (0, 1), (0, 1)]
    assert_allclose(measure(boxes.sample_boundary(10)), 14, rtol=5e-3)


def test_discrete_shapes_carry_their_labels():
    radii = np.array([[1.0], [2.0], [3.0]])
    labels = Parameterization({Parameter("r"): radii, "twice": 2 * radii})
    discs = DiscreteGeometry([Circle((0, 0), r) for r in radii[:, 0]], labels)
    for given in None, discs.parameterization:
        rows = discs.sample_boundary(300, parameterization=given, seed=1)
        assert_allclose(np.hypot(rows["x"], rows["y"]), rows["r"])
        assert_allclose(rows["twice"], 2 * rows["r"])
        assert_allclose(measure(rows), 4 * PI, rtol=5e-3)
    inside = discs.sample_interior(300, seed=1)
    assert_allclose(
        discs.sdf(inside, inside)["sdf"], inside["r"] - np.hypot(inside["x"], inside["y"])
    )


def test_grids_have_the_shapes_rank():
    assert_allclose(Line1D(0, 4).sdf_grid(5), [0, 1, 2, 1, 0])
    grid = Circle((0, 0), "r").sdf_grid((3, 5), parameterization={"r": 2})
    assert_allclose(grid, 2 - np.hypot(*np.mgrid[-2:2:3j, -2:2:5j]), atol=1e-6)


def test_bounds_extend_a_channel():
    x, y = sympy.symbols("x y")
    rows = Channel2D((0, 0), (1, 1)).sample_interior(100, Bounds({x: (-2, 3), y: (0, 1)}))
    assert_allclose(measure(rows), 5, rtol=5e-3)


def nest_deeply():
    shape = SQUARE
    for _ in range(100_000):
        shape = ~shape.rotate(0.1) + SQUARE


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Sphere(ORIGIN, -1), ValueError, "radius.*positive"),
        (lambda: Circle((0, 0), "r", {"r": (-1, 1)}).sample_interior(1), ValueError, "radius"),
        (lambda: Box((1, 0, 0), (0, 1, 1)), ValueError, "swapped"),
        (lambda: CUBE + SQUARE, ValueError, "same dimensions"),
        (lambda: Circle((0, 0), Parameter("r")).sample_boundary(1), ValueError, "'r' has no range"),
        (lambda: Polygon([(0, 0), (2, 2), (2, 0), (0, 1)]), ValueError, "crosses itself"),
        (lambda: CUBE.sample_boundary(1, part="top"), ValueError, "top.*x_min.*z_max"),
        (lambda: CUBE.sample_boundary(1, "x > 2"), headrace.SamplingError, "x > 2"),
        (lambda: CUBE.sample_interior(1, criteria="x > 2"), headrace.SamplingError, "x > 2"),
        (nest_deeply, ValueError, "nested more than"),
        (lambda: Line((0, 0), (1, 1)), ValueError, "one x"),
        (lambda: Sphere((0, 0), 1), ValueError, "center needs 3"),
        (lambda: Sphere(0, 1), TypeError, "center"),
        (lambda: Sphere(ORIGIN, None), TypeError, "radius"),
        (lambda: Sphere(ORIGIN, np.complex64(1)), TypeError, "radius"),
        (lambda: Sphere(ORIGIN, sympy.I), ValueError, "not a real number"),
        (lambda: Sphere(ORIGIN, np.nan), ValueError, "finite"),
        (lambda: CUBE + 1, TypeError, "unsupported operand"),
        (lambda: CUBE.rotate(1, "w"), ValueError, "axis"),
        (lambda: CUBE.repeat(1, ORIGIN, (0.5, 1, 1)), TypeError, "repeat_higher"),
        (lambda: VectorizedBoxes(np.zeros((2, 2, 3))), ValueError, "box_bounds"),
        (lambda: DiscreteGeometry([CUBE], {"k": np.ones((2, 1))}), ValueError, "row for each"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()

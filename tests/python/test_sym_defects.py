"""Inputs for which PhysicsNeMo Sym fails or is wrong, each with the right answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sympy import Eq, Symbol

import solids
from headrace.geometry import (
    Box,
    Circle,
    Cylinder,
    ElliCylinder,
    Ellipse,
    IsoTriangularPrism,
    OrderedParameterization,
    Polygon,
    Rectangle,
    Sphere,
    Tessellation,
    Tetrahedron,
    TriangularPrism,
)
from solids import measure, vectors

ORIGIN = (0, 0, 0)
SQUARE = Rectangle((0, 0), (1, 1))


def drilled_ball():
    drill = Cylinder(ORIGIN, 0.5, 2)
    drills = drill + drill.rotate(np.pi / 2, "x") + drill.rotate(np.pi / 2, "y")
    return (Box((-1, -1, -1), (1, 1, 1)) & Sphere(ORIGIN, 1.2)) - drills


def differences(shape, points, step=1e-7):
    steps = step * np.eye(points.shape[1])
    rises = [shape.signed_distance(points + s) - shape.signed_distance(points - s) for s in steps]
    return np.stack(rises, axis=1) / (2 * step)


def test_equality_finds_a_face_at_a_tenth():
    face = Box((0.1, 0, 0), (0.9, 1, 1)).sample_boundary(100, Eq(Symbol("x"), 0.1), seed=1)
    assert_allclose(measure(face), 1, rtol=5e-3)
    assert (face["normal_x"] == -1).all()


def test_curved_boundaries_are_uniform():
    sphere = Sphere(ORIGIN, 1).sample_boundary(100_000, seed=1)
    assert_allclose((sphere["z"] > 0.9).mean(), 0.05, atol=0.003)
    ellipse = Ellipse((0, 0), 4, 1).sample_boundary(100_000, seed=1)
    assert_allclose((abs(ellipse["x"]) > 3).mean(), 0.294, atol=0.006)


def test_the_drilled_ball_has_its_area_and_gradients():
    shape = drilled_ball()
    surface = shape.sample_boundary(2000, seed=1)
    assert_allclose(measure(surface), 22.99, rtol=5e-3)
    gradient = shape.signed_distance(vectors(surface), gradient=True)[1]
    assert_allclose(gradient, -vectors(surface, "normal_"), atol=1e-6)
    inside = shape.sample_interior(2000, compute_sdf_derivatives=True, seed=1)
    assert_allclose(vectors(inside, "sdf__"), differences(shape, vectors(inside)), atol=1e-5)


def test_a_mesh_far_from_the_origin_keeps_its_area():
    mesh = Tessellation.from_arrays(100 * solids.VERTICES + 300.1, solids.FACES)
    assert_allclose(measure(mesh.sample_boundary(100, seed=1)), 1e4 * solids.AREA)


@pytest.mark.parametrize("shape", [Circle((0, 0), 1), Circle((0, 0), 1) - Circle((0, 0), 0.9)])
def test_quasirandom_points_are_distinct(shape):
    points = vectors(shape.sample_interior(1000, quasirandom=True))
    assert len(np.unique(points, axis=0)) == 1000


def test_quasirandom_parameters_are_independent_of_the_point():
    rows = SQUARE.sample_interior(2000, parameterization={"t": (0, 1)}, quasirandom=True)
    correlations = np.corrcoef(np.hstack([rows["x"], rows["y"], rows["t"]]).T)
    assert_allclose(correlations, np.eye(3), atol=0.05)


def test_a_boundary_can_be_quasirandom():
    rows = Circle((0, 0), 1).sample_boundary(1000, quasirandom=True)
    counts, _ = np.histogram(np.arctan2(rows["y"], rows["x"]), 10, (-np.pi, np.pi))
    assert_allclose(counts, 100, atol=4)  # Random counts stray by 10.


def test_a_buried_seam_is_inside():
    pair = SQUARE + SQUARE.translate((1, 0))
    assert pair.contains([[1, 0.5]]).all()
    assert 0 <= pair.signed_distance([[1, 0.5]])[0] <= 0.5


def test_gradients_turn_with_the_shape():
    turned = Rectangle((0, 0), (1, 4)).rotate(np.pi / 2)
    found = turned.sdf({"x": np.array([[-2]]), "y": np.array([[0.1]])}, {}, True)
    assert_allclose(vectors(found, "sdf__"), [[0, 1]], atol=1e-12)


def test_bounds_follow_the_parameters_in_force():
    disc = Circle((0, 0), "r", {"r": (1, 2)})
    assert_allclose(measure(disc.sample_interior(100, parameterization={"r": 3})), 9 * np.pi)


def test_a_polygons_distance_is_right_in_line_with_a_corner():
    assert_allclose(Polygon([(0, 0), (1, 1), (1, -1)]).signed_distance([[-1, 0]]), -1)


def test_a_clockwise_polygon_faces_outward():
    rows = Polygon([(-1, -1), (-1, 1), (1, 1), (1, -1)]).sample_boundary(100, seed=1)
    assert_allclose((vectors(rows) * vectors(rows, "normal_")).sum(axis=1), 1)


def test_a_scale_can_be_symbolic():
    rows = Circle((0, 0), 1).scale(Symbol("s"), {"s": (1, 3)}).sample_boundary(100, seed=1)
    assert_allclose(np.hypot(rows["x"], rows["y"]), rows["s"])
    assert_allclose(measure(rows), 4 * np.pi, rtol=5e-3)


def test_order_survives_rejection():
    time = OrderedParameterization({"t": (0, 1)}, key="t")
    rows = Circle((0, 0), 1).sample_interior(500, parameterization=time, seed=1)
    assert (np.diff(rows["t"][:, 0]) > 0).all()


ELLIPSE_PERIMETER = 9.688448220547675  # Of semi-axes 2 and 1.


@pytest.mark.parametrize(
    ("shape", "volume", "area"),
    [
        (SQUARE + SQUARE.translate((0.5, 0)), 1.5, 5),
        (Rectangle((12.5, 0), (37.5, 1)).repeat(50, (0, 0), (1, 0)), 50, 104),
        (Rectangle((0, 0), (5e-7, 5e-7)), 25e-14, 2e-6),
        (IsoTriangularPrism(ORIGIN, 1, 1, 1), 0.5, 2 + 5**0.5),
        (Tetrahedron(ORIGIN, 1), 8 * 3**0.5 / 27, 4.619),
        (TriangularPrism(ORIGIN, 2, 3), 3 * 3**0.5, 18 + 2 * 3**0.5),
        (ElliCylinder(ORIGIN, 2, 1, 3), 6 * np.pi, 4 * np.pi + 3 * ELLIPSE_PERIMETER),
        (ElliCylinder(ORIGIN, 1, 2, 3), 6 * np.pi, 4 * np.pi + 3 * ELLIPSE_PERIMETER),
        (Ellipse((0, 0), 1, 2), 2 * np.pi, ELLIPSE_PERIMETER),
    ],
)
def test_measures(shape, volume, area):
    inside, surface = shape.sample_interior(500, seed=1), shape.sample_boundary(500, seed=1)
    assert_allclose([measure(inside), measure(surface)], [volume, area], rtol=5e-3)
    assert (inside["sdf"] > 0).all()
    assert_allclose(shape.signed_distance(vectors(surface)), 0, atol=1e-9 * area)


def test_an_elliptic_cylinders_section_is_a_true_ellipse():
    side = ElliCylinder(ORIGIN, 1, 3, 1).sample_boundary(200, part="side", seed=1)
    assert_allclose(side["x"] ** 2 + (side["y"] / 3) ** 2, 1)


def test_a_meshs_gradient_is_its_slope_at_a_single_point_outside(box):
    found = box.sdf({"x": [[5.0]], "y": [[0.0]], "z": [[2.5]]}, {}, True)
    assert_allclose([found["sdf"][0, 0], *vectors(found, "sdf__")[0]], [-2, -1, 0, 0], atol=1e-12)

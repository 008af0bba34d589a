"""boundary_factor."""

import itertools
import runpy
from math import pi

import numpy as np
import pytest
import trimesh

import headrace
from headrace.geometry import (
    Box,
    Channel2D,
    Circle,
    Cone,
    Cylinder,
    ElliCylinder,
    Ellipse,
    Line1D,
    Polygon,
    Rectangle,
    Sphere,
    Tessellation,
    Tetrahedron,
    Torus,
    Triangle,
    TriangularPrism,
)
from solids import CHECKOUT, vectors

SQUARE = Rectangle((0, 0), (1, 1))
CUBE = Box((0, 0, 0), (1, 1, 1))
RIGHT = Rectangle((0, -9), (9, 9))
TURNS = np.linspace(0, 2 * pi, 40, endpoint=False)
OVAL = Polygon(np.stack([0.3 * np.cos(TURNS) + 0.5, 0.2 * np.sin(TURNS) + 0.5], axis=1))

SHAPES = {
    "line": Line1D(0, 1) + Line1D(1, 2).named("b"),
    "square": SQUARE,
    "side by side": SQUARE
    + SQUARE.translate((1, 0)).named("b")
    + SQUARE.translate((0.5, 1)).named("c"),
    "ell": Polygon([(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)]),
    "notched": SQUARE - Circle((0.5, 0), 0.2).named("notch") - Ellipse((0.5, 0.6), 0.3, 0.1),
    "blobs": Circle((0, 0), 1)
    + Ellipse((1, 0), 1, 0.4).rotate(0.3).named("b")
    + Triangle((0, 0.5), 1, 1).named("c"),
    "channel": Channel2D((0, 0), (3, 1)) - Circle((1, 0.5), 0.2),
    "around facets": SQUARE - OVAL.named("oval"),
    "buried facets": OVAL.named("oval") + Rectangle((0.5, 0.4), (1, 0.6)),
    "drilled": CUBE - Cylinder((0.5, 0.5, 0.5), 0.2, 1).named("bore"),
    "stacked": CUBE
    + CUBE.translate((1, 0, 0)).named("b")
    + Cylinder((1, 0.5, 1.25), 0.3, 0.5).named("boss"),
    "tee": Cylinder((0, 0, 0), 0.5, 3)
    + ElliCylinder((0, 0, 0.7), 0.3, 0.4, 1.4).rotate(pi / 2, "x").named("b"),
    "bitten": Sphere((0, 0, 0), 1) - CUBE + Torus((0, 0, 0), 1, 0.25).named("ring"),
    "buried tip": Cone((0.5, 0.5, -1), 0.4, 1.5).named("cone") + CUBE,
    "pointed": TriangularPrism((0, 0, 0), 2, 1) + Tetrahedron((0, 0, 0.6), 0.8).named("top"),
    "wing": CUBE - OVAL.named("oval").extrude(0.6).translate((0, 0, -0.1)).named("wing"),
    "nozzle": Polygon([(0, 0), (1, 0), (1, 1), (0.8, 2), (0.3, 2.2), (0, 2.2)]).revolve(),
    "bend": (Ellipse((1, 0), 0.5, 0.3) - Circle((1, 0), 0.1).named("core")).revolve(2),
    "apple": (Circle((0.5, 0), 1) & RIGHT).revolve()
    + Box((-0.3, -0.3, 0), (0.3, 0.3, 2)).named("stalk"),
    "egg": (Ellipse((0, 0), 1, 1.5) & RIGHT).revolve()
    + CUBE.translate((-0.5, -0.5, 1)).named("cap"),
}


def choices_of(shape):
    """All of the boundary, and some parts that CSG has left."""
    left = sorted(
        {shape.parts[i] for i in shape.sample_boundary(500, extra="part", seed=0)["part"].ravel()}
    )
    return [None, *(left[i::3] for i in range(min(3, len(left))))]


def lattice_in(shape):
    """It falls on seams, axes and the planes of faces."""
    ranges = shape.bounds.bound_ranges.values()
    step = 0.1 if len(ranges) == 3 else 0.025
    axes = [np.arange(np.floor(low / step), high / step + 1) * step for low, high in ranges]
    points = np.array(list(itertools.product(*axes)))
    return points[shape.signed_distance(points) > 1e-3]


@pytest.mark.parametrize("name", SHAPES)
def test_it_vanishes_on_the_chosen_parts_alone(name):
    shape = SHAPES[name]
    sample = shape.sample_boundary(800, seed=1)
    surface, normals = vectors(sample), vectors(sample, "normal_")
    inside = lattice_in(shape)[:: 1 if len(shape.dims) < 3 else 2]
    for part in choices_of(shape):
        gaps = np.abs(shape.signed_distance(surface, part=part))
        on_part = gaps < 1e-9
        value, gradient = shape.boundary_factor(surface, part, derivatives=1)
        assert np.abs(value[on_part]).max() < 1e-12
        slopes = -(gradient * normals).sum(1)[on_part]
        # The slope falls to 0 only in a convex corner.
        assert slopes.min() > 0
        assert 0.08 < np.percentile(slopes, 20) < 2
        assert np.all(value[~on_part] > 0.003 * gaps[~on_part])
        found = shape.boundary_factor(inside, part, derivatives=2)
        assert np.all(found[0] > 0.003 * shape.signed_distance(inside, part=part))
        assert all(np.isfinite(each).all() for each in found)


@pytest.mark.parametrize("name", SHAPES)
def test_its_derivatives_are_exact_and_continuous(name):
    shape = SHAPES[name]
    inside = lattice_in(shape)
    inside = inside[shape.signed_distance(inside) > 0.04]
    at = inside[np.random.default_rng(0).permutation(len(inside))[:60]]
    step = 1e-5
    for part in choices_of(shape)[:2]:
        exact = shape.boundary_factor(at, part, derivatives=3)
        for axis, shift in enumerate(step * np.eye(at.shape[1])):
            ahead, behind = (
                shape.boundary_factor(at + s, part, derivatives=2) for s in (shift, -shift)
            )
            for order in range(3):
                wanted = exact[order + 1][..., axis]
                slope = (ahead[order] - behind[order]) / (2 * step)
                allowed = (1e-6, 1e-5, 5e-3)[order] * (1 + np.abs(wanted).max())
                np.testing.assert_allclose(slope, wanted, atol=allowed)


def test_a_buried_seam_leaves_no_trace():
    at = np.random.default_rng(0).uniform(0, 1, (200, 2)) * [2, 1]
    halves, whole = SQUARE + SQUARE.translate((1, 0)), Rectangle((0, 0), (2, 1))
    np.testing.assert_allclose(halves.boundary_factor(at), whole.boundary_factor(at), rtol=0.02)


def test_it_is_smooth_at_a_buried_apex():
    shape = Cylinder((0, 0, 0), 1, 2) + Cone((0, 0, -1), 3, 1.5)
    at_it, beside = shape.boundary_factor([[0, 0, 0.5], [1e-4, 0, 0.5]], derivatives=2)[2]
    np.testing.assert_allclose(at_it, beside, atol=1e-3)


def test_far_from_its_parts_it_grows_as_the_distance_does():
    room = Box((-15, -15, -15), (15, 15, 15))
    for body in (Torus((0, 0, 0), 0.5, 0.1), Sphere((0, 0, 0), 0.5), CUBE, Cone((0, 0, 0), 1, 1)):
        shape, at = room - body.named("body"), [[14, 14, 14], [0, 0, -9]]
        ratio = shape.boundary_factor(at, "body") / shape.signed_distance(at, part="body")
        assert 0.3 < ratio.min() <= ratio.max() < 1.5


def test_corners_and_rounded_points_give_finite_values_and_the_inward_slope():
    for shape, corners in (
        (SQUARE, [[0, 0], [1, 1]]),
        (CUBE, [[0, 0, 0], [0, 0.5, 1]]),
        (OVAL, [[0.8, 0.5]]),
        (Cone((0, 0, 0), 1, 1), [[0, 0, 1], [0, 0, 0], [1, 0, 0]]),
    ):
        found = shape.boundary_factor(corners, derivatives=3)
        np.testing.assert_allclose(found[0], 0, atol=1e-12)
        assert all(np.isfinite(each).all() for each in found)
    disc = Circle((0.3, 0.1), 0.7)
    sample = disc.sample_boundary(200, dtype="float32", seed=0)
    value, gradient = disc.boundary_factor(vectors(sample), derivatives=1)
    assert value.dtype == np.float32
    np.testing.assert_allclose(gradient, -vectors(sample, "normal_"), atol=1e-5)


@pytest.mark.parametrize(
    ("shape", "corner", "way"),
    [
        (SQUARE, (0, 0), (0, 1)),
        (Triangle((0, 0), 2, 0.7), (1, 0), (-1, 0.2)),
        (CUBE, (0, 0, 0.5), (0, 1, 0)),
        (CUBE, (0, 0, 0), (1, 2, 3)),
        (SHAPES["drilled"], (0.7, 0.5, 0), (1, 0, 2)),
        (Cone((0, 0, 0), 1, 1), (1, 0, 0), (-3, 0, 1)),
    ],
)
def test_its_second_derivatives_stay_bounded_in_convex_corners(shape, corner, way):
    at = corner + np.outer([1e-2, 1e-4, 1e-6], way)
    assert np.abs(shape.boundary_factor(at, derivatives=2)[2]).max() < 30


def test_it_does_not_vanish_where_a_part_was_cut_away():
    assert abs(SHAPES["notched"].boundary_factor([[0.5, 0]], "y_min")[0]) > 0.05


def test_parameters():
    def plate(r):
        return SQUARE - Circle((1, 0.5), r)

    sample = plate("r").sample_interior(40, parameterization={"r": (0.1, 0.6)}, seed=0)
    found = plate("r").boundary_factor(vectors(sample), params=sample)
    rows = zip(vectors(sample), sample["r"][:, 0], strict=True)
    np.testing.assert_allclose(found, [plate(r).boundary_factor(p) for p, r in rows], rtol=1e-9)


def test_what_has_no_factor_is_refused():
    holed = CUBE.scale(4) - Tessellation(trimesh.creation.box()).translate((2, 2, 2))
    assert holed.boundary_factor([[1, 1, 1]], "x_min")[0] > 0
    with pytest.raises(ValueError, match="mesh"):
        holed.boundary_factor([[1, 1, 1]])
    with pytest.raises(headrace.SamplingError, match="cut away"):
        SHAPES["drilled"].boundary_factor([[0.1, 0.1, 0.1]], "bore.z_min")
    with pytest.raises(ValueError, match="finite"):
        SQUARE.boundary_factor([[0, np.nan]])
    for order in (-1, 4):
        with pytest.raises(ValueError, match="derivatives"):
            SQUARE.boundary_factor([[0.5, 0.5]], derivatives=order)


def test_pytorch_differentiates_a_residual_by_everything():
    torch = pytest.importorskip("torch")
    shape = SHAPES["notched"]
    at = vectors(shape.sample_interior(30, seed=0))
    _, gradient, hessian, third = shape.boundary_factor(at, derivatives=3)
    points = torch.tensor(at, requires_grad=True)
    (slope,) = torch.autograd.grad(shape.boundary_factor(points).sum(), points, create_graph=True)
    bends = [
        torch.autograd.grad(slope[:, i].sum(), points, create_graph=True)[0][:, i] for i in (0, 1)
    ]
    sum(bends).sum().backward()
    np.testing.assert_allclose(slope.detach(), gradient)
    np.testing.assert_allclose(sum(bends).detach(), np.einsum("nii->n", hessian))
    np.testing.assert_allclose(points.grad, np.einsum("niij->nj", third))
    mapped = torch.func.vmap(torch.func.hessian(shape.boundary_factor))(points.detach())
    np.testing.assert_allclose(mapped, hessian)
    np.testing.assert_allclose(shape.boundary_factor(points, derivatives=2)[2].detach(), hessian)


def test_jax_differentiates_it_under_jit():
    jax = pytest.importorskip("jax")
    shape = SHAPES["drilled"]
    at = vectors(shape.sample_interior(30, seed=0, dtype="float32"))
    *_, hessian, third = shape.boundary_factor(at, derivatives=3)
    second = jax.hessian(shape.boundary_factor)
    np.testing.assert_allclose(jax.jit(jax.vmap(second))(at), hessian, rtol=1e-5, atol=1e-6)
    np.testing.assert_allclose(jax.vmap(jax.jacrev(second))(at), third, rtol=1e-5, atol=1e-5)


def test_poissons_equation_is_solved_within_a_percent_with_no_boundary_loss():
    example = runpy.run_path(str(CHECKOUT / "examples/hard_constraints.py"))
    errors = [example["relative_error"](*problem) for problem in example["PROBLEMS"].values()]
    assert len(errors) == 4
    assert max(errors) < 0.01


@pytest.mark.parametrize("part", ["pin", None])
@pytest.mark.parametrize("body", [Sphere((0, 0, 0), 1), (Circle((0.25, 0), 1) & RIGHT).revolve()])
def test_neither_short_edges_nor_a_cylinders_axis_leave_ripples_inside(body, part):
    shape = body + Cylinder((-0.25, 0, -0.6), 0.25, 1).named("pin")
    points = vectors(shape.sample_interior(20_000, criteria="sdf > 0.2", seed=0))
    hessian = shape.boundary_factor(points, part, derivatives=2)[2]
    assert np.abs(np.trace(hessian, axis1=1, axis2=2)).max() < 50


@pytest.mark.parametrize("turn", [0.1, 0.26, 0.7, 1.3])
def test_it_keeps_its_slope_at_the_tip_of_a_slanted_cut(turn):
    wedge = Box((-9, -9, 0), (9, 9, 9)).rotate(0.7, "x").rotate(turn)
    cut = Cylinder((0, 0, 0), 1, 4).named("rod") - wedge
    angles = turn + pi / 2 + np.linspace(-0.05, 0.05, 201)
    heights = np.tan(0.7) * np.sin(angles - turn) - 1e-5
    points = np.column_stack([np.cos(angles), np.sin(angles), heights])
    _, gradient = cut.boundary_factor(points, "rod.side", derivatives=1)
    np.testing.assert_allclose(np.linalg.norm(gradient, axis=1), 1, rtol=1e-3)

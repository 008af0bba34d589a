"""Parameterization and Bounds."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sympy import Symbol

from headrace.geometry import Circle, Point1D, Rectangle
from headrace.geometry.parameterization import (
    Bounds,
    OrderedParameterization,
    Parameter,
    Parameterization,
)
from solids import measure

R = Parameter("r")
DISC = Circle((0, 0), R, Parameterization({R: (1, 2)}))


def radii(rows):
    return np.hypot(rows["x"], rows["y"])


@pytest.mark.parametrize("key", [R, Symbol("r"), "r"])
def test_a_name_and_its_symbols_are_one_key(key):
    assert isinstance(R, Symbol)
    assert DISC.parameterization.param_ranges[key] == (1, 2)
    assert DISC.parameterization.union({key: 5}).param_ranges == {"r": 5}
    assert_allclose(radii(DISC.sample_boundary(9, parameterization={key: 3})), 3)
    assert_allclose(DISC.sdf({"x": [[1]], "y": [[0]]}, {key: [[4]], "note": "-"})["sdf"], 3)


@pytest.mark.parametrize(
    ("value", "mean", "distinct"),
    [
        (2, 2, 1),
        (np.float32(2), 2, 1),
        ((1, 3), 2, 500),
        (np.array([[1.0], [2.0], [6.0]]), 3, 3),
        (np.array([1, 3]), 2, 2),
        (lambda n: np.full((n, 1), 2.5), 2.5, 1),
        (lambda n: 1 + np.arange(n)[:, None] % 2, 1.5, 2),
    ],
)
def test_each_kind_of_value(value, mean, distinct):
    for shape, given in (DISC, {R: value}), (Circle((0, 0), R, {R: value}).translate((0, 0)), None):
        rows = shape.sample_boundary(500, parameterization=given, seed=1)
        assert_allclose(radii(rows), rows["r"])
        assert len(np.unique(rows["r"])) == distinct
        assert_allclose(measure(rows), 2 * np.pi * mean, rtol=5e-3)


def test_a_function_is_called_once_a_call_whatever_is_rejected():
    calls = []

    def radius(count):
        calls.append(count)
        return np.full((count, 1), len(calls))

    ring = Circle((0, 0), R, {R: radius}) - Circle((0, 0), 0.9 * R)
    for expected in 1, 2:
        rows = ring.sample_interior(70, criteria=lambda invar, _: invar["x"] > 0)
        assert (rows["r"] == expected).all()
    assert calls == [70, 70]
    assert_allclose(ring.bounds.bound_ranges["x"], (-3, 3))


def test_joint_tables_are_drawn_by_row_and_separate_ones_are_not():
    table = np.array([[1.0, 10.0], [2.0, 20.0]])
    joint = Parameterization({(R, "s"): table})
    assert joint.parameters == ["r", "s"]
    rows = joint.sample(100, seed=1)
    assert (rows["s"] == 10 * rows["r"]).all()
    rows = Parameterization({R: table[:, :1], "s": table[:, 1:]}).sample(100, seed=1)
    assert set((rows["s"] / rows["r"]).flat) == {5, 10, 20}
    rows = Parameterization({R: 0}).union(joint).union({R: 7}).sample(100, seed=1)
    assert (set(rows["r"].flat), set(rows["s"].flat)) == ({7}, {10, 20})


def test_larger_shapes_get_more_rows():
    rows = DISC.sample_interior(40_000, seed=1)
    assert_allclose(rows["r"].mean(), 45 / 28, atol=0.006)
    assert_allclose(rows["sdf"], rows["r"] - radii(rows), atol=1e-12)


def test_a_samplers_parameters_replace_and_an_operands_merge():
    square = Rectangle((0, 0), (1, 1), {"t": 0, R: 9})
    assert list(square.sample_interior(1, parameterization={"u": 1})) == [
        "x",
        "y",
        "sdf",
        "area",
        "u",
    ]
    assert (square + DISC).parameterization.param_ranges == {"t": 0, "r": (1, 2)}
    assert (DISC - square).parameterization.param_ranges == {"t": 0, "r": 9}


def test_a_shape_keeps_its_own_copy_of_the_parameters():
    table = np.array([[1.0]])
    given = Parameterization({R: table})
    disc = Circle((0, 0), R, given)
    table[0] = given.param_ranges[R] = disc.parameterization.param_ranges[R] = 5
    assert_allclose(radii(disc.translate((0, 0)).sample_boundary(5)), 1)


def test_parameters_lift_a_point_into_space():
    rows = Point1D(1).sample_boundary(5, parameterization={Symbol("y"): (0, 1), Symbol("z"): 2})
    assert list(rows) == ["x", "normal_x", "area", "y", "z"]


def test_order():
    time = OrderedParameterization({"t": (0, 1), R: (1, 2)}, Symbol("t"))
    assert (np.diff(time.sample(50)["t"][:, 0]) > 0).all()
    assert (np.diff(time.union({"u": 1}).sample(50, False, "descending")["t"][:, 0]) < 0).all()
    assert Parameterization.combine(time, Parameterization({"u": 1})).parameters == ["t", "r", "u"]


def test_bounds_operations():
    box = Bounds({Parameter("x"): (0, R), "y": (1, 2)}, Parameterization({R: (1, 3)}))
    other = Bounds({"x": (2, 5), "y": (0, 4)})
    assert box.dims == ["x", "y"]
    assert box.copy().bound_ranges[Symbol("x")] == (0, R)
    assert (box.volume(), box.volume({R: 7})) == (3, 7)
    for changed, low, high in [
        (box.union(other), (0, 0), (5, 4)),
        (box.intersection(other), (2, 1), (3, 2)),
        (box.scale(2), (0, 2), (6, 4)),
        (box.translate((1, "s"), {"s": (0, 1)}), (1, 1), (4, 3)),
        (box.rotate(np.pi / 2, "z"), (-2, 0), (-1, 3)),
    ]:
        points = np.hstack(list(changed.sample(4000, quasirandom=True).values()))
        assert_allclose([points.min(axis=0), points.max(axis=0)], [low, high], atol=0.01)


def test_symbolic_bounds_follow_the_parameters_in_force():
    for bounds in {"x": (0, R)}, Bounds({"x": (0, "r * s")}, {R: 1, "s": 1}):
        half = DISC.sample_interior(10, bounds, parameterization={R: 3})
        assert_allclose(measure(half), 4.5 * np.pi, rtol=5e-3)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: Parameterization({R: (2, 1)}), ValueError, "'r'.*low end first"),
        (lambda: Parameterization({R: (1, 2, 3)}), ValueError, "low, high"),
        (lambda: Parameterization({R: [1, 2]}), TypeError, "tuple for a range"),
        (lambda: Parameterization({R: None}), TypeError, "'r'"),
        (lambda: Parameterization({R: np.nan}), ValueError, "finite"),
        (lambda: Parameterization({(R, "s"): np.ones((4, 3))}), ValueError, r"\(K, 2\)"),
        (lambda: Parameterization({3: 1}), TypeError, "key"),
        (
            lambda: Parameterization({R: lambda n: np.ones((n, 2))}).sample(3),
            ValueError,
            "function",
        ),
        (lambda: Parameterization.combine({R: 1}, {"r": 2}), ValueError, "both have r"),
        (lambda: OrderedParameterization({R: 1}, "t"), ValueError, "order by 't'"),
        (lambda: DISC.sample_boundary(1, parameterization=3), TypeError, "parameterization"),
        (lambda: DISC.sample_boundary(1, parameterization={}), ValueError, "'r' has no range"),
        (lambda: DISC.signed_distance([[0, 0]]), ValueError, "'r'"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()

"""Criteria in SymPy, as text and as functions."""

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose

import headrace
from headrace.geometry import Circle, Line1D, Plane, Rectangle, Sphere
from solids import measure

x, y, t = sp.symbols("x y t")
SQUARE = Rectangle((0, 0), (1, 1))


@pytest.mark.parametrize(
    ("criteria", "length"),
    [
        (sp.Eq(y, 1), 1),
        (~sp.Eq(y, 1), 3),
        (sp.And(sp.Eq(y, 0), x > 0.25), 0.75),
        (sp.Eq(x, 0) | sp.Eq(x, 1), 2),
        (sp.Symbol("normal_x") < 0, 1),
        (sp.true, 4),
        ("x > 0.5 and y == 1", 0.5),
        (lambda invar, params: invar["normal_y"] > 0, 1),
    ],
)
def test_boundary_criteria(criteria, length):
    rows = SQUARE.sample_boundary(20_000, criteria, seed=1)
    assert_allclose(measure(rows), length, rtol=0.03 if callable(criteria) else 5e-3)


@pytest.mark.parametrize(
    "formula",
    [
        1 + sp.sqrt(t) / 3 - t**2 / 2,
        sp.pi + sp.sin(t) * sp.exp(-t) + sp.atan2(t, 2) + sp.log(t + 1, 2),
        sp.Max(t, 0.5, sp.Abs(t - 0.9))
        + sp.Heaviside(t - 0.5)
        + sp.Mod(7 * t, 2)
        + sp.floor(3 * t),
        sp.Piecewise((1, t < 0.2), (2 + t, (t < 0.6) & (t > 0.3)), (sp.Rational(1, 3), True)),
    ],
)
def test_formulas_agree_with_sympy(formula):
    times = np.linspace(0.01, 0.99, 12)
    found = Circle((0, 0), formula).signed_distance(np.zeros((12, 2)), params={t: times})
    assert_allclose(found, [float(formula.subs(t, time)) for time in times])


def test_interior_criteria_read_sdf_and_parameters():
    rows = Line1D(0, 2).sample_interior(100, None, sp.Symbol("sdf") > t, {t: (0, 1)}, seed=1)
    assert (rows["sdf"] > rows["t"]).all()
    assert_allclose(measure(rows), 1, rtol=5e-3)


def test_a_function_clips_a_plane_to_another_shape():
    ball = Sphere((0, 0, 0), "r")

    def in_ball(invar, params):
        assert (list(params), "r" in invar) == (["r"], False)
        inside = np.greater(ball.sdf(invar, params)["sdf"], 0)
        invar["y"] += 100
        return inside

    plane = Plane((0, -1, -1), (0, 1, 1))
    rows = plane.sample_boundary(20_000, in_ball, {"r": (0.5, 1)}, seed=1)
    assert (np.hypot(rows["y"], rows["z"]) < rows["r"]).all()
    assert_allclose(measure(rows), np.pi * 7 / 12, rtol=0.03)


def test_near_surface_points_take_criteria_and_parameters():
    rows = Circle((0, 0), "r").sample_near_surface(
        99, 0.01, 1, criteria=x > 1, parameterization={"r": 2}
    )
    assert rows["x"].min() > 0.9
    assert_allclose(rows["sdf"], 2 - np.hypot(rows["x"], rows["y"]), atol=1e-12)


def test_a_functions_exception_passes_through():
    error = KeyError("mine")

    def fail(invar, params):
        raise error

    with pytest.raises(KeyError) as caught:
        SQUARE.sample_interior(10, criteria=fail)
    assert caught.value is error


@pytest.mark.parametrize(
    ("criteria", "error", "message"),
    [
        (sp.besselj(0, x) > 0, ValueError, "besselj"),
        (sp.Integral(sp.sin(x * t), (t, 0, 1)) > 0, ValueError, "Integral"),
        ("gamma(x) > 0", ValueError, "gamma"),
        ("w > 0", ValueError, "'w'"),
        (x + 1, ValueError, "condition"),
        (x == 1, TypeError, "Eq"),
        (3, TypeError, "criteria"),
        (lambda invar, params: invar["x"], TypeError, "booleans"),
        (lambda invar, params: np.array([True]), ValueError, "one for each"),
        (lambda invar, params: invar["x"] > 2, headrace.SamplingError, "accepted 0"),
    ],
)
def test_bad_criteria(criteria, error, message):
    with pytest.raises(error, match=message):
        SQUARE.sample_interior(10, criteria=criteria)

"""Where float32 would spoil a sample."""

import numpy as np
import pytest

from headrace import ArraySource, GeometrySource, Loader
from headrace.geometry import Box, Circle, Rectangle, Sphere
from headrace.geometry.parameterization import Parameterization
from solids import vectors

UTM = np.array([5e5, 5e6, 0])
BUILDING = Box(UTM, UTM + 10)


def test_a_criteria_function_sees_unrounded_points():
    plate = Rectangle((0, 0), (10, 3)) - Circle((3, 1.5), 0.3)

    def on_rim(points, _):
        return np.isclose((points["x"] - 3) ** 2 + (points["y"] - 1.5) ** 2 - 0.09, 0)

    single, double = (
        plate.sample_boundary(4000, criteria=on_rim, seed=1, dtype=dtype)
        for dtype in ("float32", "float64")
    )
    assert single["area"].sum() == pytest.approx(0.6 * np.pi, rel=0.05)
    np.testing.assert_array_equal(single["x"], double["x"].astype(np.float32), strict=True)


def test_filtered_points_stay_inside_and_keep_their_own_distances():
    ball = Sphere((1000.1, 0, 0), 1)  # Rounding moves some points across its surface.
    points = ball.sample_interior(
        3000, criteria=lambda p, _: p["sdf"] < 1e-3, seed=0, dtype="float32"
    )
    depths = 1 - np.linalg.norm(vectors(points) - [1000.1, 0, 0], axis=1)
    assert points["sdf"].dtype == np.float32
    assert depths.min() > 0
    np.testing.assert_allclose(points["sdf"][:, 0], depths, atol=1e-6)


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        (BUILDING, {"sample_type": "volume"}),
        (BUILDING, {"sample_type": "volume", "requested_vars": ["x", "y"]}),
        (BUILDING, {"sample_type": "surface"}),
        (BUILDING, {"sample_type": "near_surface", "sigma": 0.1}),
        (Box((0, 0, 0), (10, 10, 10)).translate(UTM), {}),
        (Box((0, 0, 1000), (50, 50, 1000.001)), {"sample_type": "volume"}),
        (Box(UTM, UTM + np.array([3000, 0.2, 100])), {}),
        (Box(UTM, UTM + 1000), {"sample_type": "near_surface", "sigma": 0.01}),
        (Box(UTM, UTM + 1000), {"criteria": lambda p, _: p["x"] + p["z"] < 5e5 + 30}),
        (Box(UTM, UTM + 3000) - Box(UTM + 10, UTM + 2990), {"sample_type": "volume"}),
        (Sphere((0, 0, 0), 1), {"parameterization": Parameterization({"t": (1.7e9, 1.7e9 + 60)})}),
    ],
)
def test_float32_that_cannot_resolve_the_sample_is_refused(shape, options):
    with pytest.raises(ValueError, match=r"float32 cannot resolve.*float64"):
        GeometrySource(shape, 50, **options)[0]
    assert len(np.unique(GeometrySource(shape, 50, dtype="float64", **options)[0]["y"])) > 1


def test_a_small_part_at_the_origin_of_a_large_domain_is_resolved():
    domain = Box((-1e5, -1e5, -1e5), (1e5, 1e5, 1e5)) - Sphere((0, 0, 0), 0.01).named("body")
    points = GeometrySource(domain, 50, part="body")[0]
    np.testing.assert_allclose(np.linalg.norm(vectors(points), axis=1), 0.01, rtol=1e-6)


@pytest.mark.parametrize(
    "source",
    [
        GeometrySource(BUILDING, 50, dtype="float64"),
        ArraySource({"id": [2**40]}),
        ArraySource({"x": [5e6 + np.linspace(0, 10, 200)]}),
    ],
)
def test_jax_does_not_narrow_what_would_be_lost(source):
    pytest.importorskip("jax")
    with pytest.raises(ValueError, match="jax_enable_x64"):
        next(iter(Loader(source, framework="jax")))

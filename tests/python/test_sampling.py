"""The samplers, against a box's closed forms."""

import gc
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose, assert_array_equal

import headrace
from headrace.geometry import Bounds
from solids import AREA, HIGH, LOW, VOLUME, box_distance, same_bits, vectors

XYZ = ["x", "y", "z"]
GRADIENT = ["sdf__x", "sdf__y", "sdf__z"]
DTYPES = [("float64", 1e-11), (np.float32, 2e-6)]


@pytest.fixture(params=["boundary", "interior", "near_surface"])
def sample(request, box):
    """Each sampler in turn, taking a count and keywords."""
    method = getattr(box, f"sample_{request.param}")
    fixed = {"sigma": 0.1} if request.param == "near_surface" else {}
    return lambda count=500, **options: method(count, **fixed, **options)


def test_columns_have_syms_names_and_order(box):
    assert list(box.sample_boundary(1)) == [*XYZ, "normal_x", "normal_y", "normal_z", "area"]
    assert list(box.sample_interior(1)) == [*XYZ, "sdf", "area"]
    assert list(box.sample_near_surface(1, 0.1)) == [*XYZ, "sdf", *GRADIENT]


def test_positional_arguments_are_in_syms_order(box):
    bounds = {"x": (0, 4)}
    named = box.sample_interior(
        9, bounds=bounds, compute_sdf_derivatives=True, quasirandom=True, flip_interior=True
    )
    assert list(named) == [*XYZ, "sdf", *GRADIENT, "area"]
    assert same_bits(box.sample_interior(9, bounds, None, {}, True, True, True), named)
    assert same_bits(
        box.sample_boundary(9, None, None, True), box.sample_boundary(nr_points=9, quasirandom=True)
    )


@pytest.mark.parametrize("count", [0, 1, np.int32(1000)])
def test_columns_are_float64_unless_asked(sample, count):
    for dtype, options in [(np.float64, {}), (np.float32, {"dtype": "float32"})]:
        for column in sample(count, **options).values():
            assert (type(column), column.shape, column.dtype) == (np.ndarray, (count, 1), dtype)


@pytest.mark.parametrize(("dtype", "tolerance"), DTYPES)
def test_boundary(box, dtype, tolerance):
    columns = box.sample_boundary(20_000, seed=1, dtype=dtype)
    points, normals = vectors(columns), vectors(columns, "normal_")
    assert_allclose(box_distance(points)[0], 0, atol=tolerance)
    assert_allclose(box_distance(points + 0.5 * normals)[0], -0.5, atol=tolerance)
    assert_allclose(columns["area"].sum(dtype=float), AREA, rtol=tolerance)
    assert_allclose((np.abs(normals) > 0.5).mean(axis=0), np.array([6, 4, 12]) / AREA, atol=0.015)


@pytest.mark.parametrize(("dtype", "tolerance"), DTYPES)
def test_interior(box, dtype, tolerance):
    columns = box.sample_interior(2000, compute_sdf_derivatives=True, seed=1, dtype=dtype)
    sdf, gradient = box_distance(vectors(columns))
    assert (sdf > 0).all()
    assert_allclose(columns["sdf"][:, 0], sdf, atol=tolerance)
    assert_allclose(vectors(columns, "sdf__"), gradient, atol=1e-3)
    assert_allclose(columns["area"].sum(dtype=float), VOLUME, rtol=tolerance)


def test_near_surface(box):
    columns = box.sample_near_surface(20_000, 0.002, seed=1, part="outlet")
    assert_allclose(columns["sdf"][:, 0], box_distance(vectors(columns))[0], atol=1e-11)
    assert_allclose(np.sqrt(np.mean((columns["x"] - HIGH[0]) ** 2)), 0.002, rtol=0.03)


@pytest.mark.parametrize(
    "bounds",
    [
        {"x": (0, 1.5)},
        {sympy.Symbol("x"): [0, sympy.Rational(3, 2)]},
        {"z": (2, 3), "y": np.array([-1, 2]), "x": (0, 1.5)},
        Bounds({"x": (0, 1.5)}),
    ],
)
def test_bounds_crop_and_extend(box, bounds):
    inside = box.sample_interior(1000, bounds, seed=1)
    assert_allclose([inside["x"].min(), inside["x"].max()], [1, 1.5], atol=0.01)
    assert_allclose(inside["area"].sum(), 1.5, rtol=0.005)
    outside = box.sample_interior(1000, bounds, flip_interior=True, seed=1)
    assert_allclose(outside["sdf"], outside["x"] - LOW[0], atol=1e-11)
    assert_allclose(outside["area"].sum(), 3, rtol=0.005)


@pytest.mark.parametrize(
    ("part", "area"), [("inlet", 3), (["inlet", "outlet"], 6), ("wall", 16), ({"wall.lids"}, 12)]
)
def test_parts(box, part, area):
    assert_allclose(box.sample_boundary(100, part=part)["area"].sum(), area)


@pytest.mark.parametrize("sequence", [None, "halton", "sobol"])
def test_a_seed_fixes_the_bits_on_any_number_of_threads(sample, sequence):
    headrace.set_num_threads(1)
    first = sample(20_000, seed=2**64 - 1, sequence=sequence)
    headrace.set_num_threads(3)
    assert same_bits(sample(20_000, seed=2**64 - 1, sequence=sequence), first)
    assert not same_bits(sample(20_000, seed=0, sequence=sequence), first)


def test_each_sequence_is_its_own(sample):
    firsts = {
        sample(seed=1, sequence=name)["y"].tobytes() for name in ("random", "halton", "sobol")
    }
    assert len(firsts) == 3


def test_without_a_seed_numpys_generator_decides(sample):
    np.random.seed(7)
    first, second = sample(), sample()
    np.random.seed(7)
    assert same_bits(sample(), first)
    assert not same_bits(first, second)


def test_quasirandom_ignores_the_seed(box):
    for method in (box.sample_boundary, box.sample_interior):
        assert same_bits(method(99, quasirandom=True, seed=1), method(99, quasirandom=True))


def test_columns_belong_to_the_caller(sample):
    kept = sample(50_000, seed=1)["y"][100:]
    expected = kept.copy()
    gc.collect()
    for column in sample(50_000, seed=1).values():
        column[:] = 0
    assert_array_equal(kept, expected)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"count": -1}, ValueError, "negative"),
        ({"count": 2**70}, ValueError, "nr_points"),
        ({"count": 1e3}, TypeError, "nr_points must be an integer, not float"),
        ({"count": 10**14}, MemoryError, "out of memory; ask for fewer points"),
        ({"count": 10**17}, ValueError, "no memory"),
        ({"seed": -1}, ValueError, "seed"),
        ({"seed": 2**64}, ValueError, "seed"),
        ({"seed": "1"}, TypeError, "seed"),
        ({"dtype": "int32"}, ValueError, "float32"),
        ({"dtype": np.float16}, ValueError, "float32"),
        ({"dtype": "flaot"}, ValueError, "flaot"),
        ({"dtype": SimpleNamespace()}, TypeError, "dtype"),
        ({"sequence": "sobel"}, ValueError, "sobel.*sobol"),
        ({"sequence": 1}, TypeError, "sequence"),
        ({"backend": "gpu"}, ValueError, "cpu, cuda, cuda:N"),
    ],
)
def test_bad_common_arguments(sample, options, error, message):
    with pytest.raises(error, match=message):
        sample(**options)


@pytest.mark.parametrize(
    ("method", "options", "error", "message"),
    [
        ("boundary", {"quasirandom": True, "sequence": "halton"}, ValueError, "not both"),
        ("boundary", {"part": "inlt"}, ValueError, "inlt.*inlet.*outlet"),
        ("boundary", {"part": []}, ValueError, "part is empty"),
        ("boundary", {"part": 3}, TypeError, "part"),
        ("interior", {"bounds": {"x": (8, 9)}}, headrace.SamplingError, "bounds"),
        ("interior", {"bounds": {"x": (2, 1)}}, ValueError, "bounds"),
        ("interior", {"bounds": {"x": (0, np.nan)}}, ValueError, "bounds"),
        ("interior", {"bounds": {"x": 1}}, ValueError, "two numbers"),
        ("interior", {"bounds": {"x": (0, sympy.Symbol("r"))}}, ValueError, "'r' has no range"),
        ("interior", {"bounds": {"t": (0, 1)}}, ValueError, "'t'"),
        ("interior", {"bounds": (LOW, HIGH)}, TypeError, "dict"),
        ("near_surface", {"sigma": -1}, ValueError, "sigma"),
        ("near_surface", {"sigma": "1"}, TypeError, "sigma"),
    ],
)
def test_bad_arguments(box, method, options, error, message):
    with pytest.raises(error, match=message):
        getattr(box, f"sample_{method}")(10, **options)

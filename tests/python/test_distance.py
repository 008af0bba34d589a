"""Distance queries, against a box's closed form and against VTK."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from headrace.geometry import Tessellation
from solids import CHECKOUT, HIGH, LOW, box_distance, vectors

POINTS = np.random.default_rng(0).uniform(LOW - 0.5, HIGH + 0.5, (1000, 3))


def misaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)


@pytest.mark.parametrize(
    ("points", "dtype"),
    [
        pytest.param(POINTS, np.float64, id="float64"),
        pytest.param(POINTS.astype(np.float32), np.float32, id="float32"),
        pytest.param(POINTS.astype(np.float16), np.float32, id="float16"),
        pytest.param(POINTS.astype(">f4"), np.float32, id="big-endian"),
        pytest.param(POINTS.astype(np.int16), np.float64, id="integers"),
        pytest.param(np.asfortranarray(POINTS), np.float64, id="column-major"),
        pytest.param(POINTS[::-3, ::-1], np.float64, id="strided"),
        pytest.param(np.broadcast_to(POINTS[0], (5, 3)), np.float64, id="read-only"),
        pytest.param(misaligned(POINTS), np.float64, id="misaligned"),
        pytest.param(POINTS[:1].tolist(), np.float64, id="list"),
        pytest.param(POINTS[:0], np.float64, id="empty"),
    ],
)
def test_points_in_any_form(box, points, dtype):
    expected, _ = box_distance(points)
    sdf = box.signed_distance(points)
    assert (sdf.dtype, sdf.shape) == (dtype, expected.shape)
    assert_allclose(sdf, expected, atol=2e-6 if dtype == np.float32 else 1e-11)
    inside = box.contains(points)
    assert inside.dtype == bool
    assert_array_equal(inside[expected != 0], expected[expected != 0] > 0)


def test_gradient(box):
    for found, expected in zip(
        box.signed_distance(POINTS, True), box_distance(POINTS), strict=True
    ):
        assert_allclose(found, expected, atol=1e-9)


def test_sdf_takes_and_gives_columns(box):
    invar = {"t": np.zeros((1000, 1)), **dict(zip("xyz", POINTS.T[:, :, None], strict=True))}
    assert list(box.sdf(invar, {})) == ["sdf"]
    columns = box.sdf(invar, {}, True)
    sdf, gradient = box_distance(POINTS)
    assert {column.shape for column in columns.values()} == {(1000, 1)}
    assert_allclose(columns["sdf"][:, 0], sdf, atol=1e-11)
    assert_allclose(vectors(columns, "sdf__"), gradient, atol=1e-9)


@pytest.mark.parametrize("resolution", [5, np.array([3, 4, 6])])
@pytest.mark.parametrize("bounds", [None, {"x": (0, 5)}])
def test_grid(box, resolution, bounds):
    ranges = box.bounds.bound_ranges | (bounds or {})
    counts = np.broadcast_to(resolution, 3)
    axes = [np.linspace(*ranges[name], count) for name, count in zip("xyz", counts, strict=True)]
    nodes = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    grid = box.sdf_grid(resolution, bounds)
    assert grid.dtype == np.float32
    assert_allclose(grid, box_distance(nodes.reshape(-1, 3))[0].reshape(counts), atol=2e-6)


@pytest.mark.parametrize(
    ("method", "argument", "error", "message"),
    [
        ("signed_distance", [1, 2], ValueError, "shape"),
        ("signed_distance", np.zeros((4, 2)), ValueError, "shape"),
        ("signed_distance", [[0, 0, 0], [0, 0]], ValueError, "points"),
        ("signed_distance", [[0, np.nan, 0]], ValueError, "finite"),
        ("signed_distance", [[1j, 0, 0]], TypeError, "real numbers"),
        ("contains", None, TypeError, "points"),
        ("sdf", {"x": [[0]], "y": [[0]]}, ValueError, "lacks z"),
        ("sdf", {"x": [[0]], "y": [[0]], "z": [[0], [1]]}, ValueError, "one shape"),
        ("sdf", POINTS, TypeError, "dict"),
        ("sdf_grid", 0, ValueError, "resolution"),
        ("sdf_grid", (4, 4), ValueError, "resolution"),
        ("sdf_grid", 4.5, TypeError, "resolution"),
    ],
)
def test_bad_arguments(box, method, argument, error, message):
    with pytest.raises(error, match=message):
        getattr(box, method)(argument)


def test_the_demos_elbow_agrees_with_vtk(tmp_path):
    filters = pytest.importorskip("vtkmodules.vtkFiltersCore")
    reader = pytest.importorskip("vtkmodules.vtkIOGeometry").vtkOBJReader()
    path = tmp_path / "elbow.obj"
    subprocess.run([sys.executable, CHECKOUT / "examples/flanged_elbow.py", path], check=True)
    reader.SetFileName(str(path))
    reader.Update()
    measures, distance = filters.vtkMassProperties(), filters.vtkImplicitPolyDataDistance()
    measures.SetInputData(reader.GetOutput())
    distance.SetInput(reader.GetOutput())

    elbow = Tessellation.from_file(path)
    info = elbow.info()
    assert (info["closed"], info["repairs"]) == (True, {})
    assert "inlet.bolt_holes" in elbow.parts
    assert_allclose(info["volume"], measures.GetVolume(), rtol=1e-5)
    columns = elbow.sample_near_surface(1000, 5.0, seed=1)
    expected = [-distance.EvaluateFunction(point) for point in vectors(columns)]
    assert_allclose(columns["sdf"][:, 0], expected, atol=1e-4)

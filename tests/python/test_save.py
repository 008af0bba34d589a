"""How Python's values reach `save`. test_output_formats.py checks the files themselves."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from headrace.io import save, var_to_polyvtk


def test_values_in_any_form_lose_nothing(tmp_path):
    columns = {
        "list": [1.5, 2.5],
        "strided": np.arange(8.0).reshape(2, 4)[:, 1],
        "half": np.array([0.5, 3], np.float16),
        "byte": np.array([0, 255], np.uint8),
        "unsigned": np.array([1, 2**32 - 1], ">u4"),
        "wide": np.array([1, 2**63 - 1], np.uint64),
    }
    save(columns, tmp_path / "out.npz")
    with np.load(tmp_path / "out.npz") as loaded:
        assert list(loaded) == list(columns)
        for name, values in columns.items():
            assert_array_equal(loaded[name], values)


def test_a_picture_shows_the_shape_if_given_it(box, tmp_path):
    columns = box.sample_interior(100, seed=1)
    save(columns, tmp_path / "alone.png")
    save(columns, tmp_path / "with.png", shape=box)
    assert (tmp_path / "alone.png").read_bytes() != (tmp_path / "with.png").read_bytes()


@pytest.mark.parametrize(
    ("columns", "name", "error", "message"),
    [
        ({"x": ["a"]}, "out.npz", TypeError, "column 'x'"),
        ({1: [0.0]}, "out.npz", TypeError, "name"),
        (np.zeros(3), "out.npz", TypeError, "dict"),
        ({"x": np.array([2**63], np.uint64)}, "out.npz", ValueError, "int64"),
        ({"x": [0.0], "y": [0.0, 1.0]}, "out.npz", ValueError, "same length"),
        ({"x": [0.0]}, "out.xyz", ValueError, "npz"),
        ({"x": [0.0]}, "absent/out.npz", FileNotFoundError, "absent"),
    ],
)
def test_bad_input_writes_nothing(columns, name, error, message, tmp_path):
    with pytest.raises(error, match=message):
        save(columns, tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["new/cloud.v1", "new/cloud.v1.vtp"])
def test_var_to_polyvtk(tmp_path, name):
    reader = pytest.importorskip("vtkmodules.vtkIOXML").vtkXMLPolyDataReader()
    columns = {"x": np.array([[1.0], [2.0]]), "y": np.array([[3.0], [4.0]]), "t": np.ones((2, 1))}
    var_to_polyvtk(columns, tmp_path / name, coordinates=["t", "x", "z"])
    assert list(columns) == ["x", "y", "t"]
    reader.SetFileName(str(tmp_path / "new/cloud.v1.vtp"))
    reader.Update()
    assert reader.GetOutput().GetPoint(1) == (1, 2, 0)
    assert reader.GetOutput().GetPointData().GetArray("y_value").GetValue(1) == 4

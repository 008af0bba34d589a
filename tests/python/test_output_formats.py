"""Each format, read back by a program that people use for it."""

import csv
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from headrace.io import save

AWKWARD_NAMES = ['a<b> & "c"', "it's", "温度", "two\nlines", "p,q"]


def columns_of(rows):
    rng = np.random.default_rng(rows)
    return {
        "x": rng.normal(size=(rows, 1)),
        "y": rng.normal(size=(rows, 1)) * 1e-200,
        "z": rng.normal(size=rows),
        "sdf": rng.normal(size=(rows, 1)).astype(np.float32),
        "label": rng.integers(-(2**31), 2**31, size=(rows, 1), dtype=np.int32),
        "id": rng.integers(-(2**52), 2**52, size=rows, dtype=np.int64),
        "mask": rng.random((rows, 1)) < 0.5,
        "velocity": rng.normal(size=(rows, 3)),
    }


def scalars_of(columns):
    """The columns as .csv and .ply hold them."""
    scalars = {name: values.ravel() for name, values in columns.items() if name != "velocity"}
    return scalars | {f"velocity_{k}": columns["velocity"][:, k] for k in range(3)}


def read_with_vtk(module, reader_name, path):
    reader = getattr(pytest.importorskip(f"vtkmodules.{module}"), reader_name)()
    complaints = []
    for event in ("ErrorEvent", "WarningEvent"):
        reader.AddObserver(event, lambda *what: complaints.append(what))
    reader.SetFileName(str(path))
    reader.Update()
    assert not complaints
    return reader.GetOutput()


def read_vtp(path):
    return read_with_vtk("vtkIOXML", "vtkXMLPolyDataReader", path)


def to_numpy(vtk_array):
    return pytest.importorskip("vtkmodules.util.numpy_support").vtk_to_numpy(vtk_array)


# Every remainder of base64's groups, and enough rows for many pieces.
@pytest.fixture(params=[1, 2, 3, 50_000])
def columns(request):
    return columns_of(request.param)


def test_numpy_reads_npz(columns, tmp_path):
    save(columns, tmp_path / "a.npz")
    with np.load(tmp_path / "a.npz") as loaded:
        assert list(loaded) == list(columns)
        for name, values in columns.items():
            assert_array_equal(loaded[name], values, strict=True)


def test_npz_holds_no_date(tmp_path):
    save(columns_of(1), tmp_path / "a.npz")
    with zipfile.ZipFile(tmp_path / "a.npz") as archive:
        assert {member.date_time for member in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_vtk_reads_vtp(columns, tmp_path):
    save(columns, tmp_path / "a.vtp")
    data = read_vtp(tmp_path / "a.vtp")
    points = np.column_stack([columns.pop(axis) for axis in "xyz"])
    assert_array_equal(to_numpy(data.GetPoints().GetData()), points, strict=True)
    assert data.GetNumberOfVerts() == len(points)
    assert_array_equal(to_numpy(data.GetVerts().GetConnectivityArray()), np.arange(len(points)))
    assert data.GetPointData().GetNumberOfArrays() == len(columns)
    assert data.GetPointData().GetScalars().GetName() == "sdf"
    for name, values in columns.items():
        stored = values.astype(np.uint8) if values.dtype == bool else values
        loaded = to_numpy(data.GetPointData().GetArray(name))
        assert_array_equal(loaded.reshape(values.shape), stored, strict=True)


def test_absent_coordinates_are_zero(tmp_path):
    save({"y": np.float32([1, 2])}, tmp_path / "a.vtp")
    points = to_numpy(read_vtp(tmp_path / "a.vtp").GetPoints().GetData())
    assert_array_equal(points, np.float32([[0, 1, 0], [0, 2, 0]]), strict=True)


def test_csv_reads_back_exactly(columns, tmp_path):
    save(columns, tmp_path / "a.csv")
    scalars = scalars_of(columns)
    assert (tmp_path / "a.csv").read_text().split("\n", 1)[0] == ",".join(scalars)
    table = np.loadtxt(tmp_path / "a.csv", delimiter=",", skiprows=1, ndmin=2)
    for loaded, values in zip(table.T, scalars.values(), strict=True):
        assert_array_equal(loaded.astype(values.dtype), values)


def test_ply_keeps_every_column(columns, tmp_path):
    save(columns, tmp_path / "a.ply")
    header, body = (tmp_path / "a.ply").read_bytes().split(b"end_header\n", 1)
    types = {"uchar": "u1", "int": "<i4", "float": "<f4", "double": "<f8"}
    properties = [line.split() for line in header.decode().splitlines()[3:]]
    table = np.frombuffer(body, [(name, types[kind]) for _, kind, name in properties])
    for name, values in scalars_of(columns).items():
        assert_array_equal(table[name], values)


def test_vtk_reads_ply_with_its_normals(tmp_path):
    numbers = np.arange(30, dtype=np.float32).reshape(5, 6)
    names = ["x", "y", "z", "normal_x", "normal_y", "normal_z"]
    save(dict(zip(names, numbers.T, strict=True)), tmp_path / "a.ply")
    data = read_with_vtk("vtkIOPLY", "vtkPLYReader", tmp_path / "a.ply")
    assert_array_equal(to_numpy(data.GetPoints().GetData()), numbers[:, :3])
    assert_array_equal(to_numpy(data.GetPointData().GetNormals()), numbers[:, 3:])


def hits(top_face):
    """A sample that says where each point's closest point lies. The first row has none."""
    rng = np.random.default_rng(0)
    names = [prefix + axis for prefix in ("", "normal_", "closest_") for axis in "xyz"]
    return {name: rng.random((3, 1), np.float32) for name in names} | {
        "part": np.int32([[-1], [0], [2**31 - 1]]),
        "face": np.int64([[-1], [2**24 + 1], [top_face]]),
    }


def test_parts_and_faces_stay_exact_integers(tmp_path):
    columns = hits(2**63 - 1)
    for suffix in ("npz", "vtp", "csv"):
        save(columns, tmp_path / f"a.{suffix}")
    point_data = read_vtp(tmp_path / "a.vtp").GetPointData()
    with np.load(tmp_path / "a.npz") as loaded, (tmp_path / "a.csv").open() as text:
        rows = list(csv.DictReader(text))
        for name in ("part", "face", "closest_x", "closest_y", "closest_z"):
            due = columns[name]
            assert_array_equal(loaded[name], due, strict=True)
            assert_array_equal(to_numpy(point_data.GetArray(name)), due[:, 0], strict=True)
            assert [due.dtype.type(row[name]) for row in rows] == list(due[:, 0])


@pytest.mark.parametrize(("top_face", "face_type"), [(2**31 - 1, "int32"), (2**53, "float64")])
def test_ply_holds_faces_as_int_where_they_fit(top_face, face_type, tmp_path):
    columns = hits(top_face)
    save(columns, tmp_path / "a.ply")
    cloud = pytest.importorskip("trimesh").load(tmp_path / "a.ply", process=False)
    vertices = cloud.metadata["_ply_raw"]["vertex"]["data"]
    assert (vertices["part"].dtype, vertices["face"].dtype) == ("int32", face_type)
    for name in ("part", "face", "closest_x", "closest_y", "closest_z"):
        assert vertices[name].tolist() == columns[name][:, 0].tolist()
    with pytest.raises(ValueError, match="too large for PLY"):
        save(hits(2**53 + 1), tmp_path / "a.ply")


def test_parts_faces_and_closest_points_do_not_take_over_a_picture(tmp_path):
    def picture(*names):
        columns = hits(7)
        save({name: columns[name] for name in ("x", "y", "z", *names)}, tmp_path / "a.png")
        return (tmp_path / "a.png").read_bytes()

    normals = ("normal_x", "normal_y", "normal_z")
    assert picture("closest_x", "face", "part", *normals) == picture(*normals)
    assert picture("closest_x", "face", "part") == picture("part") != picture()


def test_no_rows_make_an_empty_table(tmp_path):
    for suffix in ("npz", "csv", "vtp"):
        save(columns_of(0), tmp_path / f"a.{suffix}")
    with np.load(tmp_path / "a.npz") as loaded:
        assert loaded["velocity"].shape == (0, 3)
    assert (tmp_path / "a.csv").read_text().count("\n") == 1
    assert read_vtp(tmp_path / "a.vtp").GetNumberOfPoints() == 0


def test_names_stay_text(tmp_path):
    names = ["x", *AWKWARD_NAMES]
    for suffix in ("npz", "csv", "vtp"):
        save(dict.fromkeys(names, np.ones(2)), tmp_path / f"a.{suffix}")
    with np.load(tmp_path / "a.npz") as loaded:
        assert list(loaded) == names
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as text:
        assert next(csv.reader(text)) == names
    arrays = ElementTree.parse(tmp_path / "a.vtp").find(".//PointData")
    assert [array.get("Name") for array in arrays] == AWKWARD_NAMES
    point_data = read_vtp(tmp_path / "a.vtp").GetPointData()
    for name in AWKWARD_NAMES:
        assert_array_equal(to_numpy(point_data.GetArray(name)), [1, 1])


@pytest.mark.parametrize("axes", ["x", "xy", "xz", "xyz"])
def test_pillow_reads_a_picture_of_points_in_any_dimension(axes, tmp_path):
    image_module = pytest.importorskip("PIL.Image")
    points = np.random.default_rng(0).uniform(-1, 1, (len(axes), 3000))
    sdf = 0.8 - np.linalg.norm(points, axis=0)
    save(
        dict(zip(axes, points, strict=True)) | {"radius": points[0], "sdf": sdf}, tmp_path / "a.png"
    )
    with image_module.open(tmp_path / "a.png") as image:
        red, _, blue = np.asarray(image, dtype=int)[100:630].T  # Above the colour bar.
    assert (red > blue + 40).sum() > 500
    assert (blue > red + 40).sum() > 500

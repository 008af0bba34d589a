"""Results' files against VTK's own reading of them, and bad files."""

import gzip
import json
import re
import textwrap

import numpy as np
import pytest
import pyvista as pv
import vtk

import vtk_files as files
from headrace.geometry import Tessellation
from headrace.results import Result

FORMS = [(".vtu", form) for form in files.XML_FORMS] + [
    (".vtk", form) for form in files.LEGACY_FORMS
]


def assert_same_fields(result, mesh):
    for kind in ("cell_data", "point_data", "field_data"):
        ours, data = getattr(result, kind), getattr(mesh, kind)
        theirs = {name: np.asarray(data[name]) for name in data.keys()}  # noqa: SIM118
        theirs = {name: array for name, array in theirs.items() if array.dtype.kind != "U"}
        assert list(ours) == list(theirs)
        for name, array in theirs.items():
            np.testing.assert_array_equal(ours[name], array, strict=True, err_msg=name)


def points_of(rows):
    return np.hstack([rows[axis] for axis in "xyz"])


def mixed_polydata():
    points = np.random.default_rng(0).random((9, 3))
    mesh = pv.PolyData(
        points, verts=[1, 0], lines=[3, 0, 1, 2], faces=[3, 2, 3, 4], strips=[4, 5, 6, 7, 8]
    )
    mesh.cell_data["id"] = np.arange(4)
    return mesh


@pytest.mark.parametrize(("extension", "form"), FORMS)
def test_every_type_in_every_encoding(tmp_path, extension, form):
    mesh = files.with_every_type(files.graded_box(21 if "zlib" in form or "51" in form else 7, 0.3))
    mesh.field_data["title"] = ["a run", "", "POINTS"]
    mesh.cell_data["é β %41"] = np.arange(mesh.n_cells)
    path = files.write(mesh, tmp_path / f"a{extension}", form)
    result, theirs = Result.from_file(path), pv.read(path)
    assert_same_fields(result, theirs)
    np.testing.assert_array_equal(points_of(result.rows("points", dtype="float64")), theirs.points)
    rows = result.rows()
    np.testing.assert_allclose(rows["area"][:, 0], theirs.compute_cell_sizes()["Volume"], 1e-6)
    for name in files.NUMBER_TYPES[:8]:
        assert rows[name].dtype.kind == "i"
        np.testing.assert_array_equal(
            rows[name].ravel().astype(name), theirs.cell_data[name].ravel()
        )


@pytest.mark.parametrize(("extension", "form"), [FORMS[i] for i in (0, 1, 5, -4, -3, -2, -1)])
def test_attributes_bits_polydata_and_polyhedra(tmp_path, extension, form):
    mesh = mixed_polydata()
    data = mesh.GetPointData()
    for name, width in {
        "Vectors": 3,
        "Normals": 3,
        "TCoords": 2,
        "Tensors": 6,
        "GlobalIds": 1,
    }.items():
        mesh.point_data[name] = (
            np.arange(9.0 * width).reshape(9, width).astype(int if width == 1 else float)
        )
        data.SetActiveScalars(None)
        getattr(data, f"Set{name}")(data.GetArray(name))
    mesh.point_data.set_scalars(np.arange(0, 243, 9, "uint8").reshape(9, 3), "colour")
    data.GetVectors().SetComponentName(0, "first")
    path = files.write(mesh, tmp_path / f"a{extension.replace('u', 'p')}", form)
    assert_same_fields(Result.from_file(path), pv.read(path))
    assert Result.from_file(path).rows(at="cells")["row"].ravel().tolist() == [2, 3]

    bits = vtk.vtkBitArray()
    bits.SetName("bits")
    solid = files.as_polyhedra(files.graded_box(3, 0.3))
    for i in range(27):
        bits.InsertNextValue(i % 3 == 0)
    solid.GetCellData().AddArray(bits)
    result = Result.from_file(files.write(solid, tmp_path / f"b{extension}", form))
    np.testing.assert_array_equal(result.cell_data["bits"], np.arange(27) % 3 == 0)
    expected = Result.from_pyvista(files.graded_box(3, 0.3))
    for at in ("cells", "points"):
        for name, column in expected.rows(at).items():
            np.testing.assert_allclose(result.rows(at)[name], column, atol=2e-5)


def test_polyhedra_in_both_layouts_over_several_runs(tmp_path):
    plain = files.graded_box(21, 0.3)
    newer = files.write(files.as_polyhedra(plain, 7), tmp_path / "new.vtu")
    Result.from_file(newer).save(tmp_path / "old.vtu")
    assert b"polyhedron_offsets" in newer.read_bytes()
    assert b"faceoffsets" in (tmp_path / "old.vtu").read_bytes()
    np.testing.assert_array_equal(
        pv.read(tmp_path / "old.vtu").polyhedron_faces, pv.read(newer).polyhedron_faces
    )
    for path in (newer, tmp_path / "old.vtu"):
        rows = Result.from_file(path).rows(dtype="float64")
        for name, column in Result.from_pyvista(plain).rows(dtype="float64").items():
            np.testing.assert_allclose(rows[name], column, atol=1e-13)


def test_files_as_people_keep_them(tmp_path):
    path = files.write(files.flow(12), tmp_path / "a.vtu", "binary")
    text, mesh = path.read_text(), pv.read(path)
    wrapped = re.sub(r"\S{200,}", lambda found: "\n".join(re.findall(".{1,75}", found[0])), text)
    ascii_text = files.write(mesh, tmp_path / "b.vtu", "ascii").read_text()
    for content in (
        gzip.compress(text.encode()),
        text.encode("utf-16"),
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        wrapped.encode(),
        wrapped.replace("\n", "&#13;\n").replace(">&#13;", ">").encode(),
        ascii_text.replace('">\n', '"><!-- > -->\n').encode(),
    ):
        path.write_bytes(content)
        assert_same_fields(Result.from_file(path), mesh)


def test_blanked_cells_are_no_rows():
    grid = pv.ImageData(dimensions=(3, 3, 3)).cast_to_structured_grid().hide_cells([0, 5])
    assert Result.from_pyvista(grid).rows()["row"].ravel().tolist() == [1, 2, 3, 4, 6, 7]


def test_a_result_owns_its_data(tmp_path):
    path = files.write(files.flow(24), tmp_path / "a.vtu")
    result, expected = Result.from_file(path), pv.read(path).cell_data["p"].astype("float32")
    path.write_bytes(b"")
    result.cell_data["p"][:] = 0
    result.rows()["p"][:] = 0
    np.testing.assert_array_equal(result.rows()["p"][:, 0], expected)
    with pytest.raises(TypeError, match="to save"):
        result.cell_data["q"] = expected


@pytest.mark.parametrize("ghost_layers", [0, 1, 2])
def test_pieces_and_ghosts_count_once(tmp_path, ghost_layers):
    mesh = files.flow(6)
    path = files.write_pieces(mesh, tmp_path / "a.pvtu", ghost_layers=ghost_layers)
    result = Result.from_file(path)
    cells, points = result.rows(dtype="float64"), result.rows("points", dtype="float64")
    np.testing.assert_array_equal(cells["p"][:, 0], mesh.cell_data["p"])
    np.testing.assert_array_equal(result.cell_data["p"][cells["row"]], cells["p"])
    assert "vtkGhostType" not in cells
    assert (cells["area"].sum(), points["area"].sum()) == pytest.approx((8, 8))
    assert (len(points["x"]) == mesh.n_points) == (ghost_layers > 0)
    assert list(Result.from_file(path, "p").cell_data) == ["p"]
    info = Tessellation.from_file(path).info()
    assert (info["closed"], info["area"], info["volume"]) == (
        True,
        pytest.approx(24),
        pytest.approx(8),
    )

    if ghost_layers:
        assert set(result.edges().ravel()) == set(points["row"].ravel())
        assert result.edges().shape == Result.from_pyvista(mesh).edges().shape
    with pytest.raises(ValueError, match="would lose"):
        result.save(tmp_path / "pieces/0.vtu")
    result.save(tmp_path / "b.vtu", cell_data={"q": cells["p"]}, point_data={"r": points["p"]})
    saved = pv.read(tmp_path / "b.vtu")
    np.testing.assert_array_equal(saved["r"], saved.point_data["p"])
    assert np.nansum(saved["q"]) == pytest.approx(cells["p"].sum())
    assert np.isnan(saved["q"]).sum() == saved.n_cells - mesh.n_cells
    alone = Result.from_file(tmp_path / "pieces/1.vtu")
    assert alone.rows("points")["area"].sum() == pytest.approx(alone.rows()["area"].sum())


def test_polydata_pieces_are_numbered_as_vtk_numbers_them(tmp_path):
    for i in range(2):
        piece = mixed_polydata()
        piece.cell_data["id"] += 10 * i
        files.write(piece, tmp_path / f"{i}.vtp")
    path = files.write_index(tmp_path / "a.pvtp", ["0.vtp", "1.vtp"])
    declared = '<PCellData><PDataArray type="Int64" Name="id"/></PCellData><PPoints>'
    declared += '<PDataArray type="Float64" NumberOfComponents="3"/></PPoints><Piece'
    path.write_text(path.read_text().replace("<Piece", declared, 1))
    reader = vtk.vtkXMLPPolyDataReader(file_name=str(path))
    assert_same_fields(Result.from_file(path), pv.wrap(reader()))


@pytest.fixture
def case(tmp_path):
    mesh = files.flow(4)
    skin = mesh.extract_surface(algorithm=None, pass_pointid=False, pass_cellid=False)
    is_inlet = skin.cell_centers().points[:, 0] < -0.999
    patches = {"inlet": skin.remove_cells(~is_inlet), "wall": skin.remove_cells(is_inlet)}
    pv.MultiBlock({"internal": mesh, "boundary": pv.MultiBlock(patches)}).save(
        tmp_path / "case.vtm"
    )
    return tmp_path / "case.vtm"


def test_blocks(case):
    for read in (
        lambda **k: Result.from_file(case, **k),
        lambda **k: Result.from_pyvista(pv.read(case), **k),
    ):
        with pytest.raises(ValueError, match=r"volumes: internal.*boundary/inlet, boundary/wall"):
            read()
        with pytest.raises(ValueError, match=r"no block matches 'outlet'.*boundary/inlet"):
            read(block="outlet")
        for block, size in {"internal": 8, "boundary": 24, "inl*": 4, "boundary/wall": 20}.items():
            assert read(block=block).rows()["area"].sum() == pytest.approx(size)
    shape = Tessellation.from_file(case)
    assert (shape.parts, shape.info()["volume"]) == (["inlet", "wall"], pytest.approx(8))
    assert shape.sample_boundary(10, part="inlet")["area"].sum() == pytest.approx(4)


def test_an_index_has_field_data_of_its_own(tmp_path):
    blocks = pv.MultiBlock([files.flow(2)])
    blocks.field_data["time"] = [3.0]
    blocks.save(tmp_path / "a.vtm")
    for result in (Result.from_file(tmp_path / "a.vtm"), Result.from_pyvista(blocks)):
        assert {k: v.tolist() for k, v in result.field_data.items()} == {"speed": [1], "time": [3]}


def test_an_index_stays_in_its_folder(tmp_path):
    outside = files.write(files.flow(2), tmp_path / "secret.vtu")
    (tmp_path / "case").mkdir()
    (tmp_path / "case/link.vtu").symlink_to(outside)
    for name in ("../secret.vtu", outside, "link.vtu", "a/../../secret.vtu"):
        index = files.write_index(tmp_path / "case/a.pvtu", [name])
        for read in (Result.from_file, Tessellation.from_file):
            with pytest.raises(ValueError, match=r"a\.pvtu.*outside"):
                read(index)
    with pytest.raises(FileNotFoundError, match=r"gone\.vtu"):
        Result.from_file(files.write_index(index, ["gone.vtu"]))
    with pytest.raises(ValueError, match="PUnstructuredGrid"):
        Result.from_file(files.write_index(index, ["a.pvtu"]))


@pytest.mark.parametrize(
    "dataset",
    [
        pv.ImageData(dimensions=(3, 4, 5), spacing=(1, 2, 3)),
        pv.ImageData(dimensions=(3, 4, 1), spacing=(1, 2, 3)),
        pv.RectilinearGrid([0.0, 1, 3], [0.0, 2, 5], [0.0, 1]),
        pv.ImageData(dimensions=(3, 3, 3)).cast_to_structured_grid(),
        pv.Sphere(),
    ],
    ids=lambda dataset: type(dataset).__name__,
)
def test_any_dataset_comes_through_pyvista(dataset):
    result = Result.from_pyvista(files.with_every_type(dataset))
    assert_same_fields(result, dataset)
    rows, sizes = result.rows(), dataset.compute_cell_sizes()
    np.testing.assert_allclose(rows["area"][:, 0], sizes["Area"] + sizes["Volume"], 1e-5)
    np.testing.assert_allclose(points_of(rows), dataset.cell_centers().points, atol=1e-6)
    with pytest.raises(TypeError, match="dataset"):
        Result.from_pyvista("a.vtu")


@pytest.mark.parametrize(
    ("mesh", "name"),
    [(files.flow(3), "a.vtu"), (mixed_polydata(), "a.vtp"), (mixed_polydata(), "a.vtu")],
)
def test_save(tmp_path, mesh, name):
    mesh = files.with_every_type(mesh.copy())
    added = {"a<b": np.arange(3.0 * mesh.n_cells).reshape(-1, 3), "int8": np.arange(mesh.n_cells)}
    Result.from_pyvista(mesh).save(tmp_path / name, added, {"t": np.ones((mesh.n_points, 1))})
    del mesh.cell_data["int8"]
    mesh.cell_data.update(added)
    mesh.point_data["t"] = np.ones(mesh.n_points)
    saved = pv.read(tmp_path / name)
    assert_same_fields(Result.from_pyvista(mesh), saved)
    np.testing.assert_array_equal(saved.points, mesh.points)
    assert [(c.type, c.point_ids) for c in saved.cell] == [(c.type, c.point_ids) for c in mesh.cell]


def test_save_loses_nothing(tmp_path):
    path = files.write(files.flow(2), tmp_path / "a.vtu")
    before, result = path.read_bytes(), Result.from_file(path, ["p"])
    for target, data, cause in [
        (path, {}, "would lose"),
        (tmp_path / "b.vtu", {"q": np.ones(7)}, "7 tuples.*8 cells"),
        (tmp_path / "b.vtp", {}, "hexahedron"),
        (tmp_path / "b.csv", {}, r"\.vtu or \.vtp"),
    ]:
        with pytest.raises(ValueError, match=cause):
            result.save(target, data)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)


def test_info_lists_cells_and_fields(tmp_path, run):
    path = files.write(files.flow(2), tmp_path / "a.vtu")
    assert re.search(r"hexahedron: 8\n.*U: float32 \(8, 3\).*speed", run("info", path).stdout, re.S)
    info = json.loads(run("info --json", path).stdout)
    assert (info["cells"], info["volume"]) == ({"hexahedron": 8}, pytest.approx(8))
    assert info["point_data"]["p"] == {"dtype": "float64", "shape": [27, 1]}


def test_fields_are_chosen_and_renamed(tmp_path):
    mesh = files.flow(2)
    mesh.cell_data["area"] = np.arange(8.0)
    path = files.write(mesh, tmp_path / "a.vtu")
    with pytest.raises(ValueError, match=r"a\.vtu.*no field 'T'.*p, U, zone"):
        Result.from_file(path, ["T"])
    with pytest.raises(ValueError, match=r"a\.vtu.*'area'.*rename"):
        Result.from_file(path).rows()
    rows = Result.from_file(path, {"given": "area", "p": "U"}).rows()
    assert list(rows) == ["x", "y", "z", "area", "row", "p", "given"]
    assert (rows["given"].ravel().tolist(), rows["p"].shape) == (list(range(8)), (8, 3))


def test_values_that_would_not_survive_are_refused():
    mesh = files.graded_box(2)
    mesh.cell_data["great"] = np.full(8, 1e300)
    mesh.cell_data["id"] = np.full(8, 2**63, "uint64")
    mesh.cell_data["gap"] = [np.nan, np.inf] * 4
    for name, cause in {"great": "float64", "id": "int64"}.items():
        with pytest.raises(ValueError, match=f"'{name}'.*{cause}"):
            Result.from_pyvista(mesh, name).rows()
    np.testing.assert_array_equal(Result.from_pyvista(mesh, "gap").rows()["gap"][:, 0], mesh["gap"])
    with pytest.raises(ValueError, match="float32 cannot resolve"):
        Result.from_pyvista(mesh.translate((1e8, 0, 0)), []).rows()


@pytest.mark.parametrize(("extension", "form"), [FORMS[i] for i in (0, 1, 2, 5, 6, -3, -2)])
def test_a_cut_never_gives_other_values(tmp_path, extension, form):
    path = files.write(files.flow(2), tmp_path / f"cut{extension}", form)
    content, whole = path.read_bytes(), Result.from_file(path).rows("points")
    messages = []
    for size in range(0, len(content), 7):
        path.write_bytes(content[:size])
        try:
            rows = Result.from_file(path, ["p", "U"]).rows("points")
        except ValueError as error:
            messages.append(str(error))
            continue
        for name, column in rows.items():
            np.testing.assert_array_equal(column, whole[name])
    assert len(messages) > 0.7 * len(content) / 7
    assert all("cut." in message for message in messages)


@pytest.mark.parametrize(
    ("cells", "types", "cause"),
    [
        ("4 0 1 2 4", 10, "cell 0 has index 4, which is out of range"),
        ("4 0 1 2 -1", 10, "index -1"),
        ("4 0 1 2 3", 12, "hexahedron with 4 nodes"),
        ("4 0 1 2 3", 200, "cell type 200"),
        ("4 0 1 2 3", 41, "convex point set"),
        ("5 1 3 0 1 9", 42, "index 9"),
        ("5 2 3 0 1 2", 42, "face stream"),
        ("4 0 1 2 3.5", 10, "line 8.*'3.5'"),
    ],
)
def test_bad_cells(tmp_path, cells, types, cause):
    (tmp_path / "a.vtk").write_text(
        textwrap.dedent(f"""\
        # vtk DataFile Version 3.0
        bad
        ASCII
        DATASET UNSTRUCTURED_GRID
        POINTS 4 float
        0 0 0 1 0 0 0 1 0 0 0 1
        CELLS 1 {len(cells.split())}
        {cells}
        CELL_TYPES 1
        {types}
        """)
    )
    for read in (lambda path: Result.from_file(path).rows(), Tessellation.from_file):
        with pytest.raises(ValueError, match=rf"a\.vtk.*{cause}"):
            read(tmp_path / "a.vtk")


def test_real_files_agree_with_vtk(corpus):
    paths = list((corpus / "results").rglob("*.vt[kpu]"))
    assert len(paths) > 70
    for path in paths:
        result, mesh = Result.from_file(path), pv.read(path)
        assert_same_fields(result, mesh)
        np.testing.assert_array_equal(
            points_of(result.rows("points", dtype="float64")), mesh.points
        )
        sizes = mesh.compute_cell_sizes()
        theirs, ours = abs(sizes["Volume"]) + sizes["Area"], result.rows()["area"][:, 0]
        # VTK mismeasures concave polygons and polyhedra.
        is_fixed = ~np.isin(mesh.cast_to_unstructured_grid().celltypes, [7, 16, 42])
        np.testing.assert_allclose(ours[is_fixed], theirs[is_fixed], 1e-5, err_msg=str(path))

    case = corpus / "results/motorbike/case_120.vtm"
    walls = Result.from_file(case, block="boundary").rows(dtype="float64")
    flux = sum(walls[axis] * walls[f"normal_{axis}"] * walls["area"] for axis in "xyz").sum()
    assert Result.from_file(case, block="internal").rows(dtype="float64")[
        "area"
    ].sum() == pytest.approx(flux / 3, 1e-5)

"""Cells' centroids, sizes, normals, edges and surfaces, against closed forms and VTK."""

import numpy as np
import pytest
import pyvista as pv
import shapely
from scipy.spatial import ConvexHull, Delaunay

import vtk_files as files
from headrace.geometry import Sphere, Tessellation
from headrace.geometry.primitives_2d import Circle
from headrace.results import Result

SOLIDS = [(t, None) for t in (10, 11, 12, 13, 14, 15, 16, 24, 25, 26, 27, 29, 31, 32, 33, 37)]
SOLIDS += [(71, 4), (71, 10), (72, 8), (73, 6), (73, 18)]
SURFACES = [(t, None) for t in (5, 8, 9, 22, 23, 28, 30, 34)] + [(69, 6), (69, 7), (70, 4), (70, 9)]
L_OUTLINE = [(2, 0), (2, 0.25), (0.25, 0.25), (0.25, 3), (0, 3), (0, 0)]


def rows_of(mesh, at="cells"):
    return Result.from_pyvista(mesh).rows(at, dtype="float64")


def vectors(rows, prefix=""):
    return np.hstack([rows[prefix + axis] for axis in "xyz"])


def convex_centroid(points):
    corners = points[Delaunay(points[ConvexHull(points).vertices]).simplices]
    return np.average(corners.mean(axis=1), 0, abs(np.linalg.det(corners[:, 1:] - corners[:, :1])))


def edge_set(pairs):
    return {tuple(pair) for pair in np.sort(pairs).tolist()}


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(("cell_type", "count"), SOLIDS)
def test_solids(tmp_path, cell_type, count, mirror):
    mesh = files.reference_cell(cell_type, count)
    mesh.points = mesh.points @ np.array([[2, 0.3, 0], [0.1, mirror, 0.4], [0.5, 0, 3]]) + 100
    hull, rows = ConvexHull(mesh.points), rows_of(mesh)
    assert rows["area"].item() == pytest.approx(hull.volume, 1e-6)
    np.testing.assert_allclose(vectors(rows)[0], convex_centroid(mesh.points), atol=1e-6)
    np.testing.assert_allclose(rows_of(mesh, "points")["area"], hull.volume / mesh.n_points, 1e-6)

    shape = Tessellation.from_file(files.write(mesh, tmp_path / "a.vtu"), repair=False)
    assert (shape.info()["closed"], shape.info()["area"]) == (True, pytest.approx(hull.area, 1e-6))
    assert shape.signed_distance(vectors(rows))[0] > 0
    if count is None:
        expected = set()
        for edge in mesh.get_cell(0).edges:
            first, last, *middle = edge.point_ids
            expected |= edge_set(list(zip([first, *middle], [*middle, last], strict=True)))
        assert edge_set(Result.from_pyvista(mesh).edges().T) == expected


@pytest.mark.parametrize(("cell_type", "count"), SURFACES)
def test_surfaces(cell_type, count):
    mesh = files.reference_cell(cell_type, count)
    flat = shapely.MultiPoint(mesh.points[:, :2]).convex_hull
    mesh.points = mesh.points[:, [2, 0, 1]] * [1, 2, 3]
    rows = rows_of(mesh)
    assert rows["area"].item() == pytest.approx(6 * flat.area)
    np.testing.assert_allclose(vectors(rows)[0], [0, 2 * flat.centroid.x, 3 * flat.centroid.y])
    np.testing.assert_allclose(vectors(rows, "normal_")[0], [1, 0, 0])


@pytest.mark.parametrize("outline", [L_OUTLINE, [(0, 0), (3, 1), (0, 2), (2, 1)]])
def test_concave_polygons_from_any_corner_and_either_way(outline):
    flat, count = shapely.Polygon(outline), len(outline)
    for start in range(count):
        for way in (1, -1):
            points = np.c_[np.roll(outline, start, 0)[::way], np.zeros(count)]
            rows = rows_of(pv.PolyData(points, faces=[count, *range(count)]))
            assert rows["area"].item() == pytest.approx(flat.area)
            np.testing.assert_allclose(vectors(rows)[0, :2], flat.centroid.coords[0])
            np.testing.assert_allclose(vectors(rows, "normal_")[0], [0, 0, way])


def test_a_concave_polyhedron_however_its_faces_are_wound():
    flat, random = shapely.Polygon(L_OUTLINE), np.random.default_rng(0)
    points = [(x, y, z) for z in (0, 2) for x, y in L_OUTLINE]
    faces = [range(5, -1, -1), range(6, 12)] + [
        (i, (i + 1) % 6, (i + 1) % 6 + 6, i + 6) for i in range(6)
    ]
    for ways in [[1] * 8, [-1] * 8, *random.choice([1, -1], (20, 8))]:
        rows = rows_of(
            files.polyhedron(points, [list(f)[::w] for f, w in zip(faces, ways, strict=True)])
        )
        assert rows["area"].item() == pytest.approx(2 * flat.area)
        np.testing.assert_allclose(vectors(rows)[0], [*flat.centroid.coords[0], 1])


def test_warped_cells_fill_their_domain():
    rows = rows_of(files.graded_box(7, jitter=0.45))
    assert rows["area"].sum() == pytest.approx(8, 1e-13)
    np.testing.assert_allclose((rows["area"] * vectors(rows)).sum(axis=0), 0, atol=1e-14)


def test_collapsed_cells():
    cube = files.reference_cell(12).points
    wedge = pv.UnstructuredGrid([8, 0, 1, 3, 3, 4, 5, 7, 7], [12], cube)
    np.testing.assert_allclose(vectors(rows_of(wedge))[0], [1 / 3, 1 / 3, 1 / 2])
    np.testing.assert_allclose(
        rows_of(wedge, "points")["area"][:, 0], np.array([1, 1, 0, 1] * 2) / 12
    )
    flat = pv.UnstructuredGrid(
        [8, *range(8)], [12], cube @ np.array([[1, 2, 3], [3, 1, 2], [4, 3, 5]]) / 7
    )
    assert rows_of(flat)["area"].item() < 1e-15
    assert (abs(vectors(rows_of(flat)) - flat.center) < 1).all()


def test_lines_strips_and_clouds():
    points = np.array([(0, 0, 0), (3, 0, 0), (3, 1, 0), (0, 1, 0.0)])
    for cell_type, nodes in [(4, [0, 1, 2]), (21, [0, 2, 1])]:
        rows = rows_of(pv.UnstructuredGrid([3, *nodes], [cell_type], points))
        assert [rows[name].item() for name in ("area", "x", "y")] == [4, 15 / 8, 1 / 8]
        assert "normal_x" not in rows
    strip = rows_of(pv.PolyData(points, strips=[4, 0, 1, 3, 2]))
    assert [strip[name].item() for name in ("area", "x", "normal_z")] == [3, 1.5, 1]
    assert rows_of(pv.PolyData(points), "points")["area"].tolist() == [[1]] * 4


def test_points_of_a_surface():
    ball = pv.Sphere(radius=1, theta_resolution=60, phi_resolution=60)
    rows = rows_of(ball, "points")
    assert rows["area"].sum() == pytest.approx(ball.area)
    np.testing.assert_allclose(vectors(rows, "normal_"), ball.points, atol=0.03)


def test_a_mixed_file_gives_its_highest_dimension(tmp_path):
    points = np.r_[files.reference_cell(12).points, [(2, 0, 0)]]
    mesh = pv.UnstructuredGrid([4, 0, 1, 2, 3, 8, *range(8), 3, 1, 8, 5], [9, 12, 5], points)
    mesh.cell_data["tag"] = [7, 8, 9]
    assert [rows_of(mesh)[name].tolist() for name in ("row", "tag")] == [[[1]], [[8]]]
    assert rows_of(mesh, "points")["row"].ravel().tolist() == list(range(8))
    # The quad labels a face of the cube, and the triangle is a fin.
    shape = Tessellation.from_file(files.write(mesh, tmp_path / "a.vtu"))
    assert shape.info()["area"] == pytest.approx(6.5)
    assert shape.closest_point([(0.5, 0.5, -1), (1.5, -1, 0.1)])["face"].tolist() == [1, 2]


def test_edges_are_sorted_and_go_both_ways():
    mesh = files.graded_box(3)
    edges = Result.from_pyvista(mesh).edges()
    assert (edges.dtype, edges.shape) == (np.int64, (2, 2 * 3 * 3 * 16))
    np.testing.assert_array_equal(edges, np.unique(edges[::-1], axis=1))
    assert (np.count_nonzero(mesh.points[edges[0]] - mesh.points[edges[1]], axis=1) == 1).all()


def test_distance(tmp_path):
    path = files.write_runs(tmp_path, 1)[0]
    result = Result.from_file(path)
    rows = result.rows(distance_to=Sphere((0, 0, 0), 0.5), dtype="float64")
    radii = np.linalg.norm(vectors(rows), axis=1, keepdims=True)
    np.testing.assert_allclose(rows["sdf"], 0.5 - radii)
    np.testing.assert_allclose(vectors(rows, "sdf__"), -vectors(rows) / radii)
    flat = result.rows(distance_to=Circle((0, 0), 0.5))
    assert "sdf__z" not in flat
    np.testing.assert_allclose(flat["sdf"], 0.5 - np.hypot(flat["x"], flat["y"]), atol=1e-6)

    beyond = abs(vectors(rows)) - 0.25
    exact = -np.linalg.norm(np.maximum(beyond, 0), axis=1) - np.minimum(beyond.max(axis=1), 0)
    for name in ("wall.vtp", "w*.vtp", path.with_name("wall.vtp")):
        np.testing.assert_allclose(result.rows(distance_to=name)["sdf"][:, 0], exact, atol=1e-6)
    with pytest.raises(ValueError, match="matches 2 files"):
        result.rows(distance_to="*.vt?")
    with pytest.raises(FileNotFoundError, match="run_1/body"):
        result.rows(distance_to="body.stl")

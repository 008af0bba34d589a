"""Searches between point sets against brute force, and graphs of a result's own edges."""

import pickle

import numpy as np
import pytest

import headrace
import vtk_files as files
from headrace import config, graphs
from headrace.results import Result, ResultSource, prepare


def clouds(dims, count, seed):
    random = np.random.default_rng(seed)
    spread = random.normal(size=(count, dims))
    padded = spread.copy()
    padded[::2] = 0
    outlier = spread.copy()
    outlier[-1] = 1e30
    lattice = random.integers(0, 6, (count, dims)).astype(float)
    return [spread, spread.astype("float32"), lattice, padded, outlier, 1e9 + spread]


def squares(points, query):
    total = 0.0
    for gap in (points.astype(float) - query).T:
        total = total + gap * gap
    return total


@pytest.mark.parametrize("dims", [1, 2, 3, 7])
@pytest.mark.parametrize("count", [1, 16, 17, 257, 5000])
def test_nearest_and_within_equal_brute_force(dims, count):
    for points, queries in zip(clouds(dims, count, 0), clouds(dims, 40, 1), strict=True):
        all_squares = np.array([squares(points, query) for query in queries])
        order = all_squares.argsort(axis=1, kind="stable")
        ranked = np.take_along_axis(all_squares, order, 1)
        for k in {1, min(8, count), min(700, count)}:
            indices, distances = graphs.nearest(points, queries, k)
            np.testing.assert_array_equal(indices, order[:, :k], strict=True)
            due = np.sqrt(ranked[:, :k]).astype(points.dtype)
            np.testing.assert_array_equal(distances, due, strict=True)
        for radius, most in [(0, None), (1, None), (2, 5), (np.inf, None)]:
            due = [own[row <= radius**2][:most] for own, row in zip(order, ranked, strict=True)]
            offsets, indices = graphs.within(points, queries, radius, most)
            assert offsets.tolist() == [0, *np.cumsum([len(own) for own in due])]
            np.testing.assert_array_equal(indices, np.concatenate(due), strict=True)


@pytest.mark.parametrize("dims", [1, 3, 5])
@pytest.mark.parametrize(("count", "n"), [(1, 1), (300, 300), (5000, 200)])
def test_farthest_points_equal_brute_force(dims, count, n):
    for points in clouds(dims, count, 2):
        chosen, gaps = [count // 3], np.full(count, np.inf)
        while len(chosen) < n:
            gaps = np.minimum(gaps, squares(points, points[chosen[-1]]))
            gaps[chosen[-1]] = -1
            chosen.append(gaps.argmax())
        assert graphs.farthest_points(points, n, count // 3).tolist() == chosen


def test_every_instruction_set_and_thread_count_gives_the_same_bits(run_python):
    script = """
        import zlib, numpy as np
        from headrace import graphs
        points, queries = np.random.default_rng(0).normal(size=(2, 70_000, 3)).round(1) / 3
        found = *graphs.nearest(points, queries, 9), *graphs.within(points, queries, 0.04)
        print([zlib.crc32(a) for a in (*found, graphs.farthest_points(points, 500))])
    """
    plain = run_python(script, HEADRACE_SIMD="baseline", HEADRACE_NUM_THREADS="1")
    assert run_python(script, HEADRACE_NUM_THREADS="3") == plain


def test_empty_sets():
    some, none = np.ones((4, 3)), np.empty((0, 3))
    assert [a.shape for a in graphs.nearest(some, none, 2)] == [(0, 2), (0, 2)]
    assert [a.tolist() for a in graphs.within(none, some, 1)] == [[0] * 5, []]
    assert [a.tolist() for a in graphs.within(some, none, 1)] == [[0], []]


ONES, NAN = np.ones((4, 3)), np.array([[0, 0, 0], [0, np.nan, 0]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: graphs.nearest(ONES, ONES, 5), "k is 5, and there are only 4"),
        (lambda: graphs.nearest(ONES, ONES, 0), "k is 0"),
        (lambda: graphs.nearest(NAN, ONES, 1), "points: point 1 has the coordinate nan"),
        (lambda: graphs.within(ONES, NAN, 1), "queries: point 1 has the coordinate nan"),
        (lambda: graphs.nearest(ONES, ONES[:, :2], 1), "3 coordinates and queries have 2"),
        (lambda: graphs.within(ONES, ONES[0], 1), "queries must have the shape"),
        (lambda: graphs.within(ONES, ONES, np.nan), "radius is nan"),
        (lambda: graphs.farthest_points(ONES, 5), "n is 5"),
        (lambda: graphs.farthest_points(ONES, 2, 4), "start is 4"),
        (lambda: graphs.farthest_points(NAN, 1), "finite"),
    ],
)
def test_bad_searches_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def segments(graph):
    return sorted(map(tuple, np.hstack(graph["pos"][graph["edge_index"]]).tolist()))


def test_mesh_graphs_have_each_results_own_edges(tmp_path):
    paths = files.write_runs(tmp_path, 2, cells=3)
    source = graphs.MeshGraphs(tmp_path / "*/volume.vtu", features=["U", "area"], targets="p")
    for graph, path, cells in zip(pickle.loads(pickle.dumps(source)), paths, (3, 4), strict=True):
        result = Result.from_file(path)
        rows, (senders, receivers) = result.rows("points"), graph["edge_index"]
        assert len(senders) == 6 * cells * (cells + 1) ** 2
        np.testing.assert_array_equal(graph["edge_index"], result.edges())
        np.testing.assert_array_equal(graph["x"], np.hstack([rows["U"], rows["area"]]))
        np.testing.assert_array_equal(graph["y"], rows["p"])
        offsets = graph["pos"][senders] - graph["pos"][receivers]
        np.testing.assert_array_equal(graph["edge_attr"][:, :3], offsets)
    assert next(iter(headrace.Loader(source, 2)))["ptr"].tolist() == [0, 64, 189]
    assert graphs.MeshGraphs(paths)[0]["x"].shape == (64, 5)  # area, p and U, but not row.


def test_mesh_graphs_of_some_rows_and_through_transforms(tmp_path):
    mesh = files.flow(4).extract_cells(range(64))
    used = files.write(mesh, tmp_path / "used.vtu")
    mesh.points = np.vstack([mesh.points, [[9, 9, 9]]])
    for name in list(mesh.point_data):
        mesh.point_data.remove(name)
    whole = graphs.MeshGraphs(used)[0]
    assert segments(graphs.MeshGraphs(files.write(mesh, tmp_path / "a.vtu"))[0]) == segments(whole)

    half = ResultSource(used, None, at="points", bounds={"x": (-0.01, 1)})
    assert segments(graphs.MeshGraphs(half)[0]) == [
        ends for ends in segments(whole) if min(ends[0], ends[3]) > -0.01
    ]
    moved = ResultSource(used, None, at="points").augment(rotate=True, scale=(2, 2))
    lengths = graphs.MeshGraphs(moved)[0]["edge_attr"][:, 3]
    np.testing.assert_allclose(lengths, 2 * whole["edge_attr"][:, 3], rtol=1e-5)
    split = {"results": str(used), "at": "points", "as_graphs": {"targets": "p"}}
    assert segments(config.make_source(split)[0]) == segments(whole)
    split["as_graphs"] = {"k": 2}
    assert config.make_source(split)[0]["edge_index"].shape == (2, 250)


def test_mesh_graphs_need_a_meshs_points(tmp_path, box):
    (path,) = files.write_runs(tmp_path / "runs", 1)
    prepare(path, tmp_path / "store", "points")
    for given in (
        tmp_path / "store",
        ResultSource(path, None),
        ResultSource(path, 10, at="points"),
        headrace.GeometrySource(box),
    ):
        with pytest.raises(ValueError, match="own edges need results' files"):
            graphs.MeshGraphs(given)
    with pytest.raises(ValueError, match=r"no field 'q'.* p, U"):
        graphs.MeshGraphs(path, "q")[0]

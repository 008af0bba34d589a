"""Synthetic and stored graphs, graphs of points, and `headrace graphs generate`."""

import gzip
import itertools
import json
import pickle
from collections import Counter

import numpy as np
import pytest

from graph_data import assert_same, from_list, random_graphs
from headrace import GeometrySource, Loader, concatenate
from headrace import graphs as hg
from headrace.geometry import Circle

ATOMS, BONDS = [119, 5, 12, 12, 10, 6, 6, 2, 2], [5, 6, 2]


def assert_uniform(values, categories):
    seen = np.bincount(values, minlength=categories)
    assert len(seen) == categories
    due = len(values) / categories
    assert ((seen - due) ** 2 / due).sum() < categories + 6 * np.sqrt(2 * categories)


@pytest.mark.parametrize(
    ("nodes", "edges"), [(1, 0), (2, 2), (3, 6), (24, 50), (24, 46), (24, 552), (300, 5000)]
)
def test_a_synthetic_graph_is_a_chain_and_distinct_pairs_in_both_directions(nodes, edges):
    for graph in hg.SyntheticGraphs(5, nodes, edges):
        pairs = set(map(tuple, graph["edge_index"].T))
        assert graph["x"].shape == (nodes, 9)
        assert graph["x"].dtype == graph["edge_attr"].dtype == np.int32
        assert graph["edge_index"].shape == (2, edges) == (2, len(pairs))
        assert pairs >= {(i, i + 1) for i in range(nodes - 1)}
        assert all(a != b and 0 <= a < nodes for a, b in pairs)
        assert np.array_equal(graph["edge_index"][:, ::2], graph["edge_index"][::-1, 1::2])
        assert np.array_equal(graph["edge_attr"][::2], graph["edge_attr"][1::2])


def test_features_labels_and_extra_pairs_are_uniform():
    arrays = hg.to_arrays(hg.SyntheticGraphs(6000, 6, 14, n_node_feats=20, n_edge_feats=2))
    assert (arrays["x"].shape[1], arrays["edge_attr"].shape[1]) == (20, 2)
    for column, categories in zip(arrays["x"].T, itertools.cycle(ATOMS)):
        assert_uniform(column, categories)
    for column, categories in zip(arrays["edge_attr"][::2].T, BONDS, strict=False):
        assert_uniform(column, categories)
    assert_uniform(arrays["x"][:, 7] * 119 + arrays["x"][:, 9], 2 * 119)
    assert_uniform(arrays["y"][:, 0], 2)
    extra = np.sort(
        (6 * arrays["edge_index"][0] + arrays["edge_index"][1]).reshape(-1, 14)[:, 10::2]
    )
    assert_uniform(np.unique(extra @ [36, 1], return_inverse=True)[1], 45)  # 2 of the 10 pairs


def test_a_graph_depends_only_on_the_seed_and_its_index():
    few, many = hg.SyntheticGraphs(10), hg.SyntheticGraphs(10**15)
    assert_same(few[7], many.fetch(7, seed=5, epoch=3))
    assert_same(few[7], pickle.loads(pickle.dumps(few))[7])
    assert not np.array_equal(few[7]["x"], hg.SyntheticGraphs(10, seed=24)[7]["x"])
    assert not np.array_equal(few[7]["x"], few[6]["x"])


def test_sizes_follow_a_histogram():
    graphs = hg.SyntheticGraphs(8000, sizes={(5, 8): 1, (9, 20): 3, (30, 60): 0})
    seen = Counter(zip(*hg.counts(graphs), strict=True))
    assert set(seen) == {(5, 8), (9, 20)}
    assert seen[5, 8] == pytest.approx(2000, abs=200)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        *(({"edges_per_graph": n}, "even and from 46 to 552") for n in (51, 44, 554, -2)),
        ({"nodes_per_graph": 0}, "nodes_per_graph must be from 1"),
        ({"num_graphs": -1}, "cannot be negative"),
        ({"sizes": {}}, "positive weight"),
        ({"sizes": {(3, 4): -1}}, "weight -1"),
        ({"sizes": {(3, 4): 1}, "nodes_per_graph": 3}, "not both"),
        ({"node_categories": [3, 0]}, "node_categories holds 0"),
    ],
)
def test_impossible_synthetic_graphs_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        hg.SyntheticGraphs(**options)


def joined(graphs):
    nodes = [len(graph["x"]) for graph in graphs]
    ptr = np.cumsum([0, *nodes])
    edges = [graph["edge_index"] + first for graph, first in zip(graphs, ptr, strict=False)]
    rows = {name: np.concatenate([g[name] for g in graphs]) for name in ("x", "edge_attr", "y")}
    batch = np.repeat(np.arange(len(graphs)), nodes)
    return rows | {"edge_index": np.hstack(edges), "batch": batch, "ptr": ptr}


@pytest.mark.parametrize(
    ("dtype", "top", "most_nodes"),
    [("int64", 256, 20), ("int32", 256, 20), ("int64", 999, 400), ("float32", 9, 20), (bool, 2, 3)],
)
def test_every_route_gives_the_same_batches(dtype, top, most_nodes):
    graphs = random_graphs(50, dtype, top, most_nodes)
    dataset = from_list(graphs)
    halves = concatenate([dataset.take(20), dataset.select(range(20, 50))])
    for source in (dataset, dataset.map(dict), halves, pickle.loads(pickle.dumps(dataset))):
        batches = list(Loader(source, 16, shuffle=True))
        assert [len(batch["index"]) for batch in batches] == [16, 16, 16, 2]
        for batch in batches:
            assert batch.pop("mask").all()
            assert_same(batch, joined([graphs[i] for i in batch.pop("index")]))


def test_batches_equal_pytorch_geometrics(monkeypatch):
    torch = pytest.importorskip("torch")
    # PyG 2.8 calls it on import, for two classes of its pooling layers. PyTorch 2.16 has none.
    monkeypatch.setattr(torch.jit, "script", lambda scripted: scripted, raising=False)
    data = pytest.importorskip("torch_geometric.data")

    def enrich(graph):
        return graph | {"reverse_index": graph["edge_index"][::-1], "pos": 2.0 * graph["x"]}

    graphs = random_graphs(40)
    for change, source in [(dict, from_list(graphs)), (enrich, from_list(graphs).map(enrich))]:
        theirs = [{k: torch.tensor(v.copy()) for k, v in change(g).items()} for g in graphs]
        for batch in Loader(source, 16, shuffle=True):
            due = data.Batch.from_data_list([data.Data(**theirs[i]) for i in batch.pop("index")])
            del batch["mask"]
            assert_same(batch, {name: tensor.numpy() for name, tensor in due})


def test_graphs_need_no_features_or_labels():
    dataset = hg.GraphDataset.from_arrays([2, 3], [1, 0], [[0], [1]])
    (batch,) = Loader(dataset, 2)
    assert list(batch) == ["x", "edge_index", "batch", "ptr", "index", "mask"]
    assert batch["x"].shape == (5, 0)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"edge_index": [[0, 1], [1, 3]]}, "column 1: node 3 is out of range, as graph 1 has 3"),
        ({"edge_counts": [1, 2]}, r"must be \(2, 3\)"),
        ({"edge_counts": [2]}, "both must be"),
        ({"node_counts": [2, -3]}, "graph 1 has -3 nodes"),
        ({"x": np.zeros((4, 2))}, "needs 5 rows, one for each node"),
        ({"y": 1}, "needs 2 rows"),
    ],
)
def test_arrays_that_disagree_are_refused(change, message):
    sound = {"node_counts": [2, 3], "edge_counts": [1, 1], "edge_index": [[0, 1], [1, 2]]}
    with pytest.raises(ValueError, match=message):
        hg.GraphDataset.from_arrays(**sound | change)


def test_a_map_cannot_leave_edges_to_missing_nodes():
    source = hg.SyntheticGraphs(4).map(lambda graph: graph | {"x": graph["x"][:5]})
    with pytest.raises(ValueError, match=r"^item 0: .* names node 5, in a graph of 5 nodes"):
        next(iter(Loader(source, 2)))


def test_a_graph_unlike_the_others_is_named_and_the_epoch_goes_on():
    sound = hg.SyntheticGraphs(3)
    epoch = iter(Loader(concatenate([sound, hg.SyntheticGraphs(1, n_node_feats=2), sound]), 4))
    with pytest.raises(ValueError, match=r"^item 3: 'x' is int32 of shape \(24, 9\) in one"):
        next(epoch)
    assert next(epoch)["index"].tolist() == [4, 5, 6]


@pytest.mark.parametrize("read", [hg.counts, hg.to_arrays, lambda g: hg.PackedGraphs(g, 99, 99, 9)])
def test_reading_every_graph_names_one_that_fails(read):
    sound = hg.SyntheticGraphs(3)
    with pytest.raises(ZeroDivisionError, match=r"^item 3: division"):
        read(concatenate([sound, sound.map(lambda _: 1 / 0)]))


FILES = {
    "raw/num-node-list": "2\n1\n3\n",
    "raw/num-edge-list": "1\n0\n2\n",
    "raw/edge": "0,1\r\n2,0\r\n1,2",
    "raw/node-feat": "1,2\n3,4\n5,6\n7,8\n9,-10\n11,300\n\n",
    "raw/edge-feat": "1\n\n0.5\n-2e1\n",
    "raw/graph-label": "\n1,\n \n,nan\n0,1.0\n",
    "split/scaffold/train": "2\n0\n",
    "split/scaffold/valid": "1\n",
    "split/scaffold/test": "",
}


def write_ogb(folder, files, gzipped=False):
    for name, text in files.items():
        path = folder / (name + (".csv.gz" if gzipped else ".csv"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(text.encode()) if gzipped else text.encode())
    return folder


@pytest.mark.parametrize("gzipped", [False, True])
def test_ogbs_layout_is_read(tmp_path, gzipped):
    dataset = hg.GraphDataset.from_ogb(write_ogb(tmp_path, FILES, gzipped))
    due = {
        "x": np.array([[7, 8], [9, -10], [11, 300]]),
        "edge_index": np.array([[2, 0, 1, 2], [0, 2, 2, 1]]),
        "edge_attr": np.float32([[0.5], [0.5], [-20], [-20]]),
        "y": np.float32([[0, 1]]),
    }
    assert_same(dataset[2], due)
    assert_same(pickle.loads(pickle.dumps(dataset))[2], due)
    assert np.isnan(hg.to_arrays(dataset)["y"]).tolist() == [[0, 1], [1, 1], [0, 0]]
    split = {name: part.tolist() for name, part in dataset.get_idx_split().items()}
    assert split == {"train": [2, 0], "valid": [1], "test": []}
    directed = hg.GraphDataset.from_ogb(tmp_path, add_reverse_edges=False)
    assert directed[2]["edge_index"].tolist() == [[2, 1], [0, 2]]
    hg.save(dataset, tmp_path / "copy")
    assert_same(hg.to_arrays(hg.GraphDataset.from_ogb(tmp_path / "copy")), hg.to_arrays(dataset))
    with pytest.raises(ValueError, match="graph 0 is not so"):
        hg.save(directed, tmp_path / "copy")


@pytest.mark.parametrize("name", ["split/scaffold/train", "raw/node-feat"])
def test_saving_mixes_no_graphs_with_another_datasets_files(tmp_path, name):
    write_ogb(tmp_path, {name: "0\n"})
    with pytest.raises(ValueError, match="belongs to other graphs"):
        hg.save(hg.SyntheticGraphs(2), tmp_path)
    assert [path.name for path in tmp_path.rglob("*.*")] == [name.split("/")[-1] + ".csv"]


def test_saving_again_leaves_no_table_of_the_earlier_graphs(tmp_path):
    hg.save(hg.SyntheticGraphs(2), tmp_path)
    hg.save(hg.SyntheticGraphs(3, n_edge_feats=0), tmp_path)
    assert list(hg.GraphDataset.from_ogb(tmp_path)[2]) == ["x", "edge_index", "y"]


@pytest.mark.parametrize("text", ["\n1\n\n", '""\n1\n""\n', "nan\n1\nNaN\n\n", "NA\n+1\n#N/A\n \n"])
def test_a_lone_task_may_have_missing_labels(tmp_path, text):
    dataset = hg.GraphDataset.from_ogb(write_ogb(tmp_path, FILES | {"raw/graph-label": text}))
    np.testing.assert_array_equal(hg.to_arrays(dataset)["y"], [[np.nan], [1], [np.nan]])


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("raw/num-edge-list", "1\n2\n", "row 3: the file has 2 rows.*num-node-list.* 3 graphs"),
        ("raw/num-node-list", "2\n-1\n3\n", "row 2: the count is -1"),
        ("raw/edge", "0,1\n2,0\n", "row 3: the file has 2 rows.*num-edge-list.* 3 edges"),
        ("raw/edge", "0,1\n2,0\n1,3\n", "row 3: node 3 is out of range, as graph 2 has 3"),
        ("raw/edge", "0,1\n2,0.5\n1,2\n", 'row 2: "0.5" is not an integer'),
        ("raw/edge", "0\n2\n1\n", "row 1: its count of values is 1; each row needs 2"),
        ("raw/edge", "from,to\n0,1\n", "row 1: .* no header"),
        ("raw/node-feat", "1\n" * 7, "row 7: the file has 7 rows.* 6 nodes"),
        ("raw/node-feat", "1,2\n3\n", "row 2: its count of values is 1, and that of row 1 is 2"),
        ("raw/edge", "0;1\n2;0\n1;2\n", "row 1: .* put commas between values"),
        ("raw/edge-feat", "1\n1e39\n2\n", r"row 2: 1e\+39 is too large for float32"),
        ("raw/edge-feat", "1,1\n,1\n2,1\n", 'row 2: "" is not a number; only a label may'),
        ("raw/graph-label", "1\n", "row 2: the file has 1 rows"),
        ("raw/graph-label", '"0,5"\n"1,5"\n"2,5"\n', "row 1: a quoted value holds a comma"),
        ("split/scaffold/valid", "1\n3\n", "row 2: graph 3 is out of range"),
    ],
)
def test_a_bad_file_is_named_with_its_row(tmp_path, name, text, message):
    with pytest.raises(ValueError, match=f"{name}.csv', {message}"):
        hg.GraphDataset.from_ogb(write_ogb(tmp_path, FILES | {name: text}))


@pytest.mark.parametrize("ending", [",", ", ", ",,"])
def test_commas_that_end_every_row_start_no_column(tmp_path, ending):
    ragged = {k: "".join(row + ending + "\n" for row in text.split()) for k, text in FILES.items()}
    labels = {"raw/graph-label": FILES["raw/graph-label"]}
    clean, saved = (
        hg.to_arrays(hg.GraphDataset.from_ogb(write_ogb(tmp_path / name, each)))
        for name, each in (("clean", FILES), ("saved", ragged | labels))
    )
    assert_same(saved, clean)
    with pytest.raises(ValueError, match=r"graph-label\.csv': every row ends in a comma"):
        hg.GraphDataset.from_ogb(write_ogb(tmp_path, ragged))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_tables_are_read_in_any_unicode_encoding(tmp_path, encoding):
    clean = hg.GraphDataset.from_ogb(write_ogb(tmp_path, FILES))
    for name, text in FILES.items():
        (tmp_path / f"{name}.csv").write_bytes(text.encode(encoding))
    assert_same(hg.GraphDataset.from_ogb(tmp_path)[2], clean[2])


def test_files_that_would_give_other_graphs_than_they_seem_to_are_refused(tmp_path):
    write_ogb(tmp_path, FILES, gzipped=True)
    assert len(hg.GraphDataset.from_ogb(write_ogb(tmp_path, FILES))) == 3
    with pytest.raises(ValueError, match=r"graph-label\.csv\.gz' differ"):
        hg.GraphDataset.from_ogb(write_ogb(tmp_path, {"raw/graph-label": "1\n2\n3\n"}))

    both_ways = {"raw/num-node-list": "2", "raw/num-edge-list": "2", "raw/edge": "0,1\n1,0"}
    folder = write_ogb(tmp_path / "both", both_ways)
    with pytest.raises(ValueError, match="add_reverse_edges=False"):
        hg.GraphDataset.from_ogb(folder)
    assert hg.GraphDataset.from_ogb(folder, add_reverse_edges=False)[0]["edge_index"].size == 4


def test_missing_and_damaged_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="num-node-list"):
        hg.GraphDataset.from_ogb(tmp_path)
    edges = write_ogb(tmp_path, FILES, gzipped=True) / "raw/edge.csv.gz"
    with pytest.raises(ValueError, match="name the folder that holds raw/"):
        hg.GraphDataset.from_ogb(tmp_path / "raw")
    edges.write_bytes(edges.read_bytes()[:-6])
    with pytest.raises(ValueError, match=r"edge\.csv\.gz.*cut short"):
        hg.GraphDataset.from_ogb(tmp_path)


def test_molhiv_has_its_published_sums(corpus):
    stats = json.loads((corpus / "molhiv/stats.json").read_text())
    arrays = hg.to_arrays(hg.GraphDataset.from_ogb(corpus / "molhiv"))
    assert arrays["y"].shape == (stats["graphs"], 1)
    assert arrays["y"].sum() == stats["positives"]
    assert arrays["x"].sum(0).tolist() == stats["node_feat_column_sums"]
    assert (arrays["edge_attr"].sum(0) // 2).tolist() == stats["edge_feat_column_sums"]


def brute_force(points, most=None, radius=np.inf):
    squares = ((points[:, None] - points).astype(float) ** 2).sum(-1)
    edges = []
    for centre, row in enumerate(squares):
        near = [i for i in np.argsort(row, kind="stable") if i != centre and row[i] <= radius**2]
        edges += [(i, centre) for i in near[:most]]
    return np.reshape(edges, (-1, 2)).T


@pytest.mark.parametrize("dims", [1, 2, 3, 5])
@pytest.mark.parametrize("count", [0, 1, 4, 300])
def test_neighbours_equal_brute_force_even_among_ties(dims, count):
    random = np.random.default_rng(dims)
    for points in (4 * random.random((count, dims)), random.integers(0, 5, (count, dims))):
        np.testing.assert_array_equal(hg.knn_graph(points, 6), brute_force(points, 6))
        for radius, most in [(0, None), (1, None), (1, 3)]:
            found = hg.radius_graph(points, radius, most)
            np.testing.assert_array_equal(found, brute_force(points, most, radius))


def test_equal_points_have_the_first_of_them_as_neighbours():
    # Visiting them all in each search would take minutes.
    neighbours = hg.knn_graph(np.zeros((200_000, 3)), 2)[0].reshape(-1, 2)
    assert neighbours[:2].tolist() == [[1, 2], [0, 2]]
    assert (neighbours[2:] == [0, 1]).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hg.knn_graph([[0], [np.nan]], 1), "point 1 has the coordinate nan"),
        (lambda: hg.knn_graph([0, 1], 1), r"shape \(N, dims\)"),
        (lambda: hg.knn_graph([[0]], 0), "k is 0"),
        (lambda: hg.radius_graph([[0]], -1), "radius is -1"),
        (lambda: hg.radius_graph([[0]], 1, 0), "max_neighbors is 0"),
        (lambda: hg.PointGraphs(hg.SyntheticGraphs()), "needs k, radius or both"),
    ],
)
def test_bad_neighbourhoods_are_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_points_become_graphs_with_relative_positions(box):
    points = GeometrySource([box, box], 80)
    graphs = pickle.loads(pickle.dumps(hg.PointGraphs(points, k=4, targets="area")))
    cloud, graph = points.fetch(1, epoch=2), graphs.fetch(1, epoch=2)
    pos = np.hstack([cloud[axis] for axis in "xyz"])
    np.testing.assert_array_equal(graph["pos"], pos)
    np.testing.assert_array_equal(graph["x"], np.hstack([cloud[f"normal_{a}"] for a in "xyz"]))
    np.testing.assert_array_equal(graph["y"], cloud["area"])
    np.testing.assert_array_equal(graph["edge_index"], brute_force(pos.astype(float), 4))

    (batch,) = Loader(graphs, 2)
    offsets = np.subtract(*batch["pos"][batch["edge_index"]])
    np.testing.assert_array_equal(batch["edge_attr"][:, :3], offsets)
    np.testing.assert_allclose(batch["edge_attr"][:, 3], np.linalg.norm(offsets, axis=1), 1e-6)
    assert batch["ptr"].tolist() == [0, 80, 160]

    disc = GeometrySource(Circle((0, 0), 1), 50, sample_type="volume", dtype="float64").map(dict)
    (batch,) = Loader(hg.PointGraphs(disc, radius=0.4, features=["sdf"]))
    np.testing.assert_array_equal(batch["edge_index"], brute_force(batch["pos"], radius=0.4))
    assert (batch["x"].shape, batch["edge_attr"].shape[1]) == ((50, 1), 3)


def test_the_command_writes_the_librarys_graphs(run, tmp_path):
    line = "graphs generate --num-graphs 30 --nodes-per-graph 7 --edges-per-graph 16 --seed 4 -o"
    due = hg.to_arrays(hg.SyntheticGraphs(30, 7, 16, 4))
    run(line, tmp_path / "graphs.npz")
    with np.load(tmp_path / "graphs.npz") as saved:
        assert_same(hg.to_arrays(hg.GraphDataset.from_arrays(**saved)), due)
    run(line, tmp_path / "ogb")
    edges = np.loadtxt(tmp_path / "ogb/raw/edge.csv.gz", delimiter=",")
    np.testing.assert_array_equal(edges, due["edge_index"].T[::2])
    read = hg.to_arrays(hg.GraphDataset.from_ogb(tmp_path / "ogb"))
    assert_same(read, {name: array.astype(np.int64) for name, array in due.items()})

    odd = run("graphs generate --edges-per-graph 51 -o", tmp_path / "odd", status=1)
    assert "from 46 to 552" in odd.stderr
    run("graphs generate -o", tmp_path / "graphs.csv", status=2)
    run("graphs", status=2)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["graphs.npz", "ogb"]

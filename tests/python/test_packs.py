"""Packing, sources of packs, GeneratedGraphData, and `headrace graphs pack`."""

import json
import pickle

import numpy as np
import pytest

from graph_data import assert_same, from_list, random_graphs
from headrace import GeometrySource, Loader
from headrace import graphs as hg


def checked_packs(nodes, edges, *limits):
    """How many packs there are, and the lower bound."""
    numbers = hg.pack(nodes, edges, *limits)
    bound = 0
    for sizes, limit in zip((nodes, edges, np.ones_like(nodes)), limits, strict=True):
        assert np.bincount(numbers, sizes).max() <= limit
        bound = max(bound, -(-np.sum(sizes) // max(limit, 1)))
    assert np.bincount(numbers).min() > 0
    return numbers.max() + 1, bound


@pytest.mark.parametrize(
    "limits", [(300, 9999, 99), (999, 640, 99), (300, 640, 10), (999, 9999, 12), (3000, 6000, 110)]
)
@pytest.mark.parametrize("related", [True, False])
def test_packing_is_near_the_lower_bound(limits, related):
    random = np.random.default_rng(0)
    nodes = random.gamma(6, 4.8, 40_000).astype(int) + 1
    edges = 2 * ((nodes if related else random.permutation(nodes)) + random.integers(0, 6, 40_000))
    packs, bound = checked_packs(nodes, edges, *limits)
    assert packs <= 1.02 * bound


@pytest.mark.parametrize(
    ("nodes", "edges", "limits", "due"),
    [
        ([5], [0], (5, 0, 1), 1),
        ([0, 0, 0], [0, 0, 0], (1, 1, 2), 2),
        ([6, 6, 6], [1, 1, 1], (11, 9, 9), 3),
        ([7, 6, 5, 5, 4, 3], [0] * 6, (10, 1, 9), 3),
        ([9, 9, 1, 1], [1, 1, 9, 9], (10, 10, 2), 2),
        ([1, 2, 3], [1, 2, 3], (2**62, 2**62, 2**62), 1),
    ],
)
def test_small_cases_are_packed_at_their_best(nodes, edges, limits, due):
    assert checked_packs(nodes, edges, *limits)[0] == due


def test_no_graphs_need_no_packs():
    assert hg.pack([], [], 1, 1, 1).shape == (0,)


def test_molhiv_packs_better_than_with_graphcores_packer(corpus):
    nodes, edges = hg.counts(hg.GraphDataset.from_ogb(corpus / "molhiv"))
    assert checked_packs(nodes, edges, 247, 511, 15)[0] <= 4470
    for limits in [(256, 550, 10), (256, 552, 11), (260, 9999, 64), (1024, 2200, 40)]:
        packs, bound = checked_packs(nodes, edges, *limits)
        assert packs <= 1.02 * bound, limits


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hg.pack([3, 9, 8], [0, 0, 0], 7, 1, 1), "graph 1 has 9 nodes.*at least 9"),
        (lambda: hg.pack([3, 3], [2, 8], 7, 7, 1), "graph 1 has 8 edges.*max_edges.*at least 8"),
        (lambda: hg.pack([3], [2], 7, 7, 0), "max_graphs is 0"),
        (lambda: hg.pack([3], [-2], 7, 7, 1), "graph 0 has 3 nodes and -2 edges"),
        (lambda: hg.pack([3], [2, 2], 7, 7, 1), "1 node counts and 2 edge counts"),
        (lambda: hg.PackedGraphs(hg.SyntheticGraphs(2), 24, 50, 2), "at least 25.*padding"),
        (lambda: hg.PackedGraphs(hg.SyntheticGraphs(2), 25, 50, 1), "at least 2.*padding"),
    ],
)
def test_what_cannot_be_packed_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def assert_pack_holds(pack, graphs):
    last_node, last_graph = len(pack["nodes"]) - 1, len(pack["graph_ids"]) - 1
    np.testing.assert_array_equal(pack["graph_mask"], pack["graph_ids"] >= 0)
    for slot in np.flatnonzero(pack["graph_mask"]):
        graph = graphs[pack["graph_ids"][slot]]
        nodes, edges = pack["node_graph_idx"] == slot, pack["edge_graph_idx"] == slot
        ends = np.stack([pack["senders"][edges], pack["receivers"][edges]])
        np.testing.assert_array_equal(pack["nodes"][nodes], graph["x"])
        np.testing.assert_array_equal(pack["edges"][edges], graph["edge_attr"])
        np.testing.assert_array_equal(ends, np.flatnonzero(nodes)[graph["edge_index"]])
        np.testing.assert_array_equal(pack["ground_truth"][slot], np.nan_to_num(graph["y"][0]))
        np.testing.assert_array_equal(pack["label_mask"][slot], ~np.isnan(graph["y"][0]))
    np.testing.assert_array_equal(pack["sample_weights"], pack["label_mask"].any(1))
    np.testing.assert_array_equal(pack["node_mask"], pack["node_graph_idx"] != last_graph)
    np.testing.assert_array_equal(pack["edge_mask"], pack["edge_graph_idx"] != last_graph)
    assert not pack["label_mask"][~pack["graph_mask"]].any()
    assert not pack["node_mask"][-1]
    assert not pack["graph_mask"][-1]
    for ends in (pack["senders"], pack["receivers"]):
        assert (ends[~pack["edge_mask"]] == last_node).all()


@pytest.mark.parametrize("most_nodes", [4, 40], ids=["sizes shared", "sizes distinct"])
def test_each_epoch_packs_every_graph_once_with_other_mates(most_nodes):
    graphs = random_graphs(300, most_nodes=most_nodes)
    packed = hg.PackedGraphs(from_list(graphs), 4 * most_nodes, 7 * most_nodes, 10)
    loader = Loader(packed, 7, shuffle=True)
    mates = []
    for _ in range(2):
        ids = []
        for batch in loader:
            assert batch["nodes"].shape == (7, 4 * most_nodes, 3)
            assert batch["ground_truth"].shape == (7, 10, 2)
            for row in np.flatnonzero(batch["mask"]):
                assert_pack_holds({name: array[row] for name, array in batch.items()}, graphs)
            for name in ("node_mask", "edge_mask", "graph_mask", "label_mask", "sample_weights"):
                assert not batch[name][~batch["mask"]].any()
            ids += [row[row >= 0] for row in batch["graph_ids"]]
        assert sorted(np.concatenate(ids)) == list(range(300))
        mates.append({(a, b) for row in ids for a in row for b in row if a < b})
    assert len(mates[0] & mates[1]) < len(mates[0]) / 2


def test_packs_are_the_same_by_every_route_and_after_resuming():
    part = from_list(random_graphs(90)).split(0.7, 0.3)[0]
    packed = hg.PackedGraphs(part, 64, 128, 8)
    whole = Loader(packed, 2, shuffle=True, seed=3)
    whole.set_epoch(5)
    epoch = iter(whole)
    next(epoch)
    resumed = Loader(pickle.loads(pickle.dumps(packed)), 2, shuffle=True, seed=3, prefetch=0)
    resumed.load_state_dict(whole.state_dict())
    for found, due in zip(resumed, epoch, strict=True):
        assert_same(found, due)
    mapped = hg.PackedGraphs(part.map(dict), 64, 128, 8)
    for found, due in zip(Loader(mapped, 4), Loader(packed, 4), strict=True):
        assert_same(found, due)


def test_dense_packs_are_one_hot_and_minus_one_is_a_label():
    graphs = hg.GraphDataset.from_arrays([2, 3], [1, 1], [[0, 1], [1, 2]], y=[-1, 1])
    plain, dense = (hg.PackedGraphs(graphs, 7, 3, 4, dense)[0] for dense in (False, True))
    for name, depth in [("receivers", 7), ("senders", 7), ("node_graph_idx", 4)]:
        np.testing.assert_array_equal(dense[name], np.eye(depth)[plain[name]])
    np.testing.assert_array_equal(plain["sample_weights"], plain["graph_mask"])
    labels = np.array([-1, 1, 0])[plain["graph_ids"]]
    np.testing.assert_array_equal(plain["ground_truth"][:, 0], labels)


def test_graphs_of_points_pack_while_their_sizes_hold(box):
    points = GeometrySource([box] * 4, 30)
    pack = hg.PackedGraphs(hg.PointGraphs(points, k=3, targets="area"), 64, 200, 3).fetch(0, 0, 1)
    offsets = pack["pos"][pack["senders"]] - pack["pos"][pack["receivers"]]
    np.testing.assert_array_equal(pack["edges"][:, :3], offsets)
    assert (pack["y"].shape, pack["edge_mask"].sum()) == ((64, 1), 180)

    varying = hg.PointGraphs(points.take(1), radius=1)
    tight = hg.PackedGraphs(varying, 31, hg.counts(varying)[1][0], 2)
    with pytest.raises(ValueError, match="have grown"):
        [tight.fetch(0, epoch=epoch) for epoch in range(200)]


def test_the_command_reports_efficiency_and_suggests_limits(run, tmp_path):
    hg.save(hg.SyntheticGraphs(100), tmp_path)
    line = "graphs pack --max-nodes 100 --max-edges 150 --max-graphs 8"
    report = json.loads(run(line, "--json", tmp_path).stdout)
    assert (report["graphs"], report["packs"], report["lower_bound"]) == (100, 34, 34)
    assert report["node_efficiency"] == pytest.approx(2400 / 3400, 1e-5)
    assert report["suggested"]["packs"] == 25
    assert "70.6% of nodes" in run(line, tmp_path).stdout
    assert "--max-nodes 255" in run("graphs pack", tmp_path).stdout
    assert "at least 24" in run("graphs pack --max-nodes 20", tmp_path, status=1).stderr

    hg.save(hg.SyntheticGraphs(100), tmp_path / "graphs.npz")
    assert json.loads(run(line, "--json", tmp_path / "graphs.npz").stdout) == report
    run(line, "--directed", tmp_path / "graphs.npz", status=2)
    np.savez(tmp_path / "points.npz", x=np.zeros(3))
    assert "does not hold graphs" in run(line, tmp_path / "points.npz", status=1).stderr


def flat(outputs):
    inputs, *rest = outputs
    return dict(enumerate([*inputs, *rest]))


def test_generated_data_has_the_benchmark_classs_layout():
    data = hg.GeneratedGraphData(4, n_graphs_per_pack=3, batches_per_epoch=5)
    assert (data.n_graphs_per_epoch, data.latent_size, len(data)) == (60, 256, 5)
    batches = list(data)
    shapes = [(72, 9), (150, 3), (150,), (150,), (72,), (150,), (3, 1), (3,)]
    assert [(a.shape, a.dtype) for a in flat(batches[0]).values()] == [
        ((4, *shape), np.int32) for shape in shapes
    ]
    (nodes, _, receivers, senders, node_graph, edge_graph), _, weights = batches[1]
    graph = hg.SyntheticGraphs()[3 * (4 + 2) + 1]
    np.testing.assert_array_equal(nodes[2, 24:48], graph["x"])
    np.testing.assert_array_equal(senders[2, 50:100], graph["edge_index"][0] + 24)
    np.testing.assert_array_equal(receivers // 24, edge_graph)
    np.testing.assert_array_equal(node_graph[3], np.arange(72) // 24)
    assert weights.all()

    labels, masks = data.get_ground_truth_and_masks()
    np.testing.assert_array_equal(labels, np.concatenate([b[1][..., 0] for b in batches]))
    assert masks.shape == (20, 3)
    assert masks.all()
    assert_same(flat(next(iter(pickle.loads(pickle.dumps(data))))), flat(batches[0]))
    edges = data.get_random_edge_idx()
    np.testing.assert_array_equal(edges // 24, edge_graph[:2].T)
    assert not np.array_equal(edges, data.get_random_edge_idx())


@pytest.mark.parametrize("dense", [False, True])
def test_a_dict_becomes_the_same_tuple(dense):
    options = {"n_graphs_per_pack": 2, "n_node_feats": 11, "n_edge_feats": 1}
    (nodes, edges, receivers, senders, *_), labels, _ = next(
        iter(hg.GeneratedGraphData(3, **options))
    )
    data = hg.GeneratedGraphData(3, **options, dense=dense)
    batch = {"nodes": nodes, "edges": edges, "edge_idx": np.stack([receivers, senders], -1)}
    outputs = data.batch_to_outputs(batch | {"ground_truth": labels[..., 0]})
    assert_same(flat(outputs), flat(next(iter(data))))
    if dense:
        due = np.eye(48, dtype=np.float16)[receivers]
        np.testing.assert_array_equal(outputs[0][2], due, strict=True)
        assert outputs[0][4].shape == (3, 48, 2)

    _, truth, weights = data.batch_to_outputs(batch | {"ground_truth": [[1, -1]] * 3})
    assert (truth.tolist(), weights.tolist()) == ([[[1], [0]]] * 3, [[1, 0]] * 3)
    with pytest.raises(ValueError, match="must have the fields"):
        data.batch_to_outputs(batch)
    swapped = np.stack([receivers, senders], 1)
    with pytest.raises(ValueError, match=r"it must be \(3, 100, 2\)"):
        data.batch_to_outputs(batch | {"ground_truth": labels, "edge_idx": swapped})
    with pytest.raises(ValueError, match="a pack has 48 nodes"):
        data.batch_to_outputs(batch | {"ground_truth": labels, "edge_idx": batch["edge_idx"] + 1})


@pytest.mark.parametrize("dense", [False, True])
def test_tensorflow_gets_the_same_stream_with_static_shapes(dense):
    """TensorFlow is in no list of requirements, so this runs only where it is installed by hand."""
    pytest.importorskip("tensorflow")
    data = hg.GeneratedGraphData(2, n_graphs_per_pack=2, batches_per_epoch=3, dense=dense)
    dataset = data.get_tf_dataset()
    assert len(dataset) == 3
    shapes = [tuple(spec.shape) for spec in flat(dataset.element_spec).values()]
    assert shapes == [array.shape for array in flat(next(iter(data))).values()]
    for found, due in zip(dataset.repeat(2).as_numpy_iterator(), [*data, *data], strict=True):
        assert_same(flat(found), flat(due))

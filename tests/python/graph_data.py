"""Graphs for tests, as plain lists of dicts."""

import numpy as np

from headrace.graphs import GraphDataset


def random_graphs(count, dtype="int64", top=9, most_nodes=20):
    """Some have no edges, and labels of two tasks are often missing."""
    random = np.random.default_rng(count)
    graphs = []
    for nodes in random.integers(1, most_nodes + 1, count):
        edges = random.integers(0, 3 * nodes)
        graphs.append(
            {
                "x": random.integers(0, top, (nodes, 3)).astype(dtype),
                "edge_index": random.integers(0, nodes, (2, edges)),
                "edge_attr": random.integers(0, top, (edges, 2)).astype(dtype),
                "y": random.choice(np.float32([-1, 0, 2.5, np.nan]), (1, 2)),
            }
        )
    return graphs


def from_list(graphs):
    return GraphDataset.from_arrays(
        [len(graph["x"]) for graph in graphs],
        [len(graph["edge_attr"]) for graph in graphs],
        np.hstack([graph["edge_index"] for graph in graphs]),
        *(np.concatenate([graph[name] for graph in graphs]) for name in ("x", "edge_attr", "y")),
    )


def assert_same(found, due):
    assert sorted(found) == sorted(due)
    for name in due:
        np.testing.assert_array_equal(found[name], due[name], err_msg=name, strict=True)

"""Graphs in packs of a fixed shape."""

from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core
from headrace._arguments import Array
from headrace._source import Source, native


class PackedGraphs(Source):
    """Packs of `max_nodes` nodes, `max_edges` edges and `max_graphs` graphs, padding included.

    The last node and the last graph are reserved: padding edges loop on that node, and all padding
    belongs to that graph. So the graphs get one node fewer, and one graph fewer, than the limits.

    Every graph is in one pack, which changes with the epoch. A pack has `nodes`, `edges`,
    `receivers`, `senders`, `node_graph_idx`, `edge_graph_idx`, `ground_truth`, `sample_weights`,
    `graph_ids`, and `node_mask`, `edge_mask`, `graph_mask` and `label_mask`.

    Args:
        graphs: Any source of graphs whose sizes are the same in every epoch.
        dense: Makes `receivers`, `senders` and `node_graph_idx` one-hot, in float32.
    """

    def __init__(
        self,
        graphs: Source,
        max_nodes: SupportsIndex,
        max_edges: SupportsIndex,
        max_graphs: SupportsIndex,
        dense: bool = False,
    ) -> None:
        limits = _limits(max_nodes, max_edges, max_graphs)
        self._source = _core.packed_graphs(native(graphs, "graphs"), limits, bool(dense))
        self._recipe = PackedGraphs, (graphs, max_nodes, max_edges, max_graphs, dense)


def pack(
    node_counts: ArrayLike,
    edge_counts: ArrayLike,
    max_nodes: SupportsIndex,
    max_edges: SupportsIndex,
    max_graphs: SupportsIndex,
) -> Array:
    """Bin packing: each graph's pack number, in nearly the fewest packs. Nothing is reserved."""
    nodes, edges = _counts(node_counts, "node_counts"), _counts(edge_counts, "edge_counts")
    return _core.pack(nodes, edges, _limits(max_nodes, max_edges, max_graphs))


def counts(graphs: Source) -> tuple[Array, Array]:
    """The nodes, and the directed edges, of each graph."""
    return _core.count_graphs(native(graphs, "graphs"))


def _counts(values: ArrayLike, name: str) -> Array:
    array = _arguments.numbers(values, name, "iu")
    if array.ndim != 1:
        raise ValueError(f"{name} must have the shape (graphs,), not {array.shape}")
    return _arguments.dense(array, np.int64)


def _limits(nodes: SupportsIndex, edges: SupportsIndex, graphs: SupportsIndex) -> _core.PackLimits:
    return _core.PackLimits(
        _arguments.integer(nodes, "max_nodes"),
        _arguments.integer(edges, "max_edges"),
        _arguments.integer(graphs, "max_graphs"),
    )

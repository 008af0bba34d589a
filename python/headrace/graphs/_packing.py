"""Graphs in packs of a fixed shape."""

from typing import SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core
from headrace._arguments import Array
from headrace._source import Source, native


class PackedGraphs(Source):
    """A source of packs of graphs that all have one shape, as XLA needs.

    The last node and the last graph of a pack are reserved: padding edges loop on that node, and
    all padding belongs to that graph. So the graphs get one node fewer, and one graph fewer, than
    the limits.

    Every graph is in one pack, which changes with the epoch, so split the graphs before you pack
    them. [Graphs](../graphs.md) lists a pack's columns.

    Args:
        graphs: Any source of graphs whose sizes are the same in every epoch.
        max_nodes: The number of nodes in a pack, padding included.
        max_edges: The number of directed edges in a pack, padding included.
        max_graphs: The number of graphs in a pack, padding included.
        dense: Makes `receivers`, `senders` and `node_graph_idx` one-hot, in float32.

    Raises:
        ValueError: A graph is too large for a pack.

    Examples:
        >>> from headrace.graphs import PackedGraphs, SyntheticGraphs
        >>> packs = PackedGraphs(SyntheticGraphs(100), max_nodes=248, max_edges=512, max_graphs=16)
        >>> packs[0]["nodes"].shape
        (248, 9)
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
    """Assigns graphs to nearly the fewest packs that keep within three limits.

    Unlike `PackedGraphs`, it reserves nothing for padding.

    Args:
        node_counts: The number of nodes in each graph, as `counts` gives it.
        edge_counts: The number of directed edges in each graph.

    Returns:
        The number of each graph's pack.

    Raises:
        ValueError: A graph is too large for a pack.
    """
    nodes, edges = _counts(node_counts, "node_counts"), _counts(edge_counts, "edge_counts")
    return _core.pack(nodes, edges, _limits(max_nodes, max_edges, max_graphs))


def counts(graphs: Source) -> tuple[Array, Array]:
    """Returns two arrays: the number of nodes, and of directed edges, in each graph of a source."""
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

"""Random graphs."""

import functools
from collections.abc import Iterable, Mapping
from typing import SupportsFloat, SupportsIndex, TypeAlias

from headrace import _arguments, _core
from headrace._source import Source

Histogram: TypeAlias = Mapping[tuple[int, int], SupportsFloat]


class SyntheticGraphs(Source):
    """A source of random graphs like molecules, for tests and benchmarks.

    Graph i is made on demand, and depends only on the arguments and i. It is a chain through its
    nodes, plus edges between distinct random pairs. An edge is followed by its reverse, with the
    same features. Features are uniform and labels binary, both int32.

    Args:
        edges_per_graph: Counts both directions, so n nodes take an even number from `2 * (n - 1)`
            to `n * (n - 1)`.
        sizes: Draws each graph's size from `{(nodes, edges): weight}` instead.
        node_categories: How many values each node feature takes; OGB's by default.
        edge_categories: The same for each edge feature.
        n_node_feats: The number of node features. `node_categories` is cut short or cycled to it.
        n_edge_feats: The same for `edge_categories`.
    """

    def __init__(
        self,
        num_graphs: SupportsIndex = 8192,
        nodes_per_graph: SupportsIndex = 24,
        edges_per_graph: SupportsIndex = 50,
        seed: SupportsIndex = 23,
        *,
        sizes: Histogram | None = None,
        node_categories: Iterable[SupportsIndex] | None = None,
        edge_categories: Iterable[SupportsIndex] | None = None,
        n_node_feats: SupportsIndex | None = None,
        n_edge_feats: SupportsIndex | None = None,
    ) -> None:
        size = _size((nodes_per_graph, edges_per_graph))
        if sizes is not None and not isinstance(sizes, Mapping):
            raise _arguments.wrong_type("sizes", "a dict from (nodes, edges) to a weight", sizes)
        if sizes is not None and size != (24, 50):
            raise ValueError("pass sizes, or nodes_per_graph and edges_per_graph, not both")
        given = {size: 1} if sizes is None else sizes
        bins = {_size(key): _arguments.real(given[key], "each weight") for key in given}

        options = self._options = _core.SyntheticOptions()
        options.num_graphs = _arguments.integer(num_graphs, "num_graphs")
        options.sizes = [_core.GraphSize(*key, bins[key]) for key in sorted(bins)]
        options.seed = _arguments.unsigned(seed, "seed")
        if node_categories is not None:
            options.node_categories = _categories(node_categories, "node_categories")
        if edge_categories is not None:
            options.edge_categories = _categories(edge_categories, "edge_categories")
        if n_node_feats is not None:
            options.node_features = _arguments.integer(n_node_feats, "n_node_feats")
        if n_edge_feats is not None:
            options.edge_features = _arguments.integer(n_edge_feats, "n_edge_feats")
        self._source = _core.synthetic_graphs(options)
        make = functools.partial(
            SyntheticGraphs,
            seed=options.seed,
            sizes=bins,
            node_categories=options.node_categories,
            edge_categories=options.edge_categories,
            n_node_feats=options.node_features,
            n_edge_feats=options.edge_features,
        )
        self._recipe = make, (options.num_graphs,)


class SyntheticPacks(Source):
    """The graphs in order, `graphs_per_pack` to a pack, with no padding."""

    def __init__(self, graphs: SyntheticGraphs, graphs_per_pack: int) -> None:
        self._source = _core.synthetic_packs(graphs._options, graphs_per_pack)
        self._recipe = SyntheticPacks, (graphs, graphs_per_pack)


def _size(pair: object) -> tuple[int, int]:
    if not isinstance(pair, tuple) or len(pair) != 2:
        raise _arguments.wrong_type("each key of sizes", "a pair (nodes, edges)", pair)
    nodes, edges = pair
    return (
        _arguments.integer(nodes, "nodes_per_graph"),
        _arguments.integer(edges, "edges_per_graph"),
    )


def _categories(counts: Iterable[SupportsIndex], name: str) -> list[int]:
    if not isinstance(counts, Iterable):
        raise _arguments.wrong_type(name, "a list of counts", counts)
    return [_arguments.integer(count, f"each of {name}") for count in counts]

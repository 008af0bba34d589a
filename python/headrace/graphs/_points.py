"""Graphs of neighbouring points."""

import functools
from collections.abc import Iterable
from typing import SupportsFloat, SupportsIndex

from numpy.typing import ArrayLike

from headrace import _arguments, _core
from headrace._arguments import Array
from headrace._source import Source, native


class PointGraphs(Source):
    """A graph for each item of `points`, such as a GeometrySource.

    `pos` holds the coordinates, and `edge_attr` the neighbour's position minus the centre's, then
    their distance.

    Args:
        k, radius: Give either, or both for the nearest `k` within the radius.
        features: The columns that make up `x`; by default all but the coordinates and targets.
        targets: The columns that make up `y`, which then has a row for each node.
    """

    def __init__(
        self,
        points: Source,
        k: SupportsIndex | None = None,
        radius: SupportsFloat | None = None,
        *,
        features: str | Iterable[str] | None = None,
        targets: str | Iterable[str] = (),
    ) -> None:
        options = _core.PointGraphOptions()
        options.k = None if k is None else _arguments.integer(k, "k")
        options.radius = None if radius is None else _arguments.real(radius, "radius")
        options.features = None if features is None else _arguments.texts(features, "features")
        options.targets = _arguments.texts(targets, "targets")
        self._source = _core.point_graphs(native(points, "points"), options)
        make = functools.partial(PointGraphs, features=options.features, targets=options.targets)
        self._recipe = make, (points, options.k, options.radius)


def knn_graph(points: ArrayLike, k: SupportsIndex) -> Array:
    """The k-nearest-neighbour graph of `points` (N, dims).

    Each point gets an edge from its `k` nearest others, or from all if there are fewer. The result
    is (2, E) int64: neighbours, then centres. It is sorted by centre, distance and neighbour, and
    ties go to the lowest index.
    """
    return _core.knn_graph(_arguments.points(points), _arguments.integer(k, "k"))


def radius_graph(
    points: ArrayLike, radius: SupportsFloat, max_neighbors: SupportsIndex | None = None
) -> Array:
    """As `knn_graph`, for the nearest `max_neighbors` of the others at `radius` or nearer."""
    most = None if max_neighbors is None else _arguments.integer(max_neighbors, "max_neighbors")
    return _core.radius_graph(_arguments.points(points), _arguments.real(radius, "radius"), most)

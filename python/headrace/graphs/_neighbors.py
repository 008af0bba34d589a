"""Exact searches among points."""

from typing import SupportsFloat, SupportsIndex

from numpy.typing import ArrayLike

from headrace import _arguments, _core
from headrace._arguments import Array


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
    most = _arguments.optional_integer(max_neighbors, "max_neighbors")
    return _core.radius_graph(_arguments.points(points), _arguments.real(radius, "radius"), most)


def nearest(points: ArrayLike, queries: ArrayLike, k: SupportsIndex) -> tuple[Array, Array]:
    """The `k` of `points` (N, dims) that are nearest to each of `queries` (Q, dims).

    Returns:
        Their indices and distances, each (Q, k) and sorted by distance. Ties go to the lowest
        index. Distances are float32 if both arrays are, else float64.
    """
    return _core.nearest(
        _arguments.points(points),
        _arguments.points(queries, name="queries"),
        _arguments.integer(k, "k"),
    )


def within(
    points: ArrayLike,
    queries: ArrayLike,
    radius: SupportsFloat,
    max_neighbors: SupportsIndex | None = None,
) -> tuple[Array, Array]:
    """As `nearest`, for the nearest `max_neighbors` of the points at `radius` or nearer.

    Returns:
        `offsets` (Q + 1,) and `indices`. Query q has `indices[offsets[q] : offsets[q + 1]]`.
    """
    return _core.within(
        _arguments.points(points),
        _arguments.points(queries, name="queries"),
        _arguments.real(radius, "radius"),
        _arguments.optional_integer(max_neighbors, "max_neighbors"),
    )


def farthest_points(points: ArrayLike, n: SupportsIndex, start: SupportsIndex = 0) -> Array:
    """Farthest point sampling: `n` different indices into `points` (N, dims).

    The first is `start`, and each other is of the point that is farthest from those before it. Ties
    go to the lowest index.
    """
    return _core.farthest_points(
        _arguments.points(points), _arguments.integer(n, "n"), _arguments.integer(start, "start")
    )

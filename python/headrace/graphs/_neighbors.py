"""Exact searches among points."""

from typing import SupportsFloat, SupportsIndex

from numpy.typing import ArrayLike

from headrace import _arguments, _core
from headrace._arguments import Array


def knn_graph(points: ArrayLike, k: SupportsIndex) -> Array:
    """Builds the k-nearest-neighbour graph of points.

    Args:
        points: An (N, dims) array.
        k: Each point gets an edge from its `k` nearest others, or from all if there are fewer. Ties
            go to the lowest index.

    Returns:
        A (2, E) int64 array of neighbours, then centres, sorted by centre, distance and neighbour.
    """
    return _core.knn_graph(_arguments.points(points), _arguments.integer(k, "k"))


def radius_graph(
    points: ArrayLike, radius: SupportsFloat, max_neighbors: SupportsIndex | None = None
) -> Array:
    """Builds the graph that joins points within a radius of each other.

    Args:
        points: An (N, dims) array.
        radius: Each point gets an edge from the others at this distance or nearer.
        max_neighbors: Keeps only so many of the nearest.

    Returns:
        A (2, E) int64 array, as from `knn_graph`.
    """
    most = _arguments.optional_integer(max_neighbors, "max_neighbors")
    return _core.radius_graph(_arguments.points(points), _arguments.real(radius, "radius"), most)


def nearest(points: ArrayLike, queries: ArrayLike, k: SupportsIndex) -> tuple[Array, Array]:
    """Finds the `k` points that are nearest to each query.

    Args:
        points: An (N, dims) array.
        queries: A (Q, dims) array.

    Returns:
        Indices into `points`, and distances, each (Q, k) and sorted by distance. Ties go to the
        lowest index. Distances are float32 if both arrays are, else float64.

    Raises:
        ValueError: `k` is above N, or a coordinate is not finite.

    Examples:
        >>> from headrace.graphs import nearest
        >>> indices, distances = nearest([[0, 0], [3, 4], [1, 0]], [[0, 0]], k=2)
        >>> indices.tolist(), distances.tolist()
        ([[0, 2]], [[0.0, 1.0]])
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
    """Finds the points that are within a radius of each query.

    Args:
        points: An (N, dims) array.
        queries: A (Q, dims) array.
        radius: A point at exactly this distance counts.
        max_neighbors: Keeps only so many of the nearest.

    Returns:
        `offsets` of shape (Q + 1,), and `indices` into `points`. Query q has
        `indices[offsets[q] : offsets[q + 1]]`, sorted by distance.
    """
    return _core.within(
        _arguments.points(points),
        _arguments.points(queries, name="queries"),
        _arguments.real(radius, "radius"),
        _arguments.optional_integer(max_neighbors, "max_neighbors"),
    )


def farthest_points(points: ArrayLike, n: SupportsIndex, start: SupportsIndex = 0) -> Array:
    """Chooses well-spread points by farthest point sampling.

    Args:
        points: An (N, dims) array.
        n: The number of points to choose.
        start: The index of the first.

    Returns:
        `n` different indices. Each is of the point that is farthest from those before it, and ties
        go to the lowest index.
    """
    return _core.farthest_points(
        _arguments.points(points), _arguments.integer(n, "n"), _arguments.integer(start, "start")
    )

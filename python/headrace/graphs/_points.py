"""Graphs of points, with edges between neighbours or along a mesh."""

import functools
from collections.abc import Iterable
from typing import SupportsFloat, SupportsIndex

from headrace import _arguments, _core
from headrace._source import Source, native
from headrace.results._options import Paths, paths


class PointGraphs(Source):
    """A source that makes a graph of neighbours from each item of a source of points.

    `pos` holds the coordinates, and `edge_attr` the neighbour's position minus the centre's, then
    their distance.

    Args:
        points: A source such as a `GeometrySource` or a `ResultSource`.
        k: Joins each point to its `k` nearest others.
        radius: Joins each point to the others within this distance. Give `k`, `radius`, or both for
            the nearest `k` within the radius.
        features: The columns that make up `x`; by default all but the coordinates, the targets and
            a result's `row`.
        targets: The columns that make up `y`, which then has a row for each node.

    Examples:
        >>> from headrace import GeometrySource
        >>> from headrace.graphs import PointGraphs
        >>> points = GeometrySource("pump.stl", 500, sample_type="volume")
        >>> PointGraphs(points, k=8, targets="sdf")[0]["edge_index"].shape
        (2, 4000)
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
        options = _options(features, targets)
        options.k = _arguments.optional_integer(k, "k")
        options.radius = None if radius is None else _arguments.real(radius, "radius")
        self._source = _core.point_graphs(native(points, "points"), options)
        make = functools.partial(PointGraphs, features=options.features, targets=options.targets)
        self._recipe = make, (points, options.k, options.radius)


class MeshGraphs(Source):
    """A source that makes a graph from each simulation result's points and its mesh's own edges.

    The columns, `features` and `targets` are those of `PointGraphs`.

    Args:
        results: Paths or patterns of results. Or a `ResultSource` of such files, with `at="points"`
            and `num_points=None`, which may have been split, augmented or standardized. A store
            will not do, since it keeps no edges.
    """

    def __init__(
        self,
        results: Source | Paths,
        features: str | Iterable[str] | None = None,
        targets: str | Iterable[str] | None = None,
    ) -> None:
        options = _options(features, targets)
        if isinstance(results, Source):
            self._source = _core.mesh_graphs(native(results, "results"), options)
        else:
            self._source = _core.mesh_graphs(paths(results), options)
            # A pattern may match other files by the time a pickle is opened.
            results = [self.name_of(i) for i in range(len(self))]
        self._recipe = MeshGraphs, (results, options.features, options.targets)


def _options(
    features: str | Iterable[str] | None, targets: str | Iterable[str] | None
) -> _core.PointGraphOptions:
    options = _core.PointGraphOptions()
    options.features = None if features is None else _arguments.texts(features, "features")
    options.targets = [] if targets is None else _arguments.texts(targets, "targets")
    return options

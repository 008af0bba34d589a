"""Graphs of neighbouring points."""

import functools
from collections.abc import Iterable
from typing import SupportsFloat, SupportsIndex

from headrace import _arguments, _core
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

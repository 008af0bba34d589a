"""Signed distance and the boundary factor, for arrays and for tensors."""

from typing import Any

import numpy as np

from headrace import _arguments, _core, _tensors
from headrace._arguments import Columns
from headrace.geometry import _fields
from headrace.geometry._fields import Values


def signed_distance(
    shape: _core.Shape,
    points: Any,
    gradient: bool,
    parts: list[str],
    params: Values | None,
    backend: str,
) -> Any:
    library = _tensors.library_of(points)
    if library is None:
        own = _arguments.points(points, backend)
        given = _fields.parameters(shape, params, own)
        found = _core.signed_distance(shape, own, gradient, parts, given, backend)
        return (found.sdf, found.gradient) if gradient else found.sdf

    def derivatives(order: int, at: Any, given: Columns) -> tuple[Any, ...]:
        if order == 2:
            return (_core.distance_hessian(shape, at, parts, given),)
        found = _core.signed_distance(shape, at, True, parts, given, backend)
        return found.sdf, found.gradient

    results = _fields.of_tensors(
        library, "signed distance", 2, derivatives, shape, points, params, 1 + gradient, backend
    )
    return results if gradient else results[0]


def boundary_factor(
    shape: _core.Shape, points: Any, parts: list[str], params: Values | None, order: int
) -> tuple[Any, ...]:
    """The derivatives up to that order."""
    library = _tensors.library_of(points)
    if library is None:
        own = _arguments.points(points)
        given = _fields.parameters(shape, params, own)
        return tuple(_core.boundary_factor(shape, own, parts, given, order))

    # Tensors ask for one order at a time, so the library would never see the order to refuse.
    if order not in range(_core.HIGHEST_FACTOR_ORDER + 1):
        _core.boundary_factor(shape, np.empty(0), parts, {}, order)

    def derivatives(first: int, at: Any, given: Columns) -> list[Any]:
        last = _tensors.orders_from(first)[-1]
        return _core.boundary_factor(shape, at, parts, given, last)[first:]

    return _fields.of_tensors(
        library,
        "boundary_factor",
        _core.HIGHEST_FACTOR_ORDER,
        derivatives,
        shape,
        points,
        params,
        order + 1,
    )

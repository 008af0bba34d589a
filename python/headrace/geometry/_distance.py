"""Signed distance, for arrays and for tensors that are differentiated."""

import contextlib
import math
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core, _tensors
from headrace._arguments import Columns
from headrace.geometry._keys import name_of

Values: TypeAlias = Mapping[Any, ArrayLike]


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
        found = _core.signed_distance(shape, own, gradient, parts, columns(params), backend)
        return (found.sdf, found.gradient) if gradient else found.sdf

    # What differs from point to point must follow the points through the library's transforms.
    count = math.prod(points.shape[:-1])
    used = {name: values for name, values in _by_name(params).items() if name in shape.variables()}
    varying = {n: v for n, v in used.items() if _tensors.library_of(v) or np.size(v) != 1}
    fixed = columns({name: values for name, values in used.items() if name not in varying})
    for name, values in varying.items():
        if (size := math.prod(np.shape(values))) not in (1, count):
            raise ValueError(f"params[{name!r}] has {size} values; give one, or {count}")

    def derivatives(order: int, at: Any, *others: Any) -> tuple[Any, ...]:
        own = _arguments.points(at, backend)
        given = fixed | columns(dict(zip(varying, others, strict=True)))
        if order == 2:
            return (_core.distance_hessian(shape, own, parts, given),)
        found = _core.signed_distance(shape, own, True, parts, given, backend)
        return found.sdf, found.gradient

    results = library.differentiable(
        derivatives, library.floating(points), [*varying.values()], 1 + gradient, backend != "cpu"
    )
    return results if gradient else results[0]


def columns(values: Values | None) -> Columns:
    """Those that hold numbers. The library takes the ones it needs, and names any it lacks."""
    found = {}
    for name, column in _by_name(values).items():
        with contextlib.suppress(TypeError, ValueError):
            found[name] = _arguments.dense(_arguments.numbers(column, "params", "biuf"), np.float64)
    return found


def _by_name(values: Values | None) -> dict[str, Any]:
    if values is not None and not isinstance(values, Mapping):
        raise _arguments.wrong_type("params", "a dict of (N, 1) arrays", values)
    found = {}
    for key, column in (values or {}).items():
        with contextlib.suppress(TypeError, ValueError):
            found[name_of(key)] = column
    return found

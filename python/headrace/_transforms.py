"""Translates the arguments of `standardize` and `augment`, and undoes the former."""

from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core, _tensors

#: For each column, its "mean" and "std", each a number or one for each component.
Statistics: TypeAlias = Mapping[str, Mapping[str, ArrayLike]]
Rotation: TypeAlias = bool | str | tuple[str, SupportsFloat] | None


def native_statistics(stats: Statistics) -> dict[str, _core.ColumnStatistics]:
    if not isinstance(stats, Mapping):
        raise _arguments.wrong_type("stats", "a dict, as Source.statistics gives", stats)
    found = {}
    for name, own in stats.items():
        if not isinstance(own, Mapping):
            raise _arguments.wrong_type(f"stats[{name!r}]", "a dict with mean and std", own)
        if missing := [key for key in ("mean", "std") if key not in own]:
            raise ValueError(f"stats[{name!r}] has no {missing[0]!r}; it needs mean and std")
        found[_arguments.text(name, "each name")] = _core.ColumnStatistics(
            *(_arguments.reals(own[key], f"the {key} of {name!r}") for key in ("mean", "std"))
        )
    return found


def unstandardize(columns: Mapping[str, Any], stats: Statistics) -> dict[str, Any]:
    """Undoes `Source.standardize`, as for a model's predictions.

    Args:
        columns: Arrays by name, with any leading axes. A tensor of PyTorch or JAX stays one, with
            its gradient.
        stats: The statistics that the source was standardized with.

    Returns:
        A new dict, with value * std + mean for each column that `stats` has, and the others as they
        were.
    """
    if not isinstance(columns, Mapping):
        raise _arguments.wrong_type("columns", "a dict of arrays", columns)
    native = native_statistics(stats)
    result = dict(columns)
    tensors = {n: library for n in columns if (library := _tensors.library_of(columns[n]))}
    # The library checks the names and shapes of the others by empty arrays in their place.
    arrays = {
        name: _arguments.column(values, name)
        if name in native and name not in tensors
        else np.empty((0, *getattr(values, "shape", ())[-1:]))
        for name, values in columns.items()
    }
    for name, array in _core.unstandardize(arrays, native).items():
        if name in native and name in tensors:
            values = tensors[name].floating(columns[name])
            scale, mean = _core.divisors(name, native[name]), native[name].mean
            scale, mean = (tensors[name].like(np.squeeze(each), values) for each in (scale, mean))
            result[name] = values * scale + mean
        elif name in native:
            result[name] = array
    return result


def augment_options(
    rotate: Rotation,
    scale: ArrayLike | None,
    mirror: str | Iterable[str] | None,
    translate: ArrayLike | None,
    keep: list[str],
    pseudovectors: list[str],
) -> _core.AugmentOptions:
    options = _core.AugmentOptions()
    if isinstance(rotate, str):
        options.set_rotate(rotate, None)
    elif isinstance(rotate, tuple | list) and len(rotate) == 2:
        axis, most = rotate
        options.set_rotate(
            _arguments.text(axis, "the axis of rotate"),
            _arguments.real(most, "the angle of rotate"),
        )
    elif rotate is not None and not isinstance(rotate, bool | np.bool_):
        raise _arguments.wrong_type("rotate", "'z', ('z', most radians) or True", rotate)
    elif rotate:
        options.set_rotate(None, None)
    if scale is not None:
        if len(ends := _arguments.reals(scale, "scale")) != 2:
            raise ValueError(f"scale is {scale}; it must be (low, high), such as (0.8, 1.25)")
        options.scale = ends
    if mirror is not None:
        options.mirror = "".join(sorted(_arguments.texts(mirror, "mirror")))
    if translate is not None:
        options.translate = _arguments.reals(translate, "translate")
    options.keep, options.pseudovectors = keep, pseudovectors
    return options

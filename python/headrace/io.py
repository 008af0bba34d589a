"""Writes samples to files."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core
from headrace._arguments import Array, PathLike
from headrace.geometry import Geometry

__all__ = ["save"]


def save(
    columns: Mapping[str, ArrayLike], path: PathLike, *, shape: Geometry | None = None
) -> None:
    """Writes columns of equal length. The file appears whole or not at all.

    Args:
        columns: Arrays by name, as the samplers return them.
        path: Its extension names the format: .npz, .vtp, .csv, .ply or .png.
        shape: The shape that the points came from. A picture then shows it, and cuts through it.
    """
    if not isinstance(columns, Mapping):
        raise _arguments.wrong_type("columns", "a dict of arrays", columns)
    if shape is not None and not isinstance(shape, Geometry):
        raise _arguments.wrong_type("shape", "a Geometry", shape)
    arrays = {
        _arguments.text(name, "a column's name"): _storable(values, f"column {name!r}")
        for name, values in columns.items()
    }
    _core.save(arrays, _arguments.path(path), None if shape is None else shape._shape)


def _storable(values: ArrayLike, name: str) -> Array:
    """The values in the narrowest of the library's types that holds them."""
    array = _arguments.numbers(values, name, "biuf")
    if array.dtype.kind == "f":
        return _arguments.dense(array, np.float32 if array.itemsize <= 4 else np.float64)
    for dtype in (np.bool_, np.int32, np.int64):
        if np.can_cast(array.dtype, dtype):
            return _arguments.dense(array, dtype)
    if array.size > 0 and int(array.max()) >= 2**63:
        raise ValueError(f"{name} holds {array.max()}, which does not fit in int64")
    return _arguments.dense(array, np.int64)

"""Files of sampled points, for NumPy, ParaView and pictures."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core
from headrace._arguments import Array, PathLike
from headrace.geometry import Geometry

__all__ = ["save", "var_to_polyvtk"]


def save(
    columns: Mapping[str, ArrayLike], path: PathLike, *, shape: Geometry | None = None
) -> None:
    """Writes columns of equal length. The file appears whole or not at all.

    Args:
        columns: Arrays by name, as the samplers return them.
        path: Its extension names the format: .npz, .vtp, .csv, .ply or .png.
        shape: The shape that the points came from. A .png then shows it, and slices of its sdf.

    Raises:
        OSError: The file cannot be written.
        ValueError: The extension is unknown, or the columns differ in length.

    Examples:
        >>> import headrace
        >>> from headrace.geometry import Sphere
        >>> headrace.io.save(Sphere((0, 0, 0), 1).sample_interior(1000), "ball.vtp")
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


def var_to_polyvtk(
    var_dict: Mapping[str, ArrayLike],
    file_path: PathLike,
    coordinates: Sequence[str] = ("x", "y", "z"),
) -> None:
    """Writes a point cloud for ParaView, as PhysicsNeMo Sym's function of this name does.

    Args:
        var_dict: Arrays of equal length, by name.
        file_path: ".vtp" is added unless it ends so, and missing folders are made.
        coordinates: The columns that give each point's position. One that is absent counts as 0. A
            column x, y or z that is not among them is written as "x_value" and so on.
    """
    if not isinstance(var_dict, Mapping):
        raise _arguments.wrong_type("var_dict", "a dict of arrays", var_dict)
    axes = _arguments.texts(coordinates, "coordinates")
    present = [name for name in axes if name in var_dict]
    if not present or len(axes) > 3:
        raise ValueError(f"coordinates must name one to three of {list(var_dict)}, not {axes}")
    columns = dict.fromkeys("xyz", np.zeros_like(var_dict[present[0]]))
    columns |= {
        axis: np.asarray(var_dict[n]) for axis, n in zip("xyz", axes, strict=False) if n in present
    }
    for name, values in var_dict.items():
        if name not in axes:
            columns[f"{name}_value" if name in ("x", "y", "z") else name] = np.asarray(values)
    path = Path(_arguments.path(file_path).removesuffix(".vtp") + ".vtp")
    path.parent.mkdir(parents=True, exist_ok=True)
    save(columns, path)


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

"""One result in memory."""

import functools
from collections.abc import Mapping
from typing import Any, NoReturn

from numpy.typing import ArrayLike, DTypeLike

from headrace import _arguments, _core
from headrace._arguments import Array, Columns, PathLike
from headrace._source import columns
from headrace.results import _options, _pyvista
from headrace.results._options import Body, Fields


class Result:
    """One simulation's mesh, with its fields. Make one with `from_file` or `from_pyvista`.

    It is immutable: to add a field, give it to `save`.

    Examples:
        >>> from headrace.results import Result
        >>> result = Result.from_file("runs/run_1/volume.vtu")
        >>> rows = result.rows(distance_to="wall.vtp")
        >>> result.save("distance.vtu", cell_data={"wall_distance": -rows["sdf"]})
    """

    _result: _core.Result

    def __init__(self) -> None:
        raise TypeError("make a Result with Result.from_file or Result.from_pyvista")

    @classmethod
    def from_file(cls, path: PathLike, fields: Fields = None, block: str | None = None) -> "Result":
        """Reads a result from VTK's files.

        Args:
            path: A .vtu, a .vtp, a legacy .vtk, or a .pvtu, .pvtp or .vtm with its pieces.
            fields: The fields to read, or a dict from new names to the file's; all by default.
            block: A name or a pattern that chooses blocks of a .vtm.

        Raises:
            OSError: A file cannot be read.
            ValueError: A file is malformed, a field is absent, or the blocks differ in dimension.
        """
        path = _arguments.path(path)
        return cls._of(
            _core.Result.from_file(path, _options.choices(fields), _options.block(block))
        )

    @classmethod
    def from_pyvista(
        cls, dataset: Any, fields: Fields = None, block: str | None = None
    ) -> "Result":
        """Copies any dataset of PyVista or VTK, and so any format that they read.

        `fields` and `block` are as for `from_file`.
        """
        choices, pattern = _options.choices(fields), _options.block(block)
        return cls._of(_core.Result.from_bytes(list(_pyvista.blocks_of(dataset)), choices, pattern))

    @classmethod
    def _of(cls, native: _core.Result) -> "Result":
        result = object.__new__(cls)
        result._result = native
        return result

    def __repr__(self) -> str:
        cells, points = self._result.cell_count(), self._result.point_count()
        return f"<Result of {cells:,} cells and {points:,} points>"

    @functools.cached_property
    def cell_data(self) -> Columns:
        """Copies of the cells' fields by name, in the file's order and types.

        Each has the shape (N,) or (N, components).
        """
        return _arrays(self._result.cell_data())

    @functools.cached_property
    def point_data(self) -> Columns:
        """Copies of the points' fields, in the form of `cell_data`."""
        return _arrays(self._result.point_data())

    @functools.cached_property
    def field_data(self) -> Columns:
        """Copies of the arrays that describe the whole result, such as its time."""
        return _arrays(self._result.field_data())

    def rows(
        self, at: str = "cells", distance_to: Body = None, *, dtype: DTypeLike = "float32"
    ) -> Columns:
        """Returns a row for each cell or point, in the file's order.

        Args:
            at: "cells" or "points".
            distance_to: A shape, or the name or pattern of a file beside the result. It adds that
                shape's `sdf` and gradient, so `sdf` is negative in the fluid around a body.
            dtype: "float32" or "float64". Integer fields stay integers.

        Returns:
            A dict of (N, components) arrays. They are `x`, `y` and `z`, which for a cell are its
            centroid; `area`, the row's weight in an integral; the normal on a surface; `row`, the
            cell's or point's number in the file; and the fields.

        Raises:
            ValueError: A field has the name of one of those columns, or float32 cannot resolve the
                mesh.
        """
        return self._result.rows(
            _arguments.text(at, "at"), _options.body(distance_to), _arguments.dtype_name(dtype)
        )

    def edges(self) -> Array:
        """Returns the mesh's own edges, both ways, as a sorted (2, E) int64 array of points."""
        return self._result.edges()

    def save(
        self,
        path: PathLike,
        cell_data: Mapping[str, ArrayLike] | None = None,
        point_data: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Writes the mesh and its fields, with some added or replaced, such as a prediction.

        Args:
            path: A .vtu or .vtp file.
            cell_data: Arrays by name, with a row for every cell, or for each of `rows()`.
            point_data: The same for the points.

        Raises:
            OSError: The file cannot be written.
            ValueError: An array has another number of rows.
        """
        self._result.save(
            _arguments.path(path),
            columns({} if cell_data is None else cell_data, "cell_data"),
            columns({} if point_data is None else point_data, "point_data"),
        )


class _Fields(dict[str, Array]):
    """Refuses a new field, which PyVista's users would expect `save` to write."""

    def __setitem__(self, name: str, value: Array) -> NoReturn:
        raise TypeError(f"a Result cannot be changed; give {name!r} to save, or copy this dict")

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


def _arrays(fields: list[tuple[str, str, int, Array]]) -> Columns:
    return _Fields(
        (name, raw.view(dtype).reshape((-1,) if components == 1 else (-1, components)))
        for name, dtype, components, raw in fields
    )

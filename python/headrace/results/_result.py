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
    """A mesh with fields on it, from a solver's file or from PyVista. It is immutable."""

    _result: _core.Result

    def __init__(self) -> None:
        raise TypeError("make a Result with Result.from_file or Result.from_pyvista")

    @classmethod
    def from_file(cls, path: PathLike, fields: Fields = None, block: str | None = None) -> "Result":
        """Reads a .vtu, a .vtp, a legacy .vtk, or a .pvtu, .pvtp or .vtm with its pieces.

        Args:
            fields: The fields to read, or a dict from new names to the file's; all by default.
            block: A name or a pattern that chooses blocks of a .vtm.
        """
        path = _arguments.path(path)
        return cls._of(
            _core.Result.from_file(path, _options.choices(fields), _options.block(block))
        )

    @classmethod
    def from_pyvista(
        cls, dataset: Any, fields: Fields = None, block: str | None = None
    ) -> "Result":
        """Copies any dataset of PyVista or VTK. The other arguments are as for `from_file`."""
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
        """Copies of the cells' fields, in the file's order and types: (N,) or (N, components)."""
        return _arrays(self._result.cell_data())

    @functools.cached_property
    def point_data(self) -> Columns:
        """As `cell_data`, for the points."""
        return _arrays(self._result.point_data())

    @functools.cached_property
    def field_data(self) -> Columns:
        """As `cell_data`, for the arrays that describe the whole, such as its time."""
        return _arrays(self._result.field_data())

    def rows(
        self, at: str = "cells", distance_to: Body = None, *, dtype: DTypeLike = "float32"
    ) -> Columns:
        """A row for each cell or point, in the file's order, as columns of shape (N, components).

        Args:
            at: "cells" or "points".
            distance_to: A shape, or a file's name or pattern beside the result. It adds `sdf` and
                its gradient.
        """
        return self._result.rows(
            _arguments.text(at, "at"), _options.body(distance_to), _arguments.dtype_name(dtype)
        )

    def edges(self) -> Array:
        """The mesh's own edges between points, each once and both ways: (2, E) int64, sorted."""
        return self._result.edges()

    def save(
        self,
        path: PathLike,
        cell_data: Mapping[str, ArrayLike] | None = None,
        point_data: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        """Writes the mesh and its fields as .vtu or .vtp, with these added or replaced.

        Each array has a row for every cell or point, or for every one of `rows`.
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

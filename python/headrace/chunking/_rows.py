"""Reads and writes a range of an array's rows, without flattening or broadcasting the rest."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, SupportsIndex

from headrace import _arguments, _core
from headrace.chunking._libraries import library_of


def minimal_slices(
    flat_start: SupportsIndex, flat_end: SupportsIndex, dims: Iterable[SupportsIndex]
) -> list[tuple[slice, ...]]:
    """Finds the fewest rectangles that cover a range of an array's flat indices.

    Args:
        flat_start: The first index, in row order.
        flat_end: The end of the range, which is exclusive.
        dims: The array's shape.

    Returns:
        A tuple of slices for each rectangle, in order.
    """
    return _core.minimal_slices(
        _arguments.integer(flat_start, "flat_start"),
        _arguments.integer(flat_end, "flat_end"),
        [_arguments.integer(extent, "each of dims") for extent in dims],
    )


def chunk_slice(
    t: Any, flat_start: SupportsIndex, flat_end: SupportsIndex, no_batch_dims: SupportsIndex
) -> Any:
    """Returns a range of an array's flattened rows, and copies no more than those.

    It equals `t.reshape(-1, *t.shape[no_batch_dims:])[flat_start:flat_end]`.
    """
    dims = batch_dims({"t": t}, no_batch_dims)
    ends = _arguments.integer(flat_start, "flat_start"), _arguments.integer(flat_end, "flat_end")
    rows = range(math.prod(dims))[slice(*ends)]
    return Rows(t, dims).read(rows.start, rows.start + len(rows))


def batch_dims(arrays: dict[str, Any], no_batch_dims: SupportsIndex) -> tuple[int, ...]:
    for name, array in arrays.items():
        library_of(array, name)
    shapes = [(name, tuple(array.shape)) for name, array in arrays.items()]
    count = _arguments.integer(no_batch_dims, "no_batch_dims", bits=31)
    return tuple(_core.batch_dims(shapes, count))


class Rows:
    """An array, seen as the flat rows of a batch of `dims`."""

    def __init__(self, array: Any, dims: Sequence[int]) -> None:
        self.array, self.library = array, library_of(array, "the array")
        self.row_shape = tuple(array.shape[len(dims) :])
        self._dims, self._own_dims = tuple(dims), tuple(array.shape[: len(dims)])
        self._flat = None
        if self._own_dims == self._dims:
            if len(dims) == 1:
                self._flat = array
            elif self.library.is_dense(array):
                self._flat = array.reshape((math.prod(dims), *self.row_shape))

    def bytes_copied(self, rows: int) -> int:
        """The bytes copied by a read across the batch's axes. Other reads may be views."""
        row_bytes: int = math.prod(self.row_shape) * self.array.dtype.itemsize
        return 0 if self._flat is not None else rows * row_bytes

    def read(self, start: int, stop: int) -> Any:
        if self._flat is not None:
            return self._flat[start:stop]
        if start == stop:
            nothing = self.array[:0] if self._dims else self.array[None][:0]
            return nothing.reshape((0, *self.row_shape))
        parts = [self._read_piece(piece) for piece in self._pieces(start, stop)]
        return parts[0] if len(parts) == 1 else self.library.module.concatenate(parts)

    def write(self, start: int, stop: int, values: Any, add: bool = False) -> None:
        """Writes or adds `values` to a range of rows. The array must not be broadcast."""
        if self._flat is not None:
            _assign(self._flat[start:stop], values, add)
            return
        for piece in self._pieces(start, stop):
            target = self.array[(*piece.index, ...)]
            _assign(target, values[piece.rows].reshape(target.shape), add)

    def _pieces(self, start: int, stop: int) -> list[_core.ChunkPiece]:
        return _core.chunk_pieces(start, stop, self._dims, self._own_dims)

    def _read_piece(self, piece: _core.ChunkPiece) -> Any:
        # Slicing comes first: the gradient of a slice of a broadcast array has its full size.
        part, extents = self.array[piece.index], piece.extents
        if self._own_dims != self._dims:
            part = self.library.module.broadcast_to(part, (*extents, *self.row_shape))
        return part.reshape((math.prod(extents), *self.row_shape))


def _assign(target: Any, values: Any, add: bool) -> None:
    if add:
        target += values
    else:
        target[...] = values

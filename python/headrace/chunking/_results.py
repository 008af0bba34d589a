"""Puts a layer's outputs together, chunk by chunk."""

from typing import Any

from headrace.chunking._libraries import JAX, library_of
from headrace.chunking._rows import Rows
from headrace.chunking._trees import Path, leaves, map_with_paths, name_of

_OUTPUT = "the layer's output"


class NewResult:
    """A new result, which takes its structure, types and shapes from the first chunk."""

    def __init__(self, dims: tuple[int, ...]) -> None:
        self._dims = dims
        self._form: Any = None
        self._arrays: dict[Path, _NewArray] = {}

    def store(self, start: int, stop: int, outputs: Any) -> None:
        chunks = _checked_leaves(outputs, stop - start)
        if start == 0:
            self._form = map_with_paths(lambda path, leaf: None, outputs)
            self._arrays = {path: _NewArray(chunk, self._dims) for path, chunk in chunks.items()}
        _require_same_leaves(chunks, self._arrays, "its first")
        for path, chunk in chunks.items():
            array = self._arrays[path]
            if (chunk.shape[1:], chunk.dtype) != (array.row_shape, array.dtype):
                raise ValueError(
                    f"{name_of(_OUTPUT, path)} had rows of {array.dtype} {array.row_shape}, and now"
                    f" of {chunk.dtype} {tuple(chunk.shape[1:])}; they must not depend on the chunk"
                )
            array.store(start, stop, chunk)

    def finish(self) -> Any:
        whole = {path: array.finish() for path, array in self._arrays.items()}
        return map_with_paths(lambda path, _: whole.get(path), self._form)


class GivenResult:
    """The caller's `_out`. Nothing is written to it until all of a chunk is known to fit."""

    def __init__(self, out: Any, dims: tuple[int, ...], add: bool) -> None:
        self._out, self._dims, self._add = out, dims, add
        self._targets: dict[Path, Rows] = {}
        for path, array in leaves(out).items():
            name = name_of("_out", path)
            if library_of(array, name) is JAX:
                raise TypeError(f"{name} is a JAX array, which cannot change; use what is returned")
            if array.shape[: len(dims)] != dims:
                raise ValueError(
                    f"{name} has the shape {tuple(array.shape)}; it must start with {dims}"
                )
            self._targets[path] = Rows(array, dims)

    def store(self, start: int, stop: int, outputs: Any) -> None:
        chunks = _checked_leaves(outputs, stop - start)
        _require_same_leaves(chunks, self._targets, "_out")
        fitted = {path: self._fitted(path, chunk) for path, chunk in chunks.items()}
        for path, values in fitted.items():
            self._targets[path].write(start, stop, values, self._add)

    def finish(self) -> Any:
        return self._out

    def _fitted(self, path: Path, chunk: Any) -> Any:
        target = self._targets[path]
        values = target.library.adopt(chunk, target.array)
        if values is None or chunk.shape[1:] != target.row_shape:
            raise ValueError(
                f"{name_of('_out', path)} is {target.array.dtype} of shape"
                f" {tuple(target.array.shape)}, which cannot hold the result:"
                f" {chunk.dtype} of shape {(*self._dims, *chunk.shape[1:])}"
            )
        return values


class _NewArray:
    def __init__(self, first: Any, dims: tuple[int, ...]) -> None:
        self.row_shape, self.dtype = tuple(first.shape[1:]), first.dtype
        self._shape = (*dims, *self.row_shape)
        self._library = library_of(first, _OUTPUT)
        self._chunks: list[Any] = []
        self._rows = None
        if not self._library.should_join(first):
            self._rows = Rows(self._library.empty_like(first, self._shape), dims)

    def store(self, start: int, stop: int, chunk: Any) -> None:
        if self._rows is None:
            self._chunks.append(chunk)
        else:
            self._rows.write(start, stop, chunk)

    def finish(self) -> Any:
        if self._rows is None:
            return self._library.module.concatenate(self._chunks).reshape(self._shape)
        return self._rows.array


def _checked_leaves(outputs: Any, rows: int) -> dict[Path, Any]:
    chunks = leaves(outputs)
    if not chunks:
        raise ValueError(f"the layer returned {outputs!r}, which holds no array")
    for path, chunk in chunks.items():
        if getattr(chunk, "shape", ())[:1] != (rows,):
            name = name_of(_OUTPUT, path)
            library_of(chunk, name)
            raise ValueError(
                f"{name} has the shape {tuple(chunk.shape)} for a chunk of {rows} rows;"
                " it must keep the rows"
            )
    return chunks


def _require_same_leaves(found: dict[Path, Any], due: dict[Path, Any], origin: str) -> None:
    if found.keys() != due.keys():
        ours, theirs = (", ".join(name_of("", p) or "one array" for p in s) for s in (found, due))
        raise ValueError(f"{_OUTPUT} has {ours}, but {origin} has {theirs or 'no array'}")

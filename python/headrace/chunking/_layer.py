"""Applies the library's plan of chunks to arrays."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, Literal, SupportsIndex

from headrace import _arguments, _core
from headrace.chunking import _memory
from headrace.chunking._libraries import JAX
from headrace.chunking._results import GivenResult, NewResult
from headrace.chunking._rows import Rows, batch_dims
from headrace.chunking._trees import leaves, map_with_paths, name_of


def chunk_layer(
    layer: Callable[..., Any],
    inputs: Mapping[str, Any],
    chunk_size: SupportsIndex | Literal["auto"],
    no_batch_dims: SupportsIndex,
    low_mem: bool = False,
    _out: Any = None,
    _add_into_out: bool = False,
    *,
    max_chunk_size: SupportsIndex | None = None,
    memory_budget: SupportsIndex | None = None,
) -> Any:
    """Computes `layer(**inputs)` a few rows at a time. Gradients flow through.

    Args:
        layer: Takes arrays of shape (rows, ...), and returns a tree of arrays of as many rows. It
            must not write to its arguments.
        inputs: The layer's arguments by name, each a tree that holds arrays or None.
        chunk_size: The number of rows at a time. "auto" finds a size, and halves it when memory
            runs out.
        no_batch_dims: That many leading dimensions of all inputs are broadcast together, and count
            as one flat range of rows.
        low_mem: Has no effect: no input is ever broadcast beyond one chunk.
        _out: A tree of arrays that receives the result, and is returned.
        _add_into_out: Adds the result to `_out`.
        max_chunk_size: For "auto", the most rows in a chunk; 65,536 by default.
        memory_budget: For "auto", the bytes that one chunk may need. Give it on the CPU, where
            running out of memory tends to kill the process.

    Returns:
        A tree like the layer's, with the batch dimensions in place of the rows.

    Raises:
        ValueError: The layer's output has the wrong number of rows, or changes its form between
            chunks.

    Examples:
        >>> import numpy as np
        >>> from headrace.chunking import chunk_layer
        >>> points = np.random.default_rng(0).random((200, 3))
        >>> pairs = {"a": points[:, None], "b": points[None, :]}
        >>> chunk_layer(lambda a, b: np.linalg.norm(a - b, axis=-1), pairs, 4096, 2).shape
        (200, 200)
    """
    if not isinstance(inputs, Mapping):
        raise _arguments.wrong_type("inputs", "a dict of the layer's arguments", inputs)
    arrays = leaves(inputs)
    dims = batch_dims({name_of("inputs", path): a for path, a in arrays.items()}, no_batch_dims)
    plan = _core.ChunkPlan(dims, _options(chunk_size, max_chunk_size, memory_budget))
    result = NewResult(dims) if _out is None else GivenResult(_out, dims, bool(_add_into_out))
    sources = {path: Rows(array, dims) for path, array in arrays.items()}
    libraries = {source.library for source in sources.values()}
    # JAX runs ahead of Python, and would report a lack of memory too late to try again.
    must_wait = JAX in libraries and isinstance(chunk_size, str)

    def evaluate(start: int, stop: int) -> Any:
        chunk = {path: source.read(start, stop) for path, source in sources.items()}
        outputs = layer(**map_with_paths(lambda path, _: chunk.get(path), inputs))
        return JAX.wait_for(outputs) if must_wait else outputs

    while rows := plan.chunk():
        try:
            if plan.measuring():
                outputs, used = _memory.measure(functools.partial(evaluate, *rows), libraries)
                used += sum(source.bytes_copied(rows[1] - rows[0]) for source in sources.values())
            else:
                outputs, used = evaluate(*rows), 0
        except Exception as error:
            if _memory.is_out_of_memory(error) and plan.shrink():
                continue
            raise
        result.store(*rows, outputs)
        del outputs  # Otherwise two chunks would be in memory at once.
        plan.advance(used)
    return result.finish()


def _options(size: Any, most: Any, budget: Any) -> _core.ChunkOptions:
    if isinstance(size, str) and size != "auto":
        raise ValueError(f"chunk_size is {size!r}; it must be an integer or 'auto'")
    return _core.ChunkOptions(
        None if isinstance(size, str) else _arguments.integer(size, "chunk_size"),
        _arguments.optional_integer(most, "max_chunk_size"),
        _arguments.optional_integer(budget, "memory_budget"),
    )

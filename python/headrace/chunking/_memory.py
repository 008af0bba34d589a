"""Measures a chunk's memory use, and recognises out-of-memory errors."""

import contextlib
import sys
import tracemalloc
import weakref
from collections.abc import Callable, Collection, Iterator
from typing import Any

from headrace.chunking._libraries import JAX, TORCH, NumPy

# PyTorch on the CPU, and JAX, raise a plain RuntimeError, recognisable only by its text.
_SIGNS = ("out of memory", "can't allocate memory", "not enough memory", "resource_exhausted")


def is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, MemoryError) or type(error).__name__ == "OutOfMemoryError":
        return True
    return isinstance(error, RuntimeError) and any(sign in str(error).lower() for sign in _SIGNS)


def measure(evaluate: Callable[[], Any], libraries: Collection[NumPy]) -> tuple[Any, int]:
    """What `evaluate` returns, and the most bytes that it held at once."""
    if JAX in libraries:
        trace = sys.modules["jax"].make_jaxpr(evaluate)()
        return evaluate(), _bytes_in_trace(trace.jaxpr)
    with (_torch_peak if TORCH in libraries else _traced_peak)() as peak:
        return evaluate(), peak()


@contextlib.contextmanager
def _traced_peak() -> Iterator[Callable[[], int]]:
    """Measures peak memory with tracemalloc, to which NumPy reports its arrays."""
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    tracemalloc.reset_peak()
    before, _ = tracemalloc.get_traced_memory()
    try:
        yield lambda: tracemalloc.get_traced_memory()[1] - before
    finally:
        if not was_tracing:
            tracemalloc.stop()


@contextlib.contextmanager
def _torch_peak() -> Iterator[Callable[[], int]]:
    """Measures peak memory from operators' results, since the CPU's allocator keeps no count."""
    from torch.utils._python_dispatch import TorchDispatchMode
    from torch.utils._pytree import tree_leaves

    torch = TORCH.module
    alive: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
    peak = 0

    def storages(tree: Any) -> set[Any]:
        tensors = (leaf for leaf in tree_leaves(tree) if isinstance(leaf, torch.Tensor))
        return {each.untyped_storage() for each in tensors if each.layout == torch.strided}

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(
            self, operator: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            nonlocal peak
            result = operator(*args, **kwargs or {})
            for storage in storages(result) - storages((args, kwargs)):
                alive[storage] = storage.nbytes()
            peak = max(peak, sum(alive.values()))
            return result

    with Watch():
        yield lambda: peak


def _bytes_in_trace(jaxpr: Any) -> int:
    """The bytes of all values in a trace, which is an upper bound on peak memory."""
    total = 0
    for equation in jaxpr.eqns:
        inner = [getattr(value, "jaxpr", value) for value in equation.params.values()]
        within = sum(_bytes_in_trace(each) for each in inner if hasattr(each, "eqns"))
        made = sum(value.aval.size * value.aval.dtype.itemsize for value in equation.outvars)
        total += max(within, made)
    return total

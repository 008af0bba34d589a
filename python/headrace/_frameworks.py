"""Hands batches to PyTorch and JAX, which are imported only here, and only on request."""

import functools
import importlib
import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

from headrace import _arguments
from headrace._gpu_array import GpuArray
from headrace._jax import ToJax

Convert: TypeAlias = Callable[[Any], Any]


def require(module: str, user: str, extra: str = "torch") -> Any:
    """Imports an optional dependency, or says how to get it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        package = module if module in ("jax", "tensorflow") else f"'headrace[{extra}]'"
        raise ModuleNotFoundError(
            f"{user} needs {module}; run: pip install {package}", name=module
        ) from None


def converter(framework: str, device: object, pin_memory: bool) -> Convert | None:
    """The conversion for each array, or None if none is needed. No array on the CPU is copied."""
    if _arguments.text(framework, "framework") not in ("numpy", "torch", "jax"):
        raise ValueError(f"framework {framework!r} is not one of numpy, torch, jax")
    if framework == "torch":
        torch = require("torch", "framework='torch'")
        on_host = _to_torch(torch, device, pin_memory)
        # In PyTorch's own memory, a tensor may go to other streams by `record_stream`.
        return lambda array: (
            torch.from_dlpack(array).clone().to(device)
            if isinstance(array, GpuArray)
            else on_host(array)
        )
    if pin_memory:
        raise ValueError(f"pin_memory is for framework='torch', not {framework!r}")
    if framework == "jax":
        return ToJax(require("jax", "framework='jax'"), device)
    if device is not None and str(device) != "cpu":
        raise ValueError(
            f"NumPy has no device {str(device)!r}; a CUDA GPU needs framework='torch' or 'jax'"
        )
    return None


def for_batches(convert: Convert | None, ranks: int) -> Convert | None:
    """The conversion for a whole batch, where the world size is `ranks`."""
    if isinstance(convert, ToJax):
        return functools.partial(convert.batch, ranks=ranks)
    return convert and (lambda batch: {name: convert(array) for name, array in batch.items()})


def can_pin() -> bool:
    """Whether memory can be pinned. Warns if not, as PyTorch's own loader does."""
    if require("torch", "pin_memory").cuda.is_available():
        return True
    warnings.warn("pin_memory has no effect, since there is no CUDA GPU", stacklevel=2)
    return False


def _to_torch(torch: Any, device: object, pin_memory: bool) -> Convert:
    from_numpy: Convert = torch.from_numpy
    try:
        target = torch.device("cpu" if device is None else device)
    except RuntimeError as error:
        raise ValueError(f"device {str(device)!r} is not available: {error}") from None
    if target.type == "cpu":
        if pin_memory and can_pin():
            return lambda array: from_numpy(array).pin_memory()
        return from_numpy
    if target.type != "cuda":
        raise ValueError(f"device {str(device)!r} is not one of 'cpu', 'cuda' and 'cuda:N'")
    found = torch.cuda.device_count() if torch.cuda.is_available() else 0
    if (target.index or 0) >= found:
        raise _arguments.no_gpu(device, "PyTorch", found)
    # PyTorch caches pinned blocks, and reuses a block only after the copy from it has ended.
    return lambda array: from_numpy(array).pin_memory().to(target, non_blocking=True)

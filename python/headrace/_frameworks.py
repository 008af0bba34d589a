"""Hands batches to PyTorch and JAX, which are imported only here, and only on request."""

import importlib
import warnings
from collections.abc import Callable
from typing import Any, TypeAlias

from headrace import _arguments
from headrace._gpu_array import GpuArray

Convert: TypeAlias = Callable[[Any], Any]

_NO_GPU = "device {!r} needs a CUDA GPU, and {} finds {}; pass device='cpu'"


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
    """What to do to each array, or None for nothing. No array on the CPU is copied."""
    if _arguments.text(framework, "framework") not in ("numpy", "torch", "jax"):
        raise ValueError(f"framework {framework!r} is not one of numpy, torch, jax")
    if framework == "torch":
        torch = require("torch", "framework='torch'")
        on_host = _to_torch(torch, device, pin_memory)
        return _by_place(on_host, lambda array: torch.from_dlpack(array).to(device))
    if pin_memory:
        raise ValueError(f"pin_memory is for framework='torch', not {framework!r}")
    if framework == "jax":
        return _to_jax(device)
    if device is not None and str(device) != "cpu":
        raise ValueError(
            f"NumPy has no device {str(device)!r}; a CUDA GPU needs framework='torch' or 'jax'"
        )
    return None


def _by_place(on_host: Convert, on_gpu: Convert) -> Convert:
    return lambda array: on_gpu(array) if isinstance(array, GpuArray) else on_host(array)


def can_pin() -> bool:
    """Warns if not, as PyTorch's own loader does."""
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
        raise ValueError(_NO_GPU.format(str(device), "PyTorch", found or "none"))
    # PyTorch keeps pinned blocks for reuse, each only once the copy from it has ended.
    return lambda array: from_numpy(array).pin_memory().to(target, non_blocking=True)


def _to_jax(device: object) -> Convert:
    jax = require("jax", "framework='jax'")
    target = device
    if not isinstance(device, jax.Device):
        name = "cpu" if device is None else _arguments.text(device, "device")
        platform, _, number = name.partition(":")
        if platform not in ("cpu", "cuda") or not (number or "0").isdecimal():
            raise ValueError(f"device {name!r} is not one of 'cpu', 'cuda' and 'cuda:N'")
        try:
            devices = jax.local_devices(backend=platform)
        except RuntimeError:
            devices = []
        if int(number or 0) >= len(devices):
            raise ValueError(_NO_GPU.format(name, "JAX", len(devices) or "none"))
        target = devices[int(number or 0)]
    return _by_place(
        lambda array: jax.device_put(array, target, may_alias=True),
        lambda array: jax.device_put(
            jax.numpy.from_dlpack(array), None if device is None else target
        ),
    )

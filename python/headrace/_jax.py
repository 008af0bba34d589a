"""Hands batches to JAX."""

from typing import Any

import numpy as np

from headrace import _arguments, _core
from headrace._arguments import Array, Columns
from headrace._gpu_array import GpuArray

_KEEP_64_BITS = "set jax.config.update('jax_enable_x64', True)"


class ToJax:
    """Converts arrays for JAX. Without a device they are uncommitted, and follow the model."""

    def __init__(self, jax: Any, device: object) -> None:
        self._jax = jax
        is_jaxs = device is None or isinstance(device, jax.Device | jax.sharding.Sharding)
        self._target: Any = device if is_jaxs else _named(jax, _arguments.text(device, "device"))

    def __call__(self, array: Any) -> Any:
        return self._jax.device_put(self._readable(array), self._target, may_alias=True)

    def batch(self, batch: Columns, ranks: int) -> dict[str, Any]:
        """Converts a batch. A sharding over several processes joins the batches of all `ranks`."""
        if not self._jax.config.jax_enable_x64:
            _require_fit_in_32_bits(batch)
        if getattr(self._target, "is_fully_addressable", True):
            return {name: self(array) for name, array in batch.items()}
        if any(name.rpartition("/")[2] == "edge_index" for name in batch):
            raise ValueError(
                "graphs differ in size between ranks, so a sharding over several processes cannot "
                "join them; use PackedGraphs"
            )
        join = self._jax.make_array_from_process_local_data
        return {
            name: join(
                self._target, self._readable(array), (ranks * array.shape[0], *array.shape[1:])
            )
            for name, array in batch.items()
        }

    def _readable(self, array: Any) -> Any:
        return self._jax.numpy.from_dlpack(array) if isinstance(array, GpuArray) else array


def _named(jax: Any, name: str) -> Any:
    platform, _, number = name.partition(":")
    if platform not in ("cpu", "cuda") or not (number or "0").isdecimal():
        raise ValueError(f"device {name!r} is not one of 'cpu', 'cuda' and 'cuda:N'")
    try:
        devices = jax.local_devices(backend=platform)
    except RuntimeError:
        devices = []
    if int(number or 0) >= len(devices):
        raise _arguments.no_gpu(name, "JAX", len(devices))
    return devices[int(number or 0)]


def _require_fit_in_32_bits(batch: Columns) -> None:
    """Refuses 64-bit arrays that JAX would destroy by silently narrowing them to 32 bits."""
    on_host = {k: v for k, v in batch.items() if isinstance(v, np.ndarray) and v.size}
    limits = np.iinfo(np.int32)
    for name, array in on_host.items():
        if array.dtype == np.int64 and (array.min() < limits.min or array.max() > limits.max):
            raise ValueError(f"{name!r} has values that JAX's int32 cannot hold; {_KEEP_64_BITS}")
        if name.rpartition("/")[2] == "center" and array.dtype == np.float64:
            scale = on_host.get(name.removesuffix("center") + "scale")
            if scale is not None and scale.dtype == np.float32:
                raise ValueError(
                    f"{name!r} is too far from the origin for float32; {_KEEP_64_BITS}"
                )
        if name.rpartition("/")[2] == "x" and array.dtype == np.float64:
            axes = [on_host[key] for axis in "xyz" if (key := name[:-1] + axis) in on_host]
            length = max(float(np.ptp(axis)) for axis in axes)
            magnitude = max(float(np.abs(axis).max()) for axis in axes)
            # A few rows of a table may lie close by chance, unlike the points of a whole shape.
            are_shapes = array.ndim == 3 and array.shape[1] > 1
            is_small = length > 0 and not _core.float32_resolves(length, magnitude)
            if is_small and (are_shapes or any(map(_mostly_merges, axes))):
                raise ValueError(
                    f"JAX's float32 cannot resolve points that are {length:g} across and lie "
                    f"{magnitude:g} from the origin; to keep float64 {_KEEP_64_BITS}, or translate "
                    "the shape to the origin"
                )


def _mostly_merges(values: Array) -> bool:
    return 2 * len(np.unique(values.astype(np.float32))) < len(np.unique(values))

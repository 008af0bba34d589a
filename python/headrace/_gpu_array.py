"""Arrays on a GPU, and their passage to and from other libraries through DLPack."""

import contextlib
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from headrace import _core

_DLPACK_HOST = (1, 0)
_DLPACK_CUDA = 2


class GpuArray:
    """A result of the CUDA back end. It is complete, and so may be read on any stream.

    `torch.from_dlpack`, `jax.numpy.from_dlpack` and `cupy.from_dlpack` take it without a copy.
    `numpy.asarray` copies it to the host.
    """

    __slots__ = ("_elements",)

    def __init__(self, elements: _core.GpuElements) -> None:
        self._elements = elements

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._elements.shape())

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._elements.dtype())

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<GpuArray of {self.dtype}, with shape {self.shape}>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a GPU cannot reach NumPy without a copy")
        return np.asarray(self._elements.to_host(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        exported: Any = self._elements.exported()
        kind, number = exported.__dlpack_device__()
        return kind, number

    def __dlpack__(
        self,
        *,
        stream: object = None,  # No work is pending that the consumer's stream could wait for.
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        exported: Any
        if dl_device is None or tuple(dl_device) == self.__dlpack_device__():
            exported = (self._elements.copy() if copy else self._elements).exported()
        elif tuple(dl_device) == _DLPACK_HOST and copy is not False:
            exported = self._elements.to_host()
        else:
            raise BufferError(f"the array is on device {self.__dlpack_device__()}, not {dl_device}")
        if max_version is None:
            return exported.__dlpack__()
        return exported.__dlpack__(max_version=max_version)


def on_gpu(values: Any, name: str) -> GpuArray | None:
    """The same elements, if `values` is any library's array on a CUDA GPU."""
    if isinstance(values, GpuArray):
        return values
    if not hasattr(values, "__dlpack_device__") or values.__dlpack_device__()[0] != _DLPACK_CUDA:
        return None
    if not getattr(values, "requires_grad", False):
        with contextlib.suppress(TypeError):
            return GpuArray(_core.GpuElements.imported(values))
    raise TypeError(
        f"{name} is on a GPU, so it must be contiguous, need no gradient, and hold bool, int32, "
        "int64, float32 or float64"
    )

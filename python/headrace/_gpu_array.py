"""Arrays on a GPU, and their passage to and from other libraries through DLPack."""

import contextlib
import sys
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from headrace import _core, _xla_loans

_DLPACK_HOST = (1, 0)
_DLPACK_CUDA = 2
_DEFAULT_STREAM = 1


class GpuArray:
    """An array on a GPU, as calls with `backend="cuda"` return. Do not make one yourself.

    `torch.from_dlpack`, `jax.numpy.from_dlpack` and `cupy.from_dlpack` take it without a copy, and
    `numpy.asarray` copies it to the host. It is complete when you get it, and so may be read on any
    stream. See [Sampling on a GPU](../gpu.md).
    """

    __slots__ = ("_elements",)

    def __init__(self, elements: _core.GpuElements) -> None:
        self._elements = elements

    @property
    def shape(self) -> tuple[int, ...]:
        """The length along each axis."""
        return tuple(self._elements.shape())

    @property
    def dtype(self) -> np.dtype[Any]:
        """The type of the elements, as NumPy names it."""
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
        gpu = self._elements.gpu()
        return _DLPACK_HOST if gpu < 0 else (_DLPACK_CUDA, gpu)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        exported: Any
        if dl_device is None or tuple(dl_device) == self.__dlpack_device__():
            consumer = sys._getframe(1).f_globals.get("__name__", "").partition(".")[0]
            exported = _exported(
                self._elements.copy() if copy else self._elements, stream, consumer
            )
        elif tuple(dl_device) == _DLPACK_HOST and copy is not False:
            exported = self._elements.to_host()
        else:
            raise BufferError(f"the array is on device {self.__dlpack_device__()}, not {dl_device}")
        if max_version is None:
            return exported.__dlpack__()
        return exported.__dlpack__(max_version=max_version)


def _exported(elements: _core.GpuElements, stream: int | None, consumer: str) -> Any:
    """No work is pending that `stream` could wait for. It says when the memory may be reused, but
    only if the consumer works on that stream, and keeps it for as long as the array."""
    if consumer == "jax":
        gpu = elements.gpu()
        return elements.exported([], _xla_loans.lend(elements, gpu if gpu >= 0 else None))
    if consumer == "torch" or stream == _DEFAULT_STREAM:
        return elements.exported([_DEFAULT_STREAM, stream or _DEFAULT_STREAM], elements)
    return elements.exported(None, elements)


def on_gpu(values: Any, name: str) -> GpuArray | None:
    """The same elements, if `values` is any library's array on a CUDA GPU."""
    if isinstance(values, GpuArray):
        return values
    if not hasattr(values, "__dlpack_device__") or values.__dlpack_device__()[0] != _DLPACK_CUDA:
        return None
    if not getattr(values, "requires_grad", False):
        stream = _core.GpuElements.stream(values.__dlpack_device__()[1])
        with contextlib.suppress(TypeError, BufferError):
            return GpuArray(_core.GpuElements.imported(values.__dlpack__(stream=stream)))
    raise TypeError(
        f"{name} is on a GPU, so it must be contiguous, need no gradient, and hold bool, int32, "
        "int64, float32 or float64"
    )

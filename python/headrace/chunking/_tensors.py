"""Small helpers that models written for OpenFold expect."""

import math
import sys
from collections.abc import Iterable
from typing import Any, SupportsIndex

from headrace import _arguments
from headrace.chunking._libraries import library_of


def permute_final_dims(tensor: Any, inds: Iterable[SupportsIndex]) -> Any:
    """Returns the array with its last `len(inds)` dimensions reordered.

    Args:
        inds: The new order of those dimensions, which are numbered from 0.
    """
    library = library_of(tensor, "tensor")
    order = [_arguments.integer(index, "each of inds") for index in inds]
    if sorted(order) != list(range(len(order))):
        raise ValueError(f"inds is {order}; it must hold each of 0 to {len(order) - 1} once")
    kept = _dims_before(tensor, len(order), "the length of inds")
    return library.permute(tensor, [*range(kept), *(kept + index for index in order)])


def flatten_final_dims(t: Any, no_dims: SupportsIndex) -> Any:
    """Returns the array with its last `no_dims` dimensions made one."""
    library_of(t, "t")
    kept = _dims_before(t, _arguments.integer(no_dims, "no_dims"), "no_dims")
    return t.reshape((*t.shape[:kept], math.prod(t.shape[kept:])))


def add(m1: Any, m2: Any, inplace: bool) -> Any:
    """Returns the sum, which with `inplace` is written into `m1` if its library allows that."""
    if not inplace:
        return m1 + m2
    m1 += m2
    return m1


def is_fp16_enabled() -> bool:
    """Tests whether PyTorch autocasts to float16 here, on the GPU or the CPU."""
    torch = sys.modules.get("torch")
    return torch is not None and any(
        torch.is_autocast_enabled(device) and torch.get_autocast_dtype(device) == torch.float16
        for device in ("cuda", "cpu")
    )


def _dims_before(array: Any, final: int, name: str) -> int:
    if not 0 <= final <= array.ndim:
        raise ValueError(f"{name} is {final}, but the array has {array.ndim} dimensions")
    return int(array.ndim) - final

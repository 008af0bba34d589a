"""The differences between array libraries. PyTorch and JAX are used only if already imported."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from headrace import _arguments


class NumPy:
    """The operations that chunking needs. Subclasses override them for the other libraries."""

    @property
    def module(self) -> Any:
        return np

    def is_dense(self, array: Any) -> bool:
        """Whether the array can be reshaped without a copy."""
        return bool(array.flags.c_contiguous)

    def permute(self, array: Any, order: Sequence[int]) -> Any:
        return array.transpose(order)

    def should_join(self, chunk: Any) -> bool:
        """Whether to concatenate such chunks at the end, rather than write each in place."""
        return False

    def empty_like(self, array: Any, shape: Sequence[int]) -> Any:
        return np.empty_like(array, shape=shape, order="C")

    def adopt(self, values: Any, target: Any) -> Any:
        """`values` in a form that can be assigned to `target`, or None if that would truncate."""
        values = np.asanyarray(values)
        return values if np.can_cast(values.dtype, target.dtype, "same_kind") else None


class Torch(NumPy):
    @property
    def module(self) -> Any:
        return sys.modules["torch"]

    def is_dense(self, array: Any) -> bool:
        return bool(array.is_contiguous())

    def permute(self, array: Any, order: Sequence[int]) -> Any:
        return array.permute(order)

    def should_join(self, chunk: Any) -> bool:
        # The backward pass of each assignment to a slice would copy the whole gradient.
        return bool(chunk.requires_grad)

    def empty_like(self, array: Any, shape: Sequence[int]) -> Any:
        return array.new_empty(shape)

    def adopt(self, values: Any, target: Any) -> Any:
        values = self.module.as_tensor(values, device=target.device)
        return values if self.module.can_cast(values.dtype, target.dtype) else None


class Jax(NumPy):
    @property
    def module(self) -> Any:
        return sys.modules["jax"].numpy

    def is_dense(self, array: Any) -> bool:
        return False  # JAX has no views.

    def should_join(self, chunk: Any) -> bool:
        return True

    def wait_for(self, tree: Any) -> Any:
        return sys.modules["jax"].block_until_ready(tree)


NUMPY, TORCH, JAX = NumPy(), Torch(), Jax()


def library_of(array: object, name: str) -> NumPy:
    if isinstance(array, np.ndarray | np.generic):
        return NUMPY
    for library, module, kind in ((TORCH, "torch", "Tensor"), (JAX, "jax", "Array")):
        if isinstance(array, getattr(sys.modules.get(module), kind, ())):
            return library
    raise _arguments.wrong_type(name, "an array of NumPy, PyTorch or JAX", array)

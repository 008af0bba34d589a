"""The tensors of PyTorch and JAX, for calls that give what they are given.

Neither library is imported here unless the caller has already made one of its tensors.
"""

import importlib
import sys
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeAlias

#: Takes an order, (..., dims) points and further arrays of the shape (...). It gives a scalar
#: field's derivatives from that order on, as `ORDERS` lists them.
Derivatives: TypeAlias = Callable[..., Sequence[Any]]

#: The orders that come together. A field has none but these.
ORDERS = {0: (0, 1), 2: (2,)}


class Library(Protocol):
    def floating(self, values: Any) -> Any:
        """As float32 or float64."""

    def like(self, values: Any, model: Any) -> Any:
        """A tensor with the type and device of `model`."""

    def differentiable(
        self,
        derivatives: Derivatives,
        points: Any,
        constants: Sequence[Any],
        count: int,
        on_gpu: bool,
    ) -> tuple[Any, ...]:
        """A field's value and, if `count` is 2, its gradient, as functions of the points.

        `constants` are broadcast to a value for each point. With `on_gpu`, `derivatives` takes
        tensors where they are, and else NumPy arrays.
        """


def library_of(values: object) -> Library | None:
    for name, kind in (("torch", "Tensor"), ("jax", "Array")):
        if isinstance(values, getattr(sys.modules.get(name), kind, ())):
            library: Library = importlib.import_module(f"headrace._{name}_fields")
            return library
    return None


def no_derivative(order: int) -> NotImplementedError:
    return NotImplementedError(
        f"signed distance has no derivative of order {order}; differentiate the loss by the "
        "weights alone, as with loss.backward(inputs=list(model.parameters()))"
    )


def no_derivative_by_params() -> NotImplementedError:
    return NotImplementedError(
        "signed distance has no derivative by params; detach them, or stop their gradient"
    )

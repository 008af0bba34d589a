"""`_tensors.Library` for JAX."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from headrace import _tensors
from headrace._gpu_array import GpuArray
from headrace._tensors import Derivatives


def floating(values: Any) -> Any:
    if jnp.issubdtype(values.dtype, jnp.floating):
        return values.astype(jnp.promote_types(values.dtype, jnp.float32))
    if not jnp.issubdtype(values.dtype, jnp.integer):
        raise TypeError(f"the array must hold real numbers, not {values.dtype}")
    return values.astype(float)


def like(values: Any, model: Any) -> Any:
    return jnp.asarray(values, model.dtype)


def differentiable(
    derivatives: Derivatives, points: Any, constants: Sequence[Any], count: int, on_gpu: bool
) -> tuple[Any, ...]:
    batch = points.shape[:-1]
    arrays = [_constant(jnp.asarray(each)) for each in constants]
    operands = [
        points,
        *(
            jnp.broadcast_to(a.reshape(batch if a.size == math.prod(batch) else ()), batch)
            for a in arrays
        ),
    ]
    evaluate = functools.partial(_evaluate, derivatives, on_gpu)
    known = evaluate(0, operands)
    return tuple(_derivative(evaluate, i, known[i:], operands) for i in range(count))


def _evaluate(derivatives: Derivatives, on_gpu: bool, order: int, operands: list[Any]) -> Any:
    """The derivatives from `order` on, as constants."""
    points, *others = operands = jax.lax.stop_gradient(operands)
    if not any(isinstance(each, jax.core.Tracer) for each in operands):
        found = derivatives(order, points if on_gpu else np.asarray(points), *others)
        device = points.device if points.committed and len(points.devices()) == 1 else None
        return tuple(
            jax.device_put(jnp.from_dlpack(a) if isinstance(a, GpuArray) else a, device)
            for a in found
        )

    def on_host(*arrays: Any) -> Any:
        return tuple(map(np.asarray, derivatives(order, *map(np.asarray, arrays))))

    # A bad argument raises its own error now, and not XLA's once the program runs.
    on_host(np.empty((0, *points.shape[-1:]), points.dtype), *(np.empty(0) for _ in others))
    results = tuple(
        jax.ShapeDtypeStruct(points.shape[:-1] + own * points.shape[-1:], points.dtype)
        for own in _tensors.ORDERS[order]
    )
    return jax.pure_callback(on_host, results, *operands, vmap_method="broadcast_all")


@functools.partial(jax.custom_jvp, nondiff_argnums=(0, 1))
def _derivative(evaluate: Any, order: int, known: tuple[Any, ...], operands: list[Any]) -> Any:
    """Makes the first of `known`, the field's derivatives from `order` on, a function of points."""
    return known[0]


@_derivative.defjvp
def _derivative_jvp(evaluate: Any, order: int, primals: Any, tangents: Any) -> Any:
    (known, operands), step = primals, tangents[1][0]
    if len(known) == 1 and order + 1 not in _tensors.ORDERS:
        raise _tensors.no_derivative(order + 1)
    slope = _derivative(evaluate, order + 1, known[1:] or evaluate(order + 1, operands), operands)
    change = (slope * (step[..., None, :] if order == 1 else step)).sum(-1)
    return _derivative(evaluate, order, known, operands), change


@jax.custom_jvp
def _constant(values: Any) -> Any:
    return values


@_constant.defjvp
def _constant_jvp(primals: Any, tangents: Any) -> Any:
    raise _tensors.no_derivative_by_params()

"""`_tensors.Library` for JAX."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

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
    operands = [
        points,
        *(jnp.broadcast_to(jnp.asarray(each), points.shape[:-1]) for each in constants),
    ]
    evaluate = functools.partial(_evaluate, derivatives, on_gpu)
    known = evaluate(0, operands)
    return tuple(_derivative(evaluate, i, known[i:], operands) for i in range(count))


def _evaluate(derivatives: Derivatives, on_gpu: bool, order: int, operands: Sequence[Any]) -> Any:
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


def _derivative(evaluate: Any, order: int, known: Sequence[Any], operands: Sequence[Any]) -> Any:
    """Makes the first of `known`, the field's derivatives from `order` on, a function of points."""
    return _DERIVATIVE.bind(*known, *operands, evaluate=evaluate, order=order, count=len(known))


def _jvp(primals: Any, tangents: Any, evaluate: Any, order: int, count: int) -> Any:
    known, operands, (step, *others) = primals[:count], primals[count:], tangents[count:]
    if not all(isinstance(each, ad.Zero) for each in others):
        raise _tensors.no_derivative_by_params()
    if count == 1 and order + 1 not in _tensors.ORDERS:
        raise _tensors.no_derivative(order + 1)
    step = ad.instantiate_zeros(step)
    slope = _derivative(evaluate, order + 1, known[1:] or evaluate(order + 1, operands), operands)
    change = (slope * (step[..., None, :] if order == 1 else step)).sum(-1)
    return _derivative(evaluate, order, known, operands), change


def _batch(arrays: Any, axes: Any, **settings: Any) -> Any:
    pairs = list(zip(arrays, axes, strict=True))
    size = next(each.shape[axis] for each, axis in pairs if axis is not None)
    stacked = [
        jnp.broadcast_to(each, (size, *each.shape)) if axis is None else jnp.moveaxis(each, axis, 0)
        for each, axis in pairs
    ]
    return _DERIVATIVE.bind(*stacked, **settings), 0


# jax.custom_jvp would be shorter, but `scan` forgets its rule after the first differentiation, and
# the second derivative would silently be zero.
_DERIVATIVE = Primitive("headrace_derivative")
_DERIVATIVE.def_impl(lambda known, *_, **settings: known)
_DERIVATIVE.def_abstract_eval(lambda known, *_, **settings: known)
mlir.register_lowering(_DERIVATIVE, lambda context, known, *_, **settings: [known])
ad.primitive_jvps[_DERIVATIVE] = _jvp
batching.primitive_batchers[_DERIVATIVE] = _batch

"""Keeps the arrays that JAX has borrowed until its queued work has ended.

XLA lets go of a borrowed buffer as soon as the work that reads it is queued, on a stream that it
never names. That stream runs in order, so the buffer is free once a later computation is ready.
"""

import collections
import importlib
import weakref
from typing import Any


class _Token:
    """What JAX holds in the array's stead."""


# JAX may let go on any thread, and a deque's ends are safe to share.
_returned: collections.deque[tuple[object, int | None]] = collections.deque()
_fenced: collections.deque[tuple[object, Any]] = collections.deque()


def lend(elements: object, gpu: int | None) -> object:
    """An owner for the export of `elements`, which lie on that GPU, or else on the host."""
    _settle()
    token = _Token()
    weakref.finalize(token, _returned.append, (elements, gpu)).atexit = False
    return token


def _settle() -> None:
    returned = _drained(_returned)
    try:
        fences = {gpu: _fence_on(gpu) for gpu in {gpu for _, gpu in returned}}
    except BaseException:
        _returned.extend(returned)
        raise
    _fenced.extend((elements, fences[gpu]) for elements, gpu in returned)
    _fenced.extend([loan for loan in _drained(_fenced) if not loan[1].is_ready()])


def _drained(queue: collections.deque[Any]) -> list[Any]:
    items = []
    try:
        while True:
            items.append(queue.popleft())
    except IndexError:
        return items


def _fence_on(gpu: int | None) -> Any:
    jax = importlib.import_module("jax")
    devices = jax.local_devices(backend="cpu" if gpu is None else "cuda")
    device = next(one for one in devices if gpu is None or one.local_hardware_id == gpu)
    with jax.ensure_compile_time_eval(), jax.transfer_guard("allow"):
        return jax.device_put(0, device) + 1

"""Decides which points `source[i]` gives: the same every time, except within a DataLoader."""

import contextlib
import contextvars
import sys
from collections.abc import Iterator
from types import FrameType

from headrace import _frameworks, _ranks

# The module from which a DataLoader calls its dataset, in its workers and without them.
_FETCHER = "torch.utils.data._utils.fetch"
_KEPT = "_headrace_draw"

_chosen: contextvars.ContextVar[int | None] = contextvars.ContextVar("draw", default=None)


@contextlib.contextmanager
def chosen(*address: int) -> Iterator[None]:
    """Within it, the points depend on `address` alone."""
    token = _chosen.set(_as_draw(address))
    try:
        yield
    finally:
        _chosen.reset(token)


def fresh() -> int:
    """From PyTorch's generator, which each worker seeds afresh. Ranks often seed theirs alike."""
    torch = _frameworks.require("torch", "a DataLoader's access to a source")
    number = int(torch.randint(2**62, (), device="cpu"))
    return _as_draw((number, (_ranks.group_shard() or (0, 1))[0]))


def for_caller() -> int:
    """The draw for the method of a source that calls this. It is 0 outside a DataLoader.

    A DataLoader may reach a source through a ConcatDataset or a user's own dataset, and tells
    neither, so only the stack shows it. Such a dataset may index the source twice for one of its
    items, and must then get the same points: the draw is kept in the frame of that item.
    """
    if (draw := _chosen.get()) is not None:
        return draw
    if _FETCHER not in sys.modules:
        return 0
    item_frame = None
    frame: FrameType | None = sys._getframe(2)
    while frame is not None:
        if frame.f_code.co_name == "fetch" and frame.f_globals.get("__name__") == _FETCHER:
            kept = (item_frame or frame).f_locals
            if _KEPT not in kept:
                kept[_KEPT] = fresh()
            return int(kept[_KEPT])
        if frame.f_code.co_name == "__getitem__":
            item_frame = frame
        frame = frame.f_back
    return 0


def _as_draw(address: tuple[int, ...]) -> int:
    return hash(address) % (2**64 - 1) + 1

"""Decides which points `source[i]` gives: the same every time, except within a DataLoader."""

import collections
import contextlib
import contextvars
import sys
from collections.abc import Iterator
from types import FrameType

from headrace import _ranks

# The module from which a DataLoader calls its dataset, in its workers and without them.
_FETCHER = "torch.utils.data._utils.fetch"
_KEPT = "_headrace_draw"

_chosen: contextvars.ContextVar[int | None] = contextvars.ContextVar("draw", default=None)


@contextlib.contextmanager
def chosen(*address: int) -> Iterator[None]:
    """Within this context, the points depend on `address` alone."""
    token = _chosen.set(_as_draw(address))
    try:
        yield
    finally:
        _chosen.reset(token)


def for_caller() -> int:
    """The draw number for the Source method that calls this. It is 0 outside a DataLoader.

    A DataLoader may reach a source through a ConcatDataset or a user's own dataset, and tells
    neither, so only the call stack reveals the DataLoader. Such a dataset may index the source
    twice for one of its items, and must then get the same points. A draw therefore belongs to one
    row of one batch.
    """
    if (draw := _chosen.get()) is not None:
        return draw
    if _FETCHER not in sys.modules:
        return 0
    item_frame = None
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        name, module = frame.f_code.co_name, frame.f_globals.get("__name__", "")
        if name == "fetch" and module == _FETCHER:
            return _draw_for_row(frame, item_frame)
        if name == "__getitem__" or (name == "__getitems__" and not module.startswith("torch.")):
            item_frame = frame
        frame = frame.f_back
    return 0


def _draw_for_row(batch_frame: FrameType, item_frame: FrameType | None) -> int:
    """A row's draw number. It is cached in the stack frames that make the batch and the row."""
    batch = batch_frame.f_locals
    if _KEPT not in batch:
        # PyTorch reseeds each worker, but ranks often have equal seeds, so the rank is added.
        number = int(sys.modules["torch"].randint(2**62, (), device="cpu"))
        batch[_KEPT] = (number, (_ranks.group_shard() or (0, 1))[0]), collections.Counter()
    address, rows = batch[_KEPT]
    if item_frame is None or hasattr(batch["self"], "dataset_iter"):
        return _as_draw((*address, len(batch.get("data", ()))))  # The rows collected so far.
    item = item_frame.f_locals
    if _KEPT not in item:
        # Each dataset of a StackDataset goes through all rows in its turn.
        dataset = id(item.get(item_frame.f_code.co_varnames[0]))
        rows[dataset] += 1
        item[_KEPT] = _as_draw((*address, rows[dataset]))
    return int(item[_KEPT])


def _as_draw(address: tuple[int, ...]) -> int:
    return hash(address) % (2**64 - 1) + 1

"""Keeps a bare Loader in step with a Lightning trainer."""

import weakref
from typing import Any

from headrace import _core


class EpochSampler:
    """Takes the place of a DataLoader's sampler, whose `set_epoch` Lightning calls.

    Before calling `set_epoch`, Lightning makes two iterators, and later reads the second. It loads
    no state from a checkpoint taken at the end of an epoch, and it ends a resumed epoch by its own
    count of steps.
    """

    def __init__(self, loader: _core.Loader) -> None:
        self._loader = loader
        #: Whether a trainer has called `set_epoch`.
        self.is_driven = False
        self.forget()

    def set_epoch(self, epoch: int) -> None:
        """Advances the loader, and any iterator not yet read, to `epoch` if they are behind."""
        self.is_driven = True
        loader, resumed = self._loader, self._resumed
        iterator = self._unread[-1]() if self._unread else None
        first = loader.state(False).epoch - max(0, len(self._unread) - 1)
        if iterator is None:
            if epoch > first:
                loader.set_epoch(epoch)
            return
        if resumed is None or epoch > first:
            loader.set_epoch(max(epoch, first))
        else:
            loader.load_state(resumed)
            if loader.steps_left() == 0:
                loader.set_epoch(first + 1)
            elif resumed.delivered and self._resumed_steps not in (None, loader.size()):
                raise ValueError(
                    "the batch size or the number of ranks has changed in mid-epoch, and the "
                    "trainer would end this epoch by its old count of steps; resume as before, or "
                    "give the trainer a headrace.lightning.DataModule, which corrects that count"
                )
        iterator.native = loader.next_epoch()
        del self._unread[:-1]

    def note_unread(self, iterator: Any) -> None:
        self._unread.append(weakref.ref(iterator))

    def note_epoch(self, epoch: int) -> None:
        """Records that the user chose `epoch`. A loaded state within that epoch still holds."""
        if self._unread or self._resumed is None or self._resumed.epoch != epoch:
            self.forget()

    def note_state(self, state: _core.LoaderState | None, steps: int | None) -> None:
        """Records that `state` was loaded. `steps` is the length of its epoch, if known."""
        self._unread: list[weakref.ref[Any]] = []
        self._resumed, self._resumed_steps = state, steps

    def forget(self) -> None:
        """Drops the unread iterators and the loaded state, once the loader has moved past them."""
        self.note_state(None, None)

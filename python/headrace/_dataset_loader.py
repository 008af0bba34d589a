"""Loads a Python dataset with the same order and the same state as the library's Loader."""

from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.utils.data import DataLoader, default_collate

from headrace import _draws, _errors, _frameworks
from headrace._loader import Loader
from headrace._source import ArraySource


class Step(NamedTuple):
    """One rank's shard of a step."""

    indices: list[int]
    #: False for filler.
    counts: bool
    #: Seeds the points of any source that the dataset indexes.
    address: tuple[int, ...] = ()


class DatasetLoader:
    """Loads items in PyTorch's worker processes, since Python code makes them.

    Not every batch has room for a mask, so a last step is divided evenly among the ranks and left
    short. Only a rank that would have nothing gets a filler item. If its batch cannot be marked as
    filler, that rank skips the step in evaluation. In training no rank may skip a step, so the rank
    instead holds an item back from the step before.
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int,
        shard: tuple[int, int],
        trains: bool,
        *,
        prefetch: int,
        num_workers: int | None,
        pin_memory: bool,
        skip_errors: bool,
        **order: Any,
    ) -> None:
        self.batch_size, self.rank, self.world_size = batch_size, *shard
        self._trains = trains
        # An array without columns takes no memory, and still numbers the items.
        numbers = ArraySource({type(dataset).__name__: np.empty((len(dataset), 0))})
        # Built only to check the options.
        Loader(numbers, batch_size, rank=self.rank, world_size=self.world_size, **order)
        # `_ahead` is read as far ahead as the workers are, and `_place` tracks the caller.
        self._ahead, self._place = (
            Loader(numbers, batch_size * self.world_size, world_size=1, prefetch=0, **order)
            for _ in range(2)
        )
        workers = (num_workers or 0) if prefetch > 0 else 0
        batches = _Batches(dataset, skip_errors)
        rest = 0 if order["drop_last"] else len(dataset) % (batch_size * self.world_size)
        holds_back = trains and 0 < rest < self.world_size and not batches.has_room_for_mask()
        if holds_back and (batch_size == 1 or len(dataset) == rest):
            raise ValueError(
                f"the last step has {rest} items for {self.world_size} ranks, and the batches have "
                "no room for a mask, so an item would count twice; have the dataset return dicts, "
                "or use drop_last=True or a batch size above 1"
            )
        finder = Loader(numbers, world_size=1, prefetch=0, **order) if holds_back else None
        self._batches = DataLoader(
            batches,
            batch_size=None,
            sampler=_Steps(self._ahead, *shard, finder),
            collate_fn=_unchanged,
            num_workers=workers,
            prefetch_factor=prefetch if workers else None,
            pin_memory=pin_memory and _frameworks.can_pin(),
            # Without its own generator, each epoch would consume the model's random numbers.
            generator=torch.Generator(),
        )

    def __len__(self) -> int:
        return len(self._place)

    def __iter__(self) -> Iterator[Any]:
        places = iter(self._place)
        state = self._place.state_dict()
        self._ahead.load_state_dict(state)
        seed = hash((int(state["seed"]), 0 if state["same_points"] else state["epoch"], self.rank))
        self._batches.generator.manual_seed(seed)
        return self._read(places, iter(self._batches))

    def set_epoch(self, epoch: int) -> None:
        self._place.set_epoch(epoch)

    def state_dict(self) -> dict[str, Any]:
        return self._place.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._place.load_state_dict(state)

    def _steps_left(self) -> int:
        return self._place._steps_left()

    def _read(self, places: Iterator[Any], batches: Iterator[Any]) -> Iterator[Any]:
        for batch, is_usable, skipped in batches:
            for message in skipped:
                _errors.warn_of_item(message, skipped=True)
            next(places)
            if is_usable or self._trains:
                yield batch
            elif len(self) == 1:
                raise ValueError(
                    f"rank {self.rank} has no item to evaluate, and its batch has no room for a "
                    "mask; use fewer ranks, or have the dataset return dicts"
                )
        next(places, None)


class _Steps:
    def __init__(self, joint: Loader, rank: int, world_size: int, finder: Loader | None) -> None:
        """`joint` gives the indices of all ranks together.

        `finder` gives the same indices one at a time. With it, a rank holds an item back for the
        last step instead of getting filler.
        """
        self._joint, self._rank, self._world_size, self._finder = joint, rank, world_size, finder

    def __iter__(self) -> Iterator[Step]:
        state = self._joint.state_dict()
        address = int(state["seed"]), -1 if state["same_points"] else state["epoch"]
        left, stride = state["items"] - state["delivered"], self._joint.batch_size
        for step in self._joint:
            real = step["index"][step["mask"]]
            own = np.array_split(real, self._world_size)[self._rank].tolist()
            left -= len(real)
            if self._finder is not None and 0 < left <= self._rank:
                own.pop()
            elif self._finder is not None and not own:
                # The state cannot hold the item that was held back, so it is looked up again.
                start = max(0, state["items"] - len(real) - stride)
                place = start + (self._rank + 1) * stride // self._world_size - 1
                self._finder.load_state_dict(state | {"delivered": place % state["items"]})
                own = next(iter(self._finder))["index"].tolist()
            if own:
                yield Step(own, True, address)
            else:
                yield Step([int(real[0])], False, (*address, self._rank))


class _Batches:
    """A map-style dataset from a Step to its batch. It runs in the workers."""

    def __init__(self, dataset: Any, skip_errors: bool) -> None:
        self._dataset, self._skip_errors = dataset, skip_errors

    def has_room_for_mask(self) -> bool:
        return self[Step([0], counts=False)][1]

    def __getitem__(self, step: Step) -> tuple[Any, bool, list[str]]:
        """The batch; False if it is filler without a mask; a message for each item skipped."""
        indices, counts, address = step
        made, errors = self._make(indices, address, may_skip=self._skip_errors or not counts)
        skipped = [f"skipped {error}" for error in errors] if counts else []
        stand_ins = iter(range(len(self._dataset)))
        while not made:
            if (index := next(stand_ins, None)) is None:
                raise errors[0]
            made, counts = self._make([index], (*address, -1, *indices), may_skip=True)[0], False

        collate = getattr(self._dataset, "collate_fn", None) or default_collate
        batch = collate(list(made.values()))
        has_room = isinstance(batch, MutableMapping) and "mask" not in batch
        if has_room:
            batch.setdefault("index", torch.tensor([i if counts else -1 for i in made]))
            batch["mask"] = torch.full((len(made),), counts)
        return batch, counts or has_room, skipped

    def _make(
        self, indices: list[int], address: tuple[int, ...], may_skip: bool
    ) -> tuple[dict[int, Any], list[Exception]]:
        made, errors = {}, []
        for index in indices:
            try:
                with _draws.chosen(*address, index):
                    made[index] = self._dataset[index]
            except Exception as error:
                errors.append(_errors.with_label(error, f"item {index}"))
            if errors and not may_skip:
                raise errors[0]
        return made, errors


def _unchanged(batch: Any) -> Any:
    return batch

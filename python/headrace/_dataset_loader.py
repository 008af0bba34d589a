"""Loads a Python dataset in the order, and with the state, that the library's loader has."""

from collections.abc import Iterator, Mapping, MutableMapping
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, default_collate

from headrace import _errors, _frameworks
from headrace._loader import Loader
from headrace._source import ArraySource

#: A rank's indices, and whether they count.
Step = tuple[list[int], bool]


class DatasetLoader:
    """Items are made by PyTorch's worker processes, since they are Python's to make.

    Not every batch has room for a mask, so a last step is shared out evenly and left short. Only a
    rank that would have nothing gets a filler item. With `count_once`, it sits that step out if the
    batch cannot say so.
    """

    def __init__(
        self,
        dataset: Any,
        batch_size: int,
        shard: tuple[int, int],
        count_once: bool,
        *,
        prefetch: int,
        num_workers: int | None,
        pin_memory: bool,
        skip_errors: bool,
        **order: Any,
    ) -> None:
        self.batch_size, self.rank, self.world_size = batch_size, *shard
        self._count_once = count_once
        # An array without columns takes no memory, and still numbers the items.
        numbers = ArraySource({type(dataset).__name__: np.empty((len(dataset), 0))})
        Loader(numbers, batch_size, rank=self.rank, world_size=self.world_size, **order)  # Checks.
        # One is read as far ahead as the workers are, and the other keeps the caller's place.
        self._ahead, self._place = (
            Loader(numbers, batch_size * self.world_size, world_size=1, prefetch=0, **order)
            for _ in range(2)
        )
        workers = (num_workers or 0) if prefetch > 0 else 0
        self._batches = DataLoader(
            _Batches(dataset, skip_errors),
            batch_size=None,
            sampler=_Steps(self._ahead, *shard),
            collate_fn=_unchanged,
            num_workers=workers,
            prefetch_factor=prefetch if workers else None,
            pin_memory=pin_memory and _frameworks.can_pin(),
            # Otherwise each epoch would draw from the model's random numbers.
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
        for batch, is_honest, skipped in batches:
            for message in skipped:
                _errors.warn_of_item(message, skipped=True)
            next(places)
            if is_honest or not self._count_once:
                yield batch
            elif len(self) == 1:
                raise ValueError(
                    f"rank {self.rank} has no item to evaluate, and its batch has no room for a "
                    "mask; use fewer ranks, or have the dataset return dicts"
                )
        next(places, None)


class _Steps:
    def __init__(self, joint: Loader, rank: int, world_size: int) -> None:
        self._joint, self._rank, self._world_size = joint, rank, world_size

    def __iter__(self) -> Iterator[Step]:
        for step in self._joint:
            real = step["index"][step["mask"]]
            own = np.array_split(real, self._world_size)[self._rank]
            yield (own.tolist(), True) if len(own) else ([int(real[0])], False)


class _Batches:
    """Runs in the workers."""

    def __init__(self, dataset: Any, skip_errors: bool) -> None:
        self._dataset, self._skip_errors = dataset, skip_errors

    def __getitem__(self, step: Step) -> tuple[Any, bool, list[str]]:
        """The batch; False if it is filler and cannot say so; a message for each item skipped."""
        indices, counts = step
        made, errors = self._make(indices, may_skip=self._skip_errors or not counts)
        skipped = [f"skipped {error}" for error in errors] if counts else []
        stand_ins = iter(range(len(self._dataset)))
        while not made:
            if (index := next(stand_ins, None)) is None:
                raise errors[0]
            made, counts = self._make([index], may_skip=True)[0], False

        collate = getattr(self._dataset, "collate_fn", None) or default_collate
        batch = collate(list(made.values()))
        has_room = isinstance(batch, MutableMapping) and "mask" not in batch
        if has_room:
            batch.setdefault("index", torch.tensor([i if counts else -1 for i in made]))
            batch["mask"] = torch.full((len(made),), counts)
        return batch, counts or has_room, skipped

    def _make(self, indices: list[int], may_skip: bool) -> tuple[dict[int, Any], list[Exception]]:
        made, errors = {}, []
        for index in indices:
            try:
                made[index] = self._dataset[index]
            except Exception as error:
                errors.append(_errors.with_label(error, f"item {index}"))
            if errors and not may_skip:
                raise errors[0]
        return made, errors


def _unchanged(batch: Any) -> Any:
    return batch

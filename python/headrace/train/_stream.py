"""The training batches of all epochs, as one stream."""

import itertools
import random
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from headrace.lightning import DataModule
from headrace.train._settings import Settings


class Stream:
    """The micro-batches for `steps`, as a single epoch.

    Lightning would cut an update short at the end of each real epoch.
    """

    def __init__(self, data: DataModule, steps: range, settings: Settings, rank: int) -> None:
        self._data, self._steps, self._rank = data, steps, rank
        self._seed, self._micro_batches = settings.seed, settings.micro_batches
        self.seconds_waiting = 0.0

    def __len__(self) -> int:
        return len(self._steps) * self._micro_batches

    def __iter__(self) -> Iterator[Any]:
        epochs = (self._data.train_dataloader() for _ in itertools.count())
        batches = itertools.chain.from_iterable(epochs)
        for step in self._steps:
            for micro_batch in range(self._micro_batches):
                # Dropout and the like then depend on the step alone, and need no checkpoint.
                seed_generators(self._seed, self._rank, step, micro_batch)
                start = time.perf_counter()
                batch = next(batches)
                self.seconds_waiting += time.perf_counter() - start
                yield batch


def seed_generators(*address: int) -> None:
    """Seeds the global generators of Python, NumPy and PyTorch from `address`."""
    # The length tells (1,) from (1, 0).
    (seed,) = np.random.SeedSequence([len(address), *address]).generate_state(1).tolist()
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed(seed)

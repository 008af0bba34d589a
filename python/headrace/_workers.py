"""Makes the copies of a Loader in the workers of a PyTorch DataLoader act as one loader."""

import contextlib
import os
import sys
import tempfile
import weakref
from pathlib import Path
from typing import Any

from headrace import _ranks
from headrace._ranks import Shard

# A worker may read many epochs in one pass of its DataLoader, so the passes' epochs lie far apart.
_EPOCHS_IN_A_PASS = 2**32


def current_worker() -> Any:
    """PyTorch's WorkerInfo, if this process is a worker that iterates an IterableDataset."""
    data = sys.modules.get("torch.utils.data")
    info = None if data is None else data.get_worker_info()
    return info if data and info and isinstance(info.dataset, data.IterableDataset) else None


def shards_in(
    worker: Any, given: tuple[int | None, int | None], group: Shard | None, made_here: bool
) -> tuple[Shard, Shard]:
    """The rank's shard, and the worker's place among those that share the rank's steps.

    Args:
        given: The loader's `rank` and `world_size`.
        group: The process group's shard, if the worker's parent has passed that on.
        made_here: The loader was made in the worker, and so may have been given a share by hand.
    """
    shard = _ranks.find_shard(*given, group)
    if given == (None, None) and shard[1] == 1 and os.environ.get("WORLD_SIZE", "1") != "1":
        raise ValueError(
            "this DataLoader worker cannot see its rank; make the Loader outside the worker, or "
            "give it rank and world_size"
        )
    turns = worker.id, worker.num_workers
    if not made_here or shard[1] % worker.num_workers:
        return shard, turns
    rank, ranks = _ranks.find_shard(fallback=group)
    if shard[1] != ranks * worker.num_workers:
        return shard, turns
    if shard[0] not in (rank * worker.num_workers + worker.id, worker.id * ranks + rank):
        raise ValueError(
            f"a Loader in worker {worker.id} of {worker.num_workers} was given rank {shard[0]} of "
            f"{shard[1]}, which may be the process's or the worker's; leave both out, and the "
            "workers share the batches by themselves"
        )
    return shard, (0, 1)


class Passes:
    """Counts the passes that a DataLoader has made over a loader since its epoch was last chosen.

    Each pass gives new workers a copy of the same loader, which would repeat one epoch for ever.
    The workers cannot tell their parent, so they note each pass in a file, by its base seed.
    """

    def __init__(self, token: str | None = None) -> None:
        """`token` is that of the parent's object, for a process that was spawned."""
        self.token = token or os.urandom(16).hex()
        self._maker = None if token else os.getpid()
        self._counted = False
        weakref.finalize(self, _remove_log, self.token)

    def have_begun(self) -> bool:
        """Whether this process's workers have read from the loader."""
        return _log(self.token, os.getpid()).exists()

    def epochs_to_skip(self, worker: Any) -> int:
        """How far a worker's copy must move on. Only the first call in a worker can say so."""
        if self._counted or self._maker == os.getpid():
            return 0
        self._counted = True
        parent = sys.modules["multiprocessing"].parent_process().pid
        seed = str(worker.seed - worker.id)
        with _log(self.token, parent).open("a+") as log:
            print(seed, file=log, flush=True)
            log.seek(0)
            return list(dict.fromkeys(log.read().split())).index(seed) * _EPOCHS_IN_A_PASS


def _log(token: str, process: int) -> Path:
    return Path(tempfile.gettempdir(), f"headrace-{token}-{process}")


def _remove_log(token: str) -> None:
    with contextlib.suppress(OSError):
        _log(token, os.getpid()).unlink()

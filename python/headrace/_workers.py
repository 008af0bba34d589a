"""Makes the copies of a Loader in the workers of a PyTorch DataLoader act as one loader.

Workers cannot talk to each other or to their parent. They agree through empty files in a temporary
folder, which the parent removes when it exits.
"""

import atexit
import collections
import functools
import hashlib
import multiprocessing
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from headrace import _ranks
from headrace._ranks import Shard

# A worker may read many epochs in one pass of its DataLoader, so passes start far apart.
_EPOCHS_IN_A_PASS = 2**32

_times_started: collections.Counter[str] = collections.Counter()


def current_worker() -> Any:
    """PyTorch's WorkerInfo, if this process is a worker that iterates an IterableDataset."""
    data = sys.modules.get("torch.utils.data")
    info = None if data is None else data.get_worker_info()
    return info if data and info and isinstance(info.dataset, data.IterableDataset) else None


def require_visible_rank(shard: Shard) -> None:
    """Checks a loader that a worker made without a rank: spawning hides the process group."""
    parent_is_a_child = ":" in multiprocessing.current_process().name
    was_spawned = multiprocessing.get_start_method() != "fork"
    may_be_a_rank = (parent_is_a_child and was_spawned) or os.environ.get("WORLD_SIZE", "1") != "1"
    if shard[1] == 1 and may_be_a_rank and _ranks.group_shard() is None:
        raise ValueError(
            "this DataLoader worker cannot see its rank; make the Loader outside the worker, or "
            "give it rank and world_size"
        )


def dataset_divides_work() -> bool:
    """Whether the code that iterates the loader asks PyTorch how many workers there are.

    That is how PyTorch's manual has a dataset shard its data, as with `islice`. To shard it again
    would lose data, and the loader cannot see what becomes of its batches.
    """
    return _dataset_uses("get_worker_info", "num_workers")


def dataset_tells_workers_apart() -> bool:
    """Whether the dataset reads its worker info, and so may give each worker another loader."""
    return _dataset_uses("get_worker_info")


def _dataset_uses(*names: str) -> bool:
    frame: FrameType | None = sys._getframe()
    while frame is not None and not frame.f_globals.get("__name__", "").startswith("torch."):
        if set(names) <= set(frame.f_code.co_names):
            return True
        frame = frame.f_back
    return False


def claimed_turns(worker: Any, epoch: str) -> Iterator[Shard]:
    """Claims this worker's turns at an epoch of a loader that other workers may not have.

    A turn is a worker's round-robin shard of the epoch's steps. `epoch` is text that is equal only
    for loaders that give the same batches. If every worker has the same loader, each claims its own
    turn. Otherwise the other turns stay unclaimed, and this worker takes them one after another.
    """
    _times_started[epoch] += 1
    name = _digest(f"{epoch} {_times_started[epoch]} {_pass_number(worker)}".encode())
    for offset in range(worker.num_workers):
        turn = (worker.id + offset) % worker.num_workers
        try:
            (_parents_folder() / f"{name}-{turn}").touch(exist_ok=False)
        except FileExistsError:
            continue
        yield turn, worker.num_workers


class Passes:
    """Counts the passes that a DataLoader has made over a loader since its epoch was last chosen.

    Each pass gives new workers a copy of the same loader, which would repeat one epoch for ever.
    """

    def __init__(self, token: str | None = None) -> None:
        """`token` is that of the parent's object, for a process that was spawned."""
        self.token = token or os.urandom(16).hex()
        self._maker = None if token else os.getpid()
        self._counted = False

    def have_begun(self) -> bool:
        """Whether this process's workers have read from the loader."""
        return (_folder_of(os.getpid()) / self.token).exists()

    def epochs_to_skip(self, worker: Any) -> int:
        """The epochs by which a worker's copy must advance. Later calls in a worker give 0."""
        if self._counted or self._maker == os.getpid():
            return 0
        self._counted = True
        passes, own = _parents_folder() / self.token, _pass_number(worker)
        passes.mkdir(exist_ok=True)
        (passes / str(own)).touch()
        return sum(int(each.name) < own for each in passes.iterdir()) * _EPOCHS_IN_A_PASS


def _pass_number(worker: Any) -> int:
    """A number that identifies this worker's pass, and grows from pass to pass.

    A parent process numbers its children, and starts the workers of one pass consecutively.
    """
    return int(re.split("[-:]", multiprocessing.current_process().name)[-1]) - int(worker.id)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


@functools.cache
def _folder_of(process: int) -> Path:
    # A later run may have the same process id, but it has another multiprocessing authkey.
    key = bytes(multiprocessing.current_process().authkey)
    return Path(tempfile.gettempdir(), f"headrace-{_digest(key + str(process).encode())}")


def _parents_folder() -> Path:
    parent: Any = multiprocessing.parent_process()
    folder = _folder_of(parent.pid)
    folder.mkdir(0o700, exist_ok=True)
    return folder


@atexit.register
def _remove_folder() -> None:
    if "torch" in sys.modules:
        shutil.rmtree(_folder_of(os.getpid()), ignore_errors=True)

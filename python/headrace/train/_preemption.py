"""Checkpoints and ends a run on SIGTERM."""

import signal
import threading
from typing import Any

import torch
from lightning.pytorch import Trainer

from headrace.train._checkpoints import Checkpoints
from headrace.train._log import log
from headrace.train._task import AfterUpdate, Task


class Preemption(AfterUpdate):
    """SIGTERM to any rank stops all ranks, once the current update is made.

    Lightning's own handler broadcasts at once, which can collide with the gradients' all-reduce and
    hang. Lightning restores the process's earlier handler when the run ends.
    """

    def __init__(self, checkpoints: Checkpoints) -> None:
        self._checkpoints = checkpoints
        self._was_signalled = False

    def on_train_start(self, trainer: Trainer, task: Task) -> None:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, self._note_signal)

    def after_update(self, task: Task, batch: Any) -> None:
        stops = self._was_signalled
        if task.trainer.world_size > 1:
            votes = torch.tensor(int(stops), device=task.device)
            stops = bool(task.trainer.strategy.reduce(votes, reduce_op="sum"))
        if stops:
            self._checkpoints.save(task)
            log.info("stopping at step %d, on SIGTERM", task.step)
            task.trainer.strategy.barrier()
            raise SystemExit(128 + signal.SIGTERM)

    def _note_signal(self, *_: Any) -> None:
        self._was_signalled = True

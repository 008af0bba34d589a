"""Profiles a range of steps."""

import contextlib
from typing import Any

import torch
from lightning.pytorch import Callback, Trainer

from headrace.train._log import log
from headrace.train._settings import Profile
from headrace.train._task import Task


class Profiling(Callback):
    """Profiles from when `start_step` updates have been made until `end_step` have."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._running: contextlib.ExitStack | None = None

    def on_train_batch_start(self, trainer: Trainer, task: Task, batch: Any, index: int) -> None:
        if not self._profile.start_step <= task.step < self._profile.end_step:
            self._stop()
        elif self._running is None:
            self._running = self._start(task)

    def on_train_end(self, trainer: Trainer, task: Task) -> None:
        self._stop()

    def on_exception(self, trainer: Trainer, task: Task, exception: BaseException) -> None:
        self._stop()

    def _start(self, task: Task) -> contextlib.ExitStack:
        running = contextlib.ExitStack()
        if self._profile.name == "nvtx" and task.device.type == "cuda":
            running.enter_context(torch.cuda.profiler.profile())
            running.enter_context(torch.autograd.profiler.emit_nvtx())
        else:
            folder = task.settings.network_dir / "profile"
            write = torch.profiler.tensorboard_trace_handler(str(folder), f"rank{task.global_rank}")
            running.enter_context(torch.profiler.profile(on_trace_ready=write))
            log.info("profiling into %s", folder)
        return running

    def _stop(self) -> None:
        if self._running is not None:
            self._running.close()
            self._running = None

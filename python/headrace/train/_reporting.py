"""What goes to the log and to TensorBoard."""

import contextlib
import math
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch import Trainer
from torch.utils.tensorboard import SummaryWriter

from headrace.train._log import log
from headrace.train._task import AfterUpdate, Task

_GRADIENT_NORMS = {"grad_norm": 2, "grad_max": math.inf}


@contextlib.contextmanager
def summary_writer(folder: Path, is_main: bool, step: int | None) -> Iterator[SummaryWriter | None]:
    """A writer on rank 0. It purges events that an interrupted run wrote after `step`."""
    if not is_main:
        yield None
        return
    with SummaryWriter(str(folder), purge_step=None if step is None else step + 1) as writer:
        yield writer


class Reporting(AfterUpdate):
    """Losses are reported at their own frequencies, and other metrics whenever they are made."""

    def __init__(self, writer: SummaryWriter | None) -> None:
        #: The time from the first update to the last.
        self.seconds = 0.0
        self._writer = writer
        self._started = 0.0
        self._printed_at = (0, 0.0)  # A step, and its seconds.
        self._logged: dict[str, int] = {}  # The latest step for each name.
        self._written: dict[str, int] = {}

    def on_train_start(self, trainer: Trainer, task: Task) -> None:
        self._started, self._printed_at = time.perf_counter(), (task.step, 0.0)

    def on_before_optimizer_step(self, trainer: Trainer, task: Task, optimizer: Any) -> None:
        """Here the gradients are unscaled, and not yet clipped."""
        settings, step = task.settings, task.step + 1
        is_due, criterion = settings.every.monitor.is_due(step), settings.stop_criterion
        watches = criterion and criterion.metric.removeprefix("monitor/") in _GRADIENT_NORMS
        if not (is_due or (criterion and watches and criterion.check.is_due(step))):
            return
        gradients = task.gradients()
        if settings.monitors_gradients or watches:
            for name, order in _GRADIENT_NORMS.items():
                norm = torch.nn.utils.get_total_norm(gradients.values(), order)
                task.metrics[f"monitor/{name}"] = norm.item()
        if is_due and settings.histograms != "off":
            weights = dict(task.model.named_parameters())
            self._histograms("weights", weights, step, settings.histograms)
            self._histograms("gradients", gradients, step, settings.histograms)

    def after_update(self, task: Task, batch: Any) -> None:
        self.seconds = time.perf_counter() - self._started
        every = task.settings.every
        self._report(task, every.stats.is_due(task.step), every.summary.is_due(task.step))

    def finish(self, task: Task) -> None:
        has_trained = task.step > task.first_step
        self._report(task, has_trained, has_trained)

    def _report(self, task: Task, print_losses: bool, write_losses: bool) -> None:
        step = task.step
        if print_losses or write_losses:
            task.measure_losses()
        losses = task.losses()
        others = {k: v for k, v in task.metrics.items() if k not in losses}
        if print_losses and step > self._printed_at[0]:
            pace = (self.seconds - self._printed_at[1]) / (step - self._printed_at[0])
            self._printed_at = (step, self.seconds)
            log.info("step %d: %s; %.3g ms a step", step, _listed(losses), pace * 1e3)
        if news := _not_yet(others, step, self._logged):
            log.info("step %d: %s", step, _listed(news))
        if write_losses:
            rate = task.trainer.optimizers[0].param_groups[0]["lr"]
            others |= losses | {"learning_rate": rate}
        if self._writer is not None:
            for name, value in _not_yet(others, step, self._written).items():
                self._writer.add_scalar(name, value, step)

    def _histograms(self, kind: str, tensors: Mapping[str, Any], step: int, scale: str) -> None:
        for name, tensor in tensors.items():
            values = tensor.detach().float()
            values = values.abs().log2() if scale == "log2" else values
            values = values[values.isfinite()]
            if self._writer is not None and values.numel():
                self._writer.add_histogram(f"{kind}/{name}", values, step)


def _not_yet(metrics: Mapping[str, float], step: int, seen: dict[str, int]) -> dict[str, float]:
    news = {name: value for name, value in metrics.items() if seen.get(name) != step}
    seen |= dict.fromkeys(news, step)
    return news


def _listed(metrics: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in metrics.items())

"""Ends a run whose metric has stopped improving."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from headrace.train._evaluation import Evaluation
from headrace.train._log import log
from headrace.train._settings import StopCriterion
from headrace.train._task import AfterUpdate, Task


class Stopping(AfterUpdate):
    """Early stopping. Metrics are the same on all ranks, so all ranks stop together."""

    def __init__(self, criterion: StopCriterion | None, evaluation: Evaluation) -> None:
        self._criterion, self._evaluation = criterion, evaluation
        self._least = math.inf  # The best metric so far, negated if the mode is "max".
        self._improved_at: int | None = None
        self._checked_at = 0

    def is_met(self) -> bool:
        if self._criterion is None or self._improved_at is None:
            return False
        return self._checked_at - self._improved_at >= self._criterion.patience

    def after_update(self, task: Task, batch: Any) -> None:
        criterion = self._criterion
        if criterion is None or not criterion.check.is_due(task.step):
            return
        value = self._measure(task, criterion.metric)
        if value is None:
            self._on_unknown_metric(task, criterion)
            return
        self._checked_at = task.step
        signed = value if criterion.mode == "min" else -value
        if signed < self._least - criterion.min_delta:
            self._least, self._improved_at = signed, task.step
        elif self._improved_at is None:  # The metric has been NaN from the start.
            self._improved_at = task.step
        if self.is_met():
            log.info(
                "stopping: %s has not improved since step %d", criterion.metric, self._improved_at
            )
            task.trainer.should_stop = True

    def state_dict(self) -> dict[str, Any]:
        return {"goal": self._goal(), "record": (self._least, self._improved_at, self._checked_at)}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        if state["goal"] == self._goal():
            self._least, self._improved_at, self._checked_at = state["record"]

    def _goal(self) -> tuple[str, str] | None:
        return None if self._criterion is None else (self._criterion.metric, self._criterion.mode)

    def _measure(self, task: Task, metric: str) -> float | None:
        """Measures `metric`, whose prefix is optional, trying the cheapest kinds first."""
        measures: dict[str, Callable[[], None]] = {
            "loss/": task.measure_losses,
            "monitor/": lambda: self._evaluation.monitor(task),
            "val/": lambda: self._evaluation.validate(task, "val"),
        }
        for prefix, measure in measures.items():
            measure()
            for name in (metric, prefix + metric):
                if name in task.metrics:
                    return task.metrics[name]
        return None

    def _on_unknown_metric(self, task: Task, criterion: StopCriterion) -> None:
        message = f"stop_criterion.metric {criterion.metric!r} is none of {', '.join(task.metrics)}"
        if criterion.strict:
            raise ValueError(message)
        log.warning("%s; the run will not stop early", message)
        self._criterion = None

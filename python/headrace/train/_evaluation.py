"""Validators, monitors and inferencers."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, SupportsFloat, TypeAlias

import torch
from torch import Tensor, nn

from headrace import _arguments
from headrace.lightning import DataModule
from headrace.train._files import write_results
from headrace.train._launch import gather
from headrace.train._stream import seed_generators
from headrace.train._task import AfterUpdate, Task

Monitor: TypeAlias = Callable[[Any], Mapping[str, SupportsFloat]]
Inferencer: TypeAlias = Callable[[Any], Mapping[str, Any]]


def _means(columns: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: column.double().mean() for name, column in columns.items()}


@dataclass(frozen=True)
class Validator:
    """An evaluation of the model on the splits `val` and `test`, for `run`.

    Each item counts once, on any number of ranks. The model is in evaluation mode with its weights
    frozen, so derivatives in space still work.

    Attributes:
        predict: Takes the model and a batch without filler, and returns a dict of tensors.
        score: Takes the predictions of all batches, concatenated along their first axis, and
            returns a dict of numbers. By default these are each column's mean.
    """

    predict: Callable[[Any, Any], Mapping[str, Tensor]]
    score: Callable[[Mapping[str, Tensor]], Mapping[str, SupportsFloat]] = _means


class Evaluation(AfterUpdate):
    """Runs the evaluations, each at most once a step. All ranks must call its methods together."""

    def __init__(
        self,
        data: DataModule,
        validator: Validator | None,
        monitor: Monitor | None,
        inferencer: Inferencer | None,
    ) -> None:
        if validator is not None and data.val_dataset is None and data.test_dataset is None:
            raise ValueError("the validator has no data; give a split named val or test")
        self._data, self._validator = data, validator
        self._monitor, self._inferencer = monitor, inferencer
        self._done_at: dict[str, int] = {}

    def after_update(self, task: Task, batch: Any) -> None:
        every = task.settings.every
        if every.constraint.is_due(task.step):
            _write(task, batch, "batch")
        if every.monitor.is_due(task.step):
            self.monitor(task)
        if every.validation.is_due(task.step):
            self.validate(task, "val")
        if every.inference.is_due(task.step):
            self.infer(task)

    def finish(self, task: Task) -> None:
        self.monitor(task)
        self.validate(task, "val")
        self.validate(task, "test")
        self.infer(task)

    def monitor(self, task: Task) -> None:
        if self._monitor is not None and self._is_new("monitor", task):
            with _evaluating(task) as model:
                _broadcast_metrics(task, "monitor", self._monitor, model)

    def infer(self, task: Task) -> None:
        if self._inferencer is not None and self._is_new("infer", task) and task.global_rank == 0:
            with _evaluating(task) as model:
                _write(task, _dict_from("the inferencer", self._inferencer(model)), "inference")

    def validate(self, task: Task, split: str) -> None:
        if getattr(self._data, f"{split}_dataset") is None or not self._is_new(split, task):
            return
        validator = self._validator or Validator(lambda _, batch: _loss_by_item(task, batch))
        with _evaluating(task):
            batches = map(_without_filler, getattr(self._data, f"{split}_dataloader")())
            own = [None if each is None else _predict(task, validator, each) for each in batches]
        in_order = itertools.chain.from_iterable(itertools.zip_longest(*gather(own, task.trainer)))
        parts = [part for part in in_order if part is not None]
        if not parts:
            raise ValueError(f"the split {split} has no item")
        columns = {name: torch.cat([part[name] for part in parts]) for name in parts[0]}
        _broadcast_metrics(task, split, validator.score, columns)
        if self._validator is not None:
            _write(task, columns, split)

    def _is_new(self, work: str, task: Task) -> bool:
        before, self._done_at[work] = self._done_at.get(work), task.step
        return before != task.step


@contextlib.contextmanager
def _evaluating(task: Task) -> Iterator[nn.Module]:
    """Puts the model in evaluation mode, with frozen weights.

    Freezing saves the memory that no_grad would, but still allows derivatives in space.
    """
    model = task.model
    modes = {module: module.training for module in model.modules()}
    trained = [weight for weight in model.parameters() if weight.requires_grad]
    seed_generators(task.settings.seed, task.global_rank)
    try:
        yield model.eval().requires_grad_(False)
    finally:
        for module, training in modes.items():
            module.training = training
        for weight in trained:
            weight.requires_grad_(True)


def _without_filler(batch: Any) -> Any:
    """The batch without its filler rows, or None if all rows are filler."""
    if not isinstance(batch, Mapping) or not {"index", "mask"} <= batch.keys():
        return batch
    mask = batch["mask"]
    if not mask.any():
        return None
    is_stacked = all(getattr(column, "shape", ())[:1] == mask.shape for column in batch.values())
    return {k: v[mask] for k, v in batch.items()} if is_stacked and not mask.all() else batch


def _predict(task: Task, validator: Validator, batch: Any) -> dict[str, Tensor]:
    batch = task.trainer.strategy.batch_to_device(batch)
    columns = _dict_from("the validator's predict", validator.predict(task.model, batch))
    return {k: torch.atleast_1d(torch.as_tensor(v).detach().cpu()) for k, v in columns.items()}


def _loss_by_item(task: Task, batch: Any) -> dict[str, Tensor]:
    items = len(batch["index"]) if isinstance(batch, Mapping) and "index" in batch else 1
    return {name: term.reshape(1).repeat(items) for name, term in task.loss_terms(batch).items()}


def _broadcast_metrics(
    task: Task, prefix: str, measure: Callable[[Any], Any], argument: Any
) -> None:
    """Computes metrics on rank 0 and broadcasts them, so that all ranks agree on when to stop."""
    numbers = {}
    if task.global_rank == 0:
        for name, value in _dict_from(f"what gives {prefix}/*", measure(argument)).items():
            value = value.detach() if isinstance(value, Tensor) else value
            numbers[f"{prefix}/{name}"] = _arguments.real(value, f"the metric {name!r}")
    task.metrics |= gather(numbers, task.trainer)[0]


def _write(task: Task, tree: Any, name: str) -> None:
    if task.global_rank == 0:
        write_results(tree, task.settings.network_dir / "results", name, task.settings.suffixes)


def _dict_from(origin: str, value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        raise TypeError(f"{origin} must return a dict, not {type(value).__name__}")
    return value

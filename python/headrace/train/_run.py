"""Puts a run together."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from torch import nn

from headrace import _arguments
from headrace.config._config import Config, as_config
from headrace.lightning import DataModule
from headrace.train._archs import declared_archs
from headrace.train._checkpoints import Checkpoints, checkpoint_in, load_weights
from headrace.train._evaluation import Evaluation, Inferencer, Monitor, Validator
from headrace.train._files import locked_folder
from headrace.train._keys import Keys
from headrace.train._launch import Launch, make_trainer
from headrace.train._log import log, logging_to
from headrace.train._networks import archs_in, make_network
from headrace.train._precision import in_float64, needs_float64
from headrace.train._preemption import Preemption
from headrace.train._profiling import Profiling
from headrace.train._provenance import Provenance
from headrace.train._reporting import Reporting, summary_writer
from headrace.train._settings import SECTIONS, Settings
from headrace.train._stopping import Stopping
from headrace.train._stream import Stream, seed_generators
from headrace.train._task import Losses, Task


@dataclass(frozen=True)
class Result:
    """What `run` returns.

    Attributes:
        model: The model, on its device and in evaluation mode.
        step: The number of updates made, with those of the runs that this one resumed.
        metrics: The last step's metrics, such as "loss" and "val/NAME". All ranks have the same.
        rank: This process's rank. Only rank 0 should print and write.
        seconds: The time from this run's first update to its last.
        seconds_waiting: The part of `seconds` that was spent waiting for batches.
    """

    model: nn.Module
    step: int
    metrics: dict[str, float]
    rank: int
    seconds: float
    seconds_waiting: float


def run(
    cfg: Mapping[str, Any],
    losses: Losses,
    model: nn.Module | Mapping[str, Any] | None = None,
    *,
    data: DataModule | None = None,
    validator: Validator | None = None,
    monitor: Monitor | None = None,
    inferencer: Inferencer | None = None,
) -> Result:
    """Trains or evaluates as `cfg` says, resuming from any checkpoint in its `network_dir`.

    Under a launcher such as torchrun, it trains on all ranks with `DistributedDataParallel`.

    Args:
        cfg: A config or a plain mapping. A key that it lacks has the value of the preset
            `headrace_default`, except that no `scheduler` means a constant rate.
        losses: Takes the model and a batch, and returns a dict of scalar tensors.
        model: A module, or an entry of `cfg.arch`. By default it is the config's only network, or a
            `ModuleDict` of all. If the data is float64, the model is converted to it.
        data: The splits; by default they are made from `cfg.data`.
        validator: Evaluates the splits `val` and `test`. By default the loss terms are averaged.
        monitor: Takes the model, and returns a dict of numbers, which are logged.
        inferencer: Takes the model, and returns a dict of arrays, which are written.

    Returns:
        The trained model, with its metrics.

    Raises:
        ValueError: A setting is not supported, or the folder holds a run of other settings, which
            this one cannot resume.
        FloatingPointError: Without mixed precision, a loss or the gradient is not finite.

    Examples:
        >>> import headrace.train
        >>> cfg = {
        ...     "network_dir": "out",
        ...     "training": {"max_steps": 10},
        ...     "data": {"train": {"shapes": "pump.stl", "sample_type": "volume"}},
        ... }
        >>> arch = {"arch_type": "fully_connected", "layer_size": 32, "nr_layers": 2}
        >>> model = headrace.train.make_network(arch, input_keys=["x", "y", "z"], output_keys="sdf")
        >>> def losses(model, batch):
        ...     return {"sdf": (model(batch)["sdf"] - batch["sdf"]).square().mean()}
        >>> headrace.train.run(cfg, losses, model).step
        10
    """
    if not callable(losses):
        raise _arguments.wrong_type("losses", "a function of the model and a batch", losses)
    if not isinstance(validator, Validator | None):
        raise _arguments.wrong_type("validator", "a headrace.train.Validator", validator)
    cfg = as_config(cfg)
    keys, launch = Keys(cfg), Launch()
    settings, rank = Settings(keys), launch.global_rank()
    seed_generators(settings.seed)
    model, data = _model(model, keys), _data(data, cfg, keys)
    if settings.trains and data.train_dataset is None:
        raise ValueError("there is nothing to train on; give the config data.train, or pass data=")
    evaluation = Evaluation(data, validator, monitor, inferencer)

    folder = settings.network_dir
    folder.mkdir(parents=True, exist_ok=True)
    with contextlib.ExitStack() as outputs:
        if settings.trains and rank == 0:
            outputs.enter_context(locked_folder(folder))
        outputs.enter_context(logging_to(folder, rank == 0, settings.debug))
        log.debug("config:\n%smodel:\n%s", cfg.to_yaml(), model)
        if unread := ", ".join(keys.unread(SECTIONS)):
            log.info("these keys have no effect on headrace.train: %s", unread)

        stopping = Stopping(settings.stop_criterion, evaluation)
        provenance = Provenance(keys, settings, data, model, cfg._tree.is_job)
        resumed = checkpoint_in(folder)
        is_float64 = needs_float64(data, settings, resumed)
        if is_float64:
            outputs.enter_context(in_float64(model))
        load_weights(model, settings, resumed)
        if resumed:
            data.load_state_dict(resumed["data"])
            stopping.load_state_dict(resumed["stopping"])
        task = Task(model, losses, settings, resumed, is_float64)
        continues = settings.trains and not stopping.is_met()
        steps = range(task.first_step, settings.max_steps if continues else 0)
        if resumed:
            provenance.require_resumable(resumed, is_finished=not steps)
        stream = Stream(data, steps, settings, rank)
        purged_after = task.first_step if settings.trains else None
        writer = outputs.enter_context(summary_writer(folder, rank == 0, purged_after))

        # The checkpoint is saved before the user's functions run, so their errors lose nothing.
        checkpoints = Checkpoints(data, stopping, provenance, resumed)
        reporting = Reporting(writer)
        callbacks = [stopping, checkpoints, Preemption(checkpoints), evaluation, reporting]
        if settings.profile is not None:
            callbacks.append(Profiling(settings.profile))
        trainer = make_trainer(settings, launch, len(steps), callbacks)
        try:
            trainer.fit(task, stream)
        except RuntimeError as error:
            if "ddp_find_unused_parameters_true" not in str(error):
                raise
            raise RuntimeError(
                "some weights had no part in the loss; if so meant, set find_unused_parameters=true"
            ) from None

        if settings.trains:
            checkpoints.save(task)
        task.to(trainer.strategy.root_device)  # Lightning leaves the model on the CPU.
        evaluation.finish(task)
        reporting.finish(task)
    trainer.strategy.barrier()  # All files are now there for every rank.
    return Result(
        task.model.eval(), task.step, task.metrics, rank, reporting.seconds, stream.seconds_waiting
    )


def _model(model: Any, keys: Keys) -> nn.Module:
    if isinstance(model, nn.Module):
        if archs_in(model):  # The script has made it from the config, whose keys thus had effect.
            declared_archs(keys)
        return model
    if not isinstance(model, Mapping | None):
        raise _arguments.wrong_type("model", "a torch.nn.Module or an entry of cfg.arch", model)
    archs = declared_archs(keys)
    if model is not None:
        return make_network(model)
    if not archs:
        raise ValueError("there is no model; pass one, or give the config an arch")
    networks = {name: make_network(entry) for name, entry in archs.items()}
    if len(networks) == 1:
        return networks.popitem()[1]
    if taken := [name for name in networks if hasattr(nn.ModuleDict(), name)]:
        raise ValueError(f"a network is named {taken[0]!r}, which PyTorch's modules use; rename it")
    return nn.ModuleDict(networks)


def _data(data: DataModule | None, cfg: Config, keys: Keys) -> DataModule:
    if not isinstance(data, DataModule | None):
        raise _arguments.wrong_type("data", "a headrace.lightning.DataModule", data)
    if data is not None:
        return data
    if "data" not in cfg:
        return DataModule()
    for name in cfg.data.keys() - {"epochs"}:
        keys.given(f"data.{name}")
    return DataModule.from_config(cfg)

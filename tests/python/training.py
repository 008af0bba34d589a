"""Runs that record what they see. As a script, this is one rank under torchrun."""

import json
import os
import signal
import sys
from pathlib import Path

import torch
import torch.distributed as dist
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.callbacks import ModelCheckpoint
from torchmetrics import MeanMetric

from headrace import GeometrySource, Loader
from headrace.lightning import DataModule
from solids import rows_of, spheres

TRAIN, VAL = GeometrySource(spheres(23), 8), GeometrySource(spheres(7), 8)


def scores(batch):
    return batch["x"].double().abs().mean(dim=(1, 2))[batch["mask"]]


class Recorder(LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(1, 1)
        torch.nn.init.zeros_(self.layer.weight)
        torch.nn.init.zeros_(self.layer.bias)
        self.score = MeanMetric()
        self.steps, self.validations = [], []

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 1e-4)

    def training_step(self, batch):
        self.steps.append(rows_of([batch]))
        return (self.layer(batch["x"]) - batch["y"])[batch["mask"]].square().sum() / 100

    def validation_step(self, batch):
        self.score.update(scores(batch))
        self.log("score", self.score)

    def on_validation_end(self):
        if not self.trainer.sanity_checking:
            self.validations.append(self.trainer.callback_metrics["score"].item())

    def rows(self):
        return [row for step in self.steps for row in step]


def data(batch_size):
    return DataModule(TRAIN, batch_size, True, VAL, 3, seed=5)


def trainer(**options):
    quiet = ("logger", "enable_progress_bar", "enable_model_summary")
    checkpoints = any(isinstance(c, ModelCheckpoint) for c in options.get("callbacks", []))
    return Trainer(
        accelerator="cpu", enable_checkpointing=checkpoints, **dict.fromkeys(quiet, False) | options
    )


def every_step(folder):
    return ModelCheckpoint(folder, "{step}", save_top_k=-1, every_n_train_steps=1)


def die(folder, **report):
    Path(folder, f"rank{dist.get_rank()}.json").write_text(json.dumps(report))
    dist.barrier()
    os.kill(os.getpid(), signal.SIGKILL)


def run_plain(folder):
    """A loop of the user's own, which would hang if the ranks took unequal steps."""
    dist.init_process_group("gloo")
    del os.environ["RANK"]  # So the loader must ask torch.distributed.
    total = torch.zeros(2, dtype=torch.float64)
    for batch in Loader(VAL, 3, framework="torch"):
        dist.all_reduce(part := torch.stack([scores(batch).sum(), batch["mask"].sum()]))
        total += part
    loader, steps = Loader(TRAIN, 2, True, framework="torch"), []
    while True:
        for batch in loader:
            dist.all_reduce(batch["x"].sum())
            steps.append(rows_of([batch]))
            if len(steps) == len(loader) + 2:
                die(
                    folder, steps=steps, state=loader.state_dict(), score=float(total[0] / total[1])
                )


def run_lightning(folder):
    """Goes on from one process's checkpoint, and is killed in the next epoch."""

    class Doomed(Recorder):
        def on_train_batch_start(self, batch, index):
            if (self.current_epoch, index) == (1, 2):
                die(folder, steps=self.steps, validations=self.validations)

    run = trainer(
        strategy="ddp", devices=2, max_epochs=2, callbacks=[every_step(Path(folder, "ddp"))]
    )
    run.fit(Doomed(), data(2), ckpt_path=Path(folder, "step=9.ckpt"))


if __name__ == "__main__":
    {"plain": run_plain, "lightning": run_lightning}[sys.argv[1]](sys.argv[2])

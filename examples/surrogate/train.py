"""Learns the flow around a body from simulation results, and predicts it for other bodies."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import flows
import numpy as np
import torch
from torch import Tensor, nn

import headrace
from headrace import train
from headrace.config import Config
from headrace.lightning import DataModule
from headrace.results import Result, ResultSource, prepare

Columns = Mapping[str, Tensor]

PREDICTED = "predicted.vtu"
PLACE = ["x", "y", "z", "sdf"]
INPUTS = [*PLACE, "sdf__x", "sdf__y", "sdf__z"]

# The motions that leave a stream along x as it is.
FREE_STREAM = {"rotate": "x", "mirror": "y"}
OVER_GROUND = {"mirror": "y"}


def layers(*sizes: int) -> nn.Module:
    stack = [
        each for i in range(1, len(sizes)) for each in (nn.Linear(*sizes[i - 1 : i + 1]), nn.SiLU())
    ]
    return nn.Sequential(*stack[:-1])


class PointModel(nn.Module):
    """A point's fields follow from its own inputs and from a mean over all the case's points, which
    tells the network what the body is like."""

    def __init__(self, fields: dict[str, int], width: int) -> None:
        super().__init__()
        self.fields = fields
        self.encoder = layers(len(INPUTS), width, width // 4)
        self.decoder = layers(len(INPUTS) + width // 4, width, width, width, sum(fields.values()))

    def forward(self, batch: Columns) -> Columns:
        inputs = torch.cat([batch[name] for name in INPUTS], -1)
        body = self.encoder(inputs).mean(-2, keepdim=True).expand(*inputs.shape[:-1], -1)
        outputs = self.decoder(torch.cat([inputs, body], -1))
        return dict(zip(self.fields, outputs.split([*self.fields.values()], -1), strict=True))


def losses(model: nn.Module, batch: Columns) -> Columns:
    return {
        name: ((values - batch[name]).square().mean((1, 2)) * batch["mask"]).mean()
        for name, values in model(batch).items()
    }


def find_results(cfg: Config) -> tuple[list[Path], str]:
    """The volume meshes, and where each one's wall is."""
    folder = Path(cfg.custom.results or Path(cfg.network_dir, "flows")).absolute()
    if cfg.custom.results is None:
        flows.write_family(folder, cfg.custom.cases)
    volumes = sorted(path for path in folder.rglob(cfg.custom.volume) if path.name != PREDICTED)
    if not volumes:
        raise SystemExit(f"{folder} has no {cfg.custom.volume}; set custom.volume")
    shared = folder / cfg.custom.wall
    return volumes, str(shared) if shared.exists() else cfg.custom.wall


@torch.no_grad()
def report(model: PointModel, paths: list[str], wall: str, stats: Any, folder: Path) -> None:
    """Prints the error on all the cells of these cases, and writes the last one's prediction."""
    cases = ResultSource(paths, None, [*model.fields], distance_to=wall)
    errors, sizes = (dict.fromkeys(model.fields, 0.0) for _ in range(2))
    for rows, standard in zip(cases, cases.standardize(stats), strict=True):
        found = model.cpu()({name: torch.from_numpy(standard[name]) for name in INPUTS})
        predicted = {n: each.numpy() for n, each in headrace.unstandardize(found, stats).items()}
        for name, values in predicted.items():
            errors[name] += np.square(values - rows[name]).sum()
            sizes[name] += np.square(rows[name] - stats[name]["mean"]).sum()
    for name in model.fields:
        print(f"relative error in {name}: {(errors[name] / sizes[name]) ** 0.5:.4f}")

    added = {f"predicted_{name}": values for name, values in predicted.items()}
    Result.from_file(paths[-1]).save(folder / PREDICTED, cell_data=added)
    near = rows["sdf"][:, 0] >= np.median(rows["sdf"])
    shown = {axis: rows[axis] for axis in "xyz"} | added
    headrace.io.save({name: each[near] for name, each in shown.items()}, folder / "predicted.png")
    print("wrote", folder / PREDICTED, "and", folder / "predicted.png")


@headrace.main(config_path="conf", config_name="config")
def main(cfg: Config) -> None:
    """Learns flows past ellipsoids, or with custom.results=FOLDER those of your own results."""
    torch.set_num_threads(max(1, torch.get_num_threads() - 1))  # One core is the loader's.
    folder, fields = Path(cfg.network_dir), list(cfg.custom.fields)
    volumes, wall = find_results(cfg)
    prepare(volumes, folder / "store", fields=fields, distance_to=wall)
    cases = ResultSource(folder / "store", cfg.custom.points)
    fit, unseen = cases.split(0.8, 0.2, seed=cfg.seed) if len(cases) > 2 else (cases, cases)

    augment = cfg.custom.get("augment") or (
        FREE_STREAM if cfg.custom.results is None else OVER_GROUND
    )
    augmented = fit.repeat(max(1, 256 // len(fit))).augment(**augment)
    # The statistics are those of the augmented points, which are what the model is to see.
    stats = augmented.statistics(PLACE + fields)
    (folder / "statistics.json").write_text(json.dumps(stats, indent=1))

    torch.manual_seed(cfg.seed)
    model = PointModel({name: len(stats[name]["mean"]) for name in fields}, cfg.custom.width)
    data = DataModule(augmented.standardize(stats), cfg.batch_size, True, seed=cfg.seed)
    result = train.run(cfg, losses, model, data=data)
    if result.seconds > 0:
        print(f"waiting for data: {result.seconds_waiting / result.seconds:.2%} of the time")
    print(f"{'seen' if unseen is fit else 'unseen'} cases: {len(unseen)}")
    report(model, [unseen.name_of(i) for i in range(len(unseen))], wall, stats, folder)


if __name__ == "__main__":
    main()

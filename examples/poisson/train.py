"""Solves Poisson's equation in a hexagonal nut with a physics-informed network.

The nut is a mesh with a cylinder cut out. The solution is known, and gives the source term, the
value on the outside and the flux through the bore. Every step draws fresh points.
"""

import math
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

import headrace
from headrace import GeometrySource, train
from headrace.chunking import chunk_layer
from headrace.config import Config
from headrace.geometry import Cylinder, Tessellation
from headrace.lightning import DataModule

Columns = Mapping[str, Tensor]

BLANK = Tessellation.from_file(Path(__file__).with_name("blank.obj"))
NUT = BLANK - Cylinder((0, 0, 0), radius=0.45, height=1).named("bore")
AXES = ["x", "y", "z"]


def exact(p: Columns) -> Tensor:
    return torch.sin(math.pi * p["x"]) * torch.cos(math.pi * p["y"]) * torch.exp(p["z"])


def source_term(p: Columns) -> Tensor:
    """Minus the Laplacian of `exact`."""
    return (2 * math.pi**2 - 1) * exact(p)


def make_data(cfg: Config) -> DataModule:
    sizes = cfg.batch_size
    points = headrace.side_by_side(
        {
            "inside": GeometrySource(NUT, sizes.inside, AXES, "volume"),
            "outside": GeometrySource(NUT, sizes.outside, AXES, part=BLANK.parts),
            "bore": GeometrySource(NUT, sizes.bore, part="bore"),
        }
    )
    held_out = GeometrySource(NUT, 10_000, AXES, "volume")
    return DataModule(points.repeat(1024), val_dataset=held_out, seed=cfg.seed)


def points_of(batch: Columns, part: str) -> Columns:
    return {axis: batch[f"{part}/{axis}"].requires_grad_() for axis in AXES}


def derivative(u: Tensor, x: Tensor | list[Tensor]) -> tuple[Tensor, ...]:
    """Each row of u depends on its own point alone, so the sum's gradient holds every row's."""
    return tuple(torch.autograd.grad(u.sum(), x, create_graph=True))


def losses(model: nn.Module, batch: Columns) -> Columns:
    inside, outside, bore = (points_of(batch, part) for part in ("inside", "outside", "bore"))

    slopes = derivative(model(inside)["u"], [*inside.values()])
    laplacian = sum(derivative(*pair)[0] for pair in zip(slopes, inside.values(), strict=True))

    excess = derivative(model(bore)["u"] - exact(bore), [*bore.values()])
    flux = sum(slope * batch[f"bore/normal_{a}"] for slope, a in zip(excess, AXES, strict=True))

    residuals = {
        "equation": laplacian + source_term(inside),
        "value": model(outside)["u"] - exact(outside),
        "flux": flux,
    }
    return {name: residual.square().mean() for name, residual in residuals.items()}


def predict(model: nn.Module, batch: Columns) -> Columns:
    u, due = model(batch)["u"], exact(batch)
    return {axis: batch[axis] for axis in AXES} | {"u": u, "exact": due, "error": u - due}


def score(columns: Columns) -> Columns:
    return {"l2_error": columns["error"].double().norm() / columns["exact"].double().norm()}


@torch.no_grad()
def evaluate(model: nn.Module, cfg: Config) -> None:
    """On points that training has never seen, and too many to take at once."""
    sample = NUT.sample_interior(cfg.custom.final_points, seed=cfg.seed, dtype="float32")
    device = next(model.parameters()).device
    points = {axis: torch.from_numpy(sample[axis]).to(device) for axis in AXES}
    field = chunk_layer(lambda **chunk: predict(model, chunk), points, 16_384, no_batch_dims=1)
    print(f"relative L2 error: {score(field)['l2_error']:.5f}")

    columns = {name: column.numpy(force=True) for name, column in field.items()}
    for name in ("solution.vtp", "solution.png"):
        headrace.io.save(columns, path := Path(cfg.network_dir, name), shape=NUT)
        print("wrote", path)


@headrace.main(config_path="conf", config_name="config")
def main(cfg: Config) -> None:
    """Solves Poisson's equation in a hexagonal nut."""
    # Tensors this small gain little from threads, and lose much if another process wants a core.
    torch.set_num_threads(1)
    result = train.run(cfg, losses, data=make_data(cfg), validator=train.Validator(predict, score))
    if result.rank == 0:
        evaluate(result.model, cfg)


if __name__ == "__main__":
    main()

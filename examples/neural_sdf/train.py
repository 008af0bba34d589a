"""Fits one network to the signed distance of every mesh in a folder, with a code for each."""

import glob
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

import headrace
from headrace import train
from headrace.config import Config, make_source

Columns = Mapping[str, Tensor]

MESH_SUFFIXES = (".obj", ".off", ".ply", ".stl", ".vtk", ".vtp", ".vtu")


class AutoDecoder(nn.Module):
    """The codes are learnt with the weights, as in DeepSDF (Park and others, 2019)."""

    def __init__(self, meshes: int, cfg: Config) -> None:
        super().__init__()
        self.codes = nn.Embedding(meshes, cfg.custom.code_size)
        nn.init.normal_(self.codes.weight, std=0.1)
        self.network = train.make_network(cfg.arch.fully_connected)

    def forward(self, batch: Columns) -> Tensor:
        # The training source goes round the meshes several times in an epoch.
        codes = self.codes(batch["index"] % self.codes.num_embeddings)
        code = codes[:, None].expand(-1, batch["x"].shape[1], -1)
        return self.network({**batch, "code": code})["sdf"]


def losses(model: nn.Module, batch: Columns) -> Columns:
    return {"sdf": ((model(batch) - batch["sdf"]).abs().mean((1, 2)) * batch["mask"]).mean()}


def predict(model: nn.Module, batch: Columns) -> Columns:
    sdf = model(batch)
    return {
        "error": (sdf - batch["sdf"]).abs().mean((1, 2)),
        "right_side": (sdf * batch["sdf"] > 0).float().mean((1, 2)),
    }


@torch.no_grad()
def draw_first(model: nn.Module, cfg: Config) -> None:
    """The points that the network finds inside the first mesh, in that mesh's own units."""
    batch = next(iter(headrace.Loader(make_source(cfg.data.val), framework="torch")))
    sdf, scale, center = model.cpu()(batch)[0], batch["scale"][0], batch["center"][0]
    columns = {axis: batch[axis][0] * scale + center[i] for i, axis in enumerate("xyz")}
    inside = {n: each[sdf[:, 0] > 0] for n, each in (columns | {"sdf": sdf * scale}).items()}
    if len(inside["sdf"]) > 0:
        headrace.io.save(inside, path := Path(cfg.network_dir, "first.png"))
        print("wrote", path)


@headrace.main(config_path="conf", config_name="config")
def main(cfg: Config) -> None:
    """Fits the meshes beside this script, or with custom.meshes=FOLDER your own."""
    folder = Path(cfg.custom.meshes or Path(__file__).with_name("meshes")).absolute()
    meshes = sorted(str(p) for p in folder.rglob("*") if p.suffix.lower() in MESH_SUFFIXES)
    if not meshes:
        raise SystemExit(f"{folder} has no file that ends in {', '.join(MESH_SUFFIXES)}")
    cfg.data.train.shapes = cfg.data.val.shapes = [*map(glob.escape, meshes)]
    torch.manual_seed(cfg.seed)
    result = train.run(
        cfg, losses, AutoDecoder(len(meshes), cfg), validator=train.Validator(predict)
    )
    if result.rank == 0:
        print(f"mean error: {result.metrics['val/error']:.4f} of each mesh's radius")
        print(f"on the right side: {result.metrics['val/right_side']:.1%} of fresh points")
        draw_first(result.model, cfg)


if __name__ == "__main__":
    main()

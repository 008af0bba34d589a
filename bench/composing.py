"""Composing a config, beside Hydra. See README.md for the method."""

import argparse
import dataclasses
import tempfile
from pathlib import Path
from typing import Any

import hydra
from hydra.core.config_store import ConfigStore
from omegaconf import OmegaConf

from harness.timing import measure
from headrace import config

CHOICES = {"training": "default_training", "amp": "default", "graph": "default"}
CHOICES |= {"stop_criterion": "default_stop_criterion", "profiler": "nvtx"}
ADDED = {"arch": "fully_connected", "optimizer": "adam", "scheduler": "tf_exponential_lr"}
FILE = """
defaults:
  - physicsnemo_default
  - arch: fully_connected
  - optimizer: adam
  - scheduler: tf_exponential_lr
  - _self_
scheduler: {decay_steps: 4000}
training: {max_steps: 10000}
batch_size: {wall: 1000, interior: 4000}
"""
OVERRIDES = ["optimizer.lr=1e-4", "arch.fully_connected.nr_layers=4"]


def as_dataclass(tree: dict[str, Any]) -> type:
    def field(name: str, value: Any) -> tuple[str, Any, Any]:
        is_typed = isinstance(value, bool | int | float | str) and value != "???"
        default = dataclasses.field(default_factory=lambda: value)
        return name, type(value) if is_typed else Any, default

    return dataclasses.make_dataclass("Schema", [field(*item) for item in tree.items()])


def give_hydra_the_presets() -> None:
    store = ConfigStore.instance()
    for group, name in (CHOICES | ADDED).items():
        tree = config.compose(None, None, [f"+{group}={name}"]).to_dict()[group]
        node = {name: as_dataclass(tree[name])} if group == "arch" else as_dataclass(tree)
        store.store(name=name, node=node, group=group)
    top = config.compose(None, "physicsnemo_default").to_dict() | dict.fromkeys(CHOICES, "???")
    defaults = [*({group: name} for group, name in CHOICES.items()), "_self_"]
    store.store(name="physicsnemo_default", node=as_dataclass(top | {"defaults": defaults}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=2, help="for each contender")
    seconds = parser.parse_args().seconds
    give_hydra_the_presets()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "config.yaml").write_text(FILE)

        def by_headrace(_: None) -> Any:
            return config.compose(folder, "config", OVERRIDES).to_dict()

        def by_hydra(_: None) -> Any:
            return OmegaConf.to_container(hydra.compose("config", OVERRIDES), resolve=True)

        with hydra.initialize_config_dir(folder, version_base="1.2"):
            if by_headrace(None) != by_hydra(None):
                raise SystemExit("the trees differ")
            ours, theirs = (
                measure(lambda: None, run, seconds)[0] for run in (by_headrace, by_hydra)
            )
    print(f"headrace {ours.wall * 1e3:.3g} ms, Hydra {theirs.wall * 1e3:.3g} ms")
    print(f"ratio {theirs.wall / ours.wall:.0f}x", theirs.doubt(1) or "")


if __name__ == "__main__":
    main()

"""Configs composed by Hydra's rules, with PhysicsNeMo Sym's presets, and datasets from them.

`MISSING` is the text "???", which marks a value that must yet be given. `PhysicsNeMoConfig` is
Sym's name for `Config`. See [Configuration](../configuration.md) and [Datasets](../datasets.md).
"""

from headrace.config._compose import ConfigStore, compose, main, sweep
from headrace.config._config import MISSING, Config, MissingValueError
from headrace.config._datasets import StoredSource, make_source

PhysicsNeMoConfig = Config

__all__ = [
    "MISSING",
    "Config",
    "ConfigStore",
    "MissingValueError",
    "PhysicsNeMoConfig",
    "StoredSource",
    "compose",
    "main",
    "make_source",
    "sweep",
]

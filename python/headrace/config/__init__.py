"""Hydra's composition, PhysicsNeMo Sym's presets, and datasets from a config."""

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

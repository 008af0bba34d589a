"""Sources from a config, and from the folders that `headrace run` writes."""

import functools
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from headrace import _arguments, _core
from headrace._arguments import PathLike
from headrace._source import Source, _derived
from headrace.config._config import as_config


def make_source(split: Mapping[str, Any]) -> Source:
    """Makes the source that one split of a config describes.

    Args:
        split: A mapping such as `cfg.data.train`, with the keys in [Datasets](../datasets.md).

    Raises:
        ValueError: A key is unknown, or does not apply.

    Examples:
        >>> from headrace.config import make_source
        >>> make_source({"shapes": "pump.stl", "num_points": 256})[0]["x"].shape
        (256, 1)
    """
    config = as_config(split)
    return _derived(_core.source_from_config(config._native()), make_source, config)


class StoredSource(Source):
    """A source of the items that `headrace run` has written as .npz files, in the order written.

    This is also `headrace.StoredSource`.

    Args:
        folder: The run's `network_dir`.
        split: "train", "val" or "test".

    Raises:
        ValueError: The split is unfinished.
    """

    def __init__(self, folder: PathLike, split: str = "train") -> None:
        folder = Path(_arguments.path(folder)).absolute()
        self._source = _core.stored_source(folder, _arguments.text(split, "split"))
        self._recipe = (StoredSource, (folder, split))


def split_arguments(name: str, split: Mapping[str, Any]) -> dict[str, Any]:
    """A data module's arguments for one split. Its dataset is made when it is needed."""
    config = as_config(split)
    options = _core.split_from_config(config._native())
    return {
        f"{name}_dataset": functools.partial(make_source, config),
        f"{name}_batch_size": options.batch_size,
        f"{name}_shuffle": options.shuffle,
    }


def module_arguments(cfg: Mapping[str, Any]) -> dict[str, Any]:
    """A data module's arguments, from `seed` and `data`."""
    config = as_config(cfg)
    shared = _core.loader_options(config._native())
    names = ("seed", "drop_last", "prefetch", "num_workers", "skip_errors")
    arguments = {name: getattr(shared, name) for name in names}
    for name in ("train", "val", "test"):
        if config.data.get(name) is not None:
            arguments |= split_arguments(name, config.data[name])
    return arguments

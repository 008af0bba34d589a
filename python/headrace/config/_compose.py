"""From files, the store and overrides to configs."""

import argparse
import contextlib
import functools
import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, overload

from headrace import _arguments, _core
from headrace._arguments import PathLike
from headrace.config import _notation
from headrace.config._config import Config, wrap

Task = Callable[[Config], Any]

_store = _core.Store()

#: Lightning starts its other ranks by running the script again. This hands them rank 0's time.
_NOW_OF_PARENT = "_HEADRACE_NOW_OF_PARENT"


class ConfigStore:
    """The configs and schemas that are not files. A process has one store.

    Examples:
        >>> import dataclasses
        >>> from headrace.config import ConfigStore, compose
        >>> @dataclasses.dataclass
        ... class Solver:
        ...     tolerance: float = 1e-6
        >>> ConfigStore.instance().store("conjugate_gradient", Solver)
        >>> compose(None, "conjugate_gradient", ["tolerance=0.01"]).tolerance
        0.01
    """

    @staticmethod
    def instance() -> "ConfigStore":
        """Returns the process's store."""
        return ConfigStore()

    def store(
        self, name: str, node: Any, group: str | None = None, package: str | None = None
    ) -> None:
        """Adds a config, or replaces the one of that name.

        Args:
            name: The name by which a defaults list, an override or `compose` finds it.
            node: A dict; or a dataclass or an instance of one, which is a schema, and refuses
                unknown keys and values of other types.
            group: The group that it is an option of, if any.
            package: The dotted key that it goes under; by default its group's.
        """
        name = _arguments.text(name, "name")
        options = _core.StoreOptions(
            "" if group is None else _arguments.text(group, "group"), package
        )
        if _notation.has_schema(node):
            _store.add_schema(name, _notation.as_schema(node), options)
        else:
            _store.add(name, _notation.as_yaml(node), options)


def compose(
    config_dir: PathLike | None, config_name: str | None, overrides: Iterable[str] = ()
) -> Config:
    """Composes a config from files, the store and the presets. No code is run.

    Args:
        config_dir: The folder of the YAML files and their groups, or None for no files.
        config_name: The config to start from, or None for an empty one.
        overrides: As on Hydra's command line: "a.b=1", "+new=1", "~old" or "group=option".

    Raises:
        ValueError: A file or an override is malformed, or a schema refuses a value.

    Examples:
        >>> from headrace.config import compose
        >>> cfg = compose(None, "headrace_default", ["optimizer=sgd", "training.max_steps=100"])
        >>> cfg.training.max_steps
        100
    """
    return wrap(_core.compose(*_request(config_dir, config_name, overrides)))


def sweep(
    config_dir: PathLike | None, config_name: str | None, overrides: Iterable[str] = ()
) -> list[Config]:
    """Composes a config for each combination of alternatives, as Hydra's `--multirun` does.

    The arguments are those of `compose`, but an override may list values, as "a=1,2" and
    "b=range(3)" do.

    Returns:
        The jobs' configs, with the last override varying fastest. Job n has `network_dir/n` for its
        `network_dir`.
    """
    jobs = _core.sweep(*_request(config_dir, config_name, overrides))
    return [wrap(job, is_job=True) for job in jobs]


@overload
def main(config_path: Task, /) -> Callable[..., Any]: ...
@overload
def main(
    config_path: PathLike | None = "conf", config_name: str | None = "config"
) -> Callable[[Task], Callable[..., Any]]: ...
def main(
    config_path: Task | PathLike | None = "conf", config_name: str | None = "config"
) -> Callable[..., Any]:
    """Decorates a function so that it is called with the config, after command-line overrides.

    The script also takes `--help`, `--multirun`, `--cfg job`, `--config-name` and `--config-path`.
    The working directory is never changed. This is also `headrace.main`.

    Args:
        config_path: The folder of the configs, starting at the folder of the function's file.
        config_name: The config to start from.

    Returns:
        The decorator. The decorated function returns the function's result, or a list of results
        for `--multirun`. If it is called with a config, it uses that config and ignores the command
        line.

    Examples:
        >>> import headrace
        >>> @headrace.main(config_path="conf", config_name="config")
        ... def run(cfg):
        ...     return cfg.seed
        >>> run(headrace.config.Config({"seed": 3}))  # A script calls run() instead.
        3
    """

    if callable(config_path):  # The decorator was written without brackets.
        return main()(config_path)

    def decorate(task: Task) -> Callable[..., Any]:
        @functools.wraps(task)
        def run(config: Config | None = None) -> Any:
            if config is not None:
                return task(config)
            return _run_script(task, config_path, config_name)

        return run

    return decorate


def _run_script(task: Task, path: PathLike | None, name: str | None) -> Any:
    script = Path(inspect.getfile(inspect.unwrap(task))).absolute()
    parser = _parser(inspect.getdoc(task), path, name)
    line = parser.parse_intermixed_args()
    folder = None if line.config_path is None else script.parent / line.config_path
    if line.help:
        print(parser.format_help())
        print("Groups and their options:", _core.list_groups(folder or "", _store), sep="\n")
    try:
        request = _request(folder, line.config_name, line.overrides, script.stem)
        if {_NOW_OF_PARENT, "LOCAL_RANK"} <= os.environ.keys() and "RANK" not in os.environ:
            request[2].set_now(int(os.environ[_NOW_OF_PARENT]))
        jobs = _core.sweep(*request) if line.multirun else [_core.compose(*request)]
    except (ValueError, OSError) as error:
        parser.exit(0 if line.help else 1, f"{parser.prog}: error: {error}\n")
    if line.help or line.cfg:
        print("---\n".join(job.to_yaml() for job in jobs), end="")
        sys.exit(0)
    with _handing_down(jobs[-1].now_in_microseconds()):
        results = [task(wrap(job, is_job=line.multirun)) for job in jobs]
    return results if line.multirun else results[0]


@contextlib.contextmanager
def _handing_down(now: int | None) -> Iterator[None]:
    if now is not None:
        os.environ[_NOW_OF_PARENT] = str(now)
    try:
        yield
    finally:
        os.environ.pop(_NOW_OF_PARENT, None)


def _request(
    folder: PathLike | None, name: str | None, overrides: Iterable[str], job_name: str = ""
) -> tuple[str, str, _core.ComposeOptions]:
    return (
        "" if folder is None else _arguments.path(folder) or ".",
        "" if name is None else _arguments.text(name, "config_name"),
        _core.ComposeOptions(_arguments.texts(overrides, "overrides"), _store, job_name),
    )


def _parser(about: str | None, path: PathLike | None, name: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about, add_help=False, allow_abbrev=False)
    add = parser.add_argument
    add("overrides", nargs="*", metavar="OVERRIDE", help="a.b=1, +new=1, ~old, group=option")
    add("-h", "--help", action="store_true", help="show this, the groups and the config")
    add("-m", "--multirun", action="store_true", help="sweep over a=1,2 and b=range(3)")
    add("-c", "--cfg", choices=["job"], help="print the config instead of running")
    add("-cp", "--config-path", default=path, metavar="FOLDER", help="from the script's folder")
    add("-cn", "--config-name", default=name, metavar="NAME", help="another config to start from")
    return parser

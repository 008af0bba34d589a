"""The arguments that results, stores and sources share."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

from headrace import _arguments, _core
from headrace._arguments import PathLike
from headrace._source import in_order
from headrace.geometry.geometry import Geometry

Fields: TypeAlias = str | Iterable[str] | Mapping[str, str] | None
Body: TypeAlias = Geometry | PathLike | None
Paths: TypeAlias = PathLike | Iterable[PathLike]


def choices(fields: Fields) -> list[tuple[str, str]] | None:
    """New names and stored ones."""
    if fields is None:
        return None
    if isinstance(fields, Mapping):
        return list(
            zip(
                _arguments.texts(fields, "fields"),
                _arguments.texts(fields.values(), "fields"),
                strict=True,
            )
        )
    return [(name, name) for name in _arguments.texts(fields, "fields")]


def block(name: str | None) -> str:
    if name == "":
        raise ValueError("block is empty; give a name or a pattern, or None for all")
    return "" if name is None else _arguments.text(name, "block")


def body(distance_to: Body) -> _core.Shape | str | None:
    if isinstance(distance_to, Geometry):
        return distance_to._shape
    if distance_to is not None and not isinstance(distance_to, str | bytes | os.PathLike):
        raise _arguments.wrong_type("distance_to", "a shape or a file's name", distance_to)
    return None if distance_to is None else _arguments.path(distance_to)


def paths(given: Paths) -> list[str]:
    if isinstance(given, str | bytes | os.PathLike):
        given = [given]
    if not isinstance(given, Iterable):
        raise _arguments.wrong_type("results", "a path, a pattern or a list of them", given)
    return [_arguments.absolute_path(path) for path in in_order(given, "results")]

"""Writes Python's values and dataclasses as the YAML that the library reads."""

import dataclasses
import enum
import math
import numbers
import os
import types
import typing
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from headrace import _arguments

_SCALARS = {bool: "bool", int: "int", float: "float", str: "str"}


def as_yaml(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, enum.Enum):
        return _quoted(value.name)
    if isinstance(value, str | os.PathLike):
        return _quoted(os.fspath(value))
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else repr(value)[:-3] + "." + repr(value)[-3:]
    if dataclasses.is_dataclass(value):
        return as_yaml({name: default for name, _, default in _fields(value)})
    if isinstance(value, Mapping):
        items = (value.to_dict() if hasattr(value, "to_dict") else value).items()
        return "{" + ", ".join(f"{as_yaml(key)}: {as_yaml(each)}" for key, each in items) + "}"
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return "[" + ", ".join(map(as_yaml, value)) + "]"
    raise _arguments.wrong_type("a config's value", "a number, text, a list or a dict", value)


def has_schema(node: Any) -> bool:
    if isinstance(node, dict):
        return any(map(has_schema, node.values()))
    return dataclasses.is_dataclass(node)


def as_schema(node: Any, outer: tuple[Any, ...] = ()) -> str:
    """The schema, in YAML, of a dataclass, a dataclass instance, or a dict that holds them."""
    entries: list[str] = []
    if isinstance(node, dict):
        entries.append("_open_: true")
        fields = [(str(key), Any, value) for key, value in node.items()]
    elif node in outer:
        raise ValueError(f"{node.__name__} holds itself, which a schema cannot")
    else:
        fields, outer = _fields(node), (*outer, node) if isinstance(node, type) else outer

    def named(dataclass: Any) -> str:
        name = f"T{len(entries)}"
        entries.append(f"_type_ {name}: {as_schema(dataclass, outer)}")
        return name

    def spelled(hint: Any) -> str:
        origin, arguments = typing.get_origin(hint) or hint, typing.get_args(hint)
        if origin in (typing.Union, types.UnionType):
            others = [each for each in arguments if each is not type(None)]
            return spelled(others[0]) + "?" if len(others) == 1 else "any"
        if origin is typing.Literal and all(isinstance(each, str) for each in arguments):
            return "|".join(arguments) + "|"
        if origin is typing.Literal and all(type(each) is int for each in arguments):
            return f"int({'|'.join(map(str, arguments))})"
        if origin in (list, tuple, Sequence):
            kinds = {spelled(each) for each in arguments if each is not ...}
            return f"list({kinds.pop() if len(kinds) == 1 else 'any'})"
        if origin in (dict, Mapping):
            return f"dict({spelled(arguments[1]) if arguments else 'any'})"
        if dataclasses.is_dataclass(origin):
            return named(origin)
        if isinstance(origin, enum.EnumMeta):
            return "|".join(origin.__members__) + "|"
        if isinstance(origin, type) and issubclass(origin, os.PathLike):
            return "str"
        return _SCALARS.get(origin, "any")

    for name, hint, default in fields:
        if dataclasses.is_dataclass(default):
            may_be_null = hint is Any or type(None) in typing.get_args(hint)
            entries.append(f"{_quoted(name + ' ' + named(default) + '?' * may_be_null)}: {{}}")
        elif (hint is Any or _holds_derived(default, hint)) and has_schema(default):
            entries.append(f"{_quoted(name)}: {as_schema(default, outer)}")
        elif _holds_derived(default, hint):
            entries.append(f"{_quoted(name + ' list(any)')}: {as_yaml(default)}")
        else:
            entries.append(f"{_quoted(name + ' ' + spelled(hint))}: {as_yaml(default)}")
    return "{" + ",\n".join(entries) + "}"


def _holds_derived(value: Any, hint: Any) -> bool:
    """Whether a list or dict holds a dataclass with other fields than its annotation gives."""
    items = value.values() if isinstance(value, dict) else value
    return isinstance(value, dict | list | tuple) and any(
        dataclasses.is_dataclass(item) and type(item) not in typing.get_args(hint) for item in items
    )


def _fields(node: Any) -> list[tuple[str, Any, Any]]:
    """The name, type and value of each field."""
    hints = typing.get_type_hints(node if isinstance(node, type) else type(node))
    found = []
    for field in dataclasses.fields(node):
        value = getattr(node, field.name, "???")
        if isinstance(node, type) and field.default_factory is not dataclasses.MISSING:
            value = field.default_factory()
        found.append((field.name, hints[field.name], value))
    return found


def _quoted(text: str) -> str:
    plain = (c if c.isprintable() and c not in '"\\' else f"\\U{ord(c):08x}" for c in text)
    return '"' + "".join(plain) + '"'

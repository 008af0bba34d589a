"""Dicts in which a name and a SymPy symbol of that name are one key."""

from collections import UserDict
from typing import Any

from headrace import _arguments


def name_of(key: object) -> str:
    """The name that a string or a SymPy symbol stands for."""
    name = key if isinstance(key, str) else getattr(key, "name", None)
    if not isinstance(name, str):
        raise _arguments.wrong_type("a key", "a string or a SymPy symbol", key)
    return name


def names_of(key: object) -> list[str]:
    """The names in a key, or in a tuple of keys."""
    return [name_of(item) for item in key] if isinstance(key, tuple) else [name_of(key)]


def _plain(key: object) -> str | tuple[str, ...]:
    return tuple(names_of(key)) if isinstance(key, tuple) else name_of(key)


class ByName(UserDict[Any, Any]):
    """Its keys are stored as names, or tuples of names."""

    def __getitem__(self, key: object) -> Any:
        return self.data[_plain(key)]

    def __setitem__(self, key: object, value: Any) -> None:
        self.data[_plain(key)] = value

    def __delitem__(self, key: object) -> None:
        del self.data[_plain(key)]

    def __contains__(self, key: object) -> bool:
        return _plain(key) in self.data

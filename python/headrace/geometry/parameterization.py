"""Ranges of coordinates."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, SupportsFloat, TypeAlias

from headrace import _arguments

__all__ = ["Bounds"]

#: From a coordinate, as a string or a SymPy symbol, to its (low, high).
Ranges: TypeAlias = Mapping[Any, Sequence[SupportsFloat]]


def name_of(key: object) -> str:
    """The name that a string or a SymPy symbol stands for."""
    name = key if isinstance(key, str) else getattr(key, "name", None)
    if not isinstance(name, str):
        raise _arguments.wrong_type("a key", "a string or a SymPy symbol", key)
    return name


class Bounds:
    """An axis-aligned box, such as `Bounds({"x": (0, 1), "y": (-1, 1)})`."""

    def __init__(self, bound_ranges: Ranges) -> None:
        if not isinstance(bound_ranges, Mapping):
            raise _arguments.wrong_type("bounds", "a dict such as {'x': (0, 1)}", bound_ranges)
        #: (low, high) by the coordinate's name.
        self.bound_ranges: dict[str, tuple[float, float]] = {}
        for key, ends in bound_ranges.items():
            name = name_of(key)
            try:
                low, high = (_arguments.real(end, name) for end in ends)
            except (TypeError, ValueError):
                raise ValueError(
                    f"the bounds of {name} must be two numbers, (low, high), not {ends!r}"
                ) from None
            self.bound_ranges[name] = (low, high)

    @property
    def dims(self) -> list[str]:
        """The coordinates' names."""
        return list(self.bound_ranges)

    def volume(self) -> float:
        return math.prod(high - low for low, high in self.bound_ranges.values())

    def __repr__(self) -> str:
        return f"Bounds({self.bound_ranges})"

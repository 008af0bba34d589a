"""Turns numbers, text and SymPy expressions into the library's formulas."""

import functools
import math
import sys
from collections.abc import Iterable
from typing import Any, SupportsFloat, TypeAlias

import numpy as np

from headrace import _arguments, _core
from headrace._core import Expr

#: A number, or a formula in parameters as text or a SymPy expression.
Size: TypeAlias = SupportsFloat | str
Point: TypeAlias = Iterable[Size]

_ZERO = Expr(0)


def is_formula(value: object) -> bool:
    """Whether `value` is text or a SymPy object. SymPy is not imported to find out."""
    sympy = sys.modules.get("sympy")
    return isinstance(value, str) or (sympy is not None and isinstance(value, sympy.Basic))


def formula(value: Any, name: str) -> Expr:
    if type(value) in (float, int):
        return Expr(float(value))
    if isinstance(value, str):
        return _parse(value)
    if is_formula(value):
        return _translate(value)
    if not hasattr(value, "__float__") or np.iscomplexobj(value):
        raise _arguments.wrong_type(name, "a number, a SymPy expression or text", value)
    return Expr(_arguments.real(value, name))


def components(values: Iterable[Any], name: str, dims: int) -> list[Any]:
    """The first `dims` items of a point. Any others are ignored."""
    if isinstance(values, str) or not np.iterable(values):
        raise _arguments.wrong_type(name, f"a sequence of {dims} coordinates", values)
    items = list(values)
    if len(items) < dims:
        raise ValueError(f"{name} needs {dims} coordinates, not {len(items)}")
    return items[:dims]


def point(values: Point, name: str, dims: int) -> _core.Coordinates:
    x, y, z, *_ = *(formula(item, name) for item in components(values, name, dims)), _ZERO, _ZERO
    return _core.Coordinates(x, y, z)


@functools.lru_cache(maxsize=1024)
def _parse(text: str) -> Expr:
    return Expr.parse(_arguments.text(text, "a formula"))


@functools.lru_cache(maxsize=4096, typed=True)
def _translate(node: Any) -> Expr:
    import sympy

    if isinstance(node, sympy.Symbol):
        return Expr.variable(node.name)
    if node is sympy.true or node is sympy.false:
        return Expr.truth(bool(node))
    if node.is_number:
        try:
            return Expr(float(node))
        except TypeError:
            raise ValueError(f"a formula holds {node}, which is not a real number") from None
    if isinstance(node, sympy.Piecewise):
        result = Expr(math.nan)
        for value, condition in reversed(node.args):
            piece = _translate(value)
            always = condition is sympy.true
            result = piece if always else Expr.call("where", [_translate(condition), piece, result])
        return result
    # Only unsupported operators, such as Sum, have tuples. The error should name the operator.
    arguments = [_translate(item) for item in node.args if not isinstance(item, sympy.Tuple)]
    return Expr.call(type(node).__name__, arguments)

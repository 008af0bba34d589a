"""Translates the arguments that samplers and geometry sources share into the library's request."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core, _tensors
from headrace._arguments import Array, Columns
from headrace.geometry import _formulas
from headrace.geometry.parameterization import Bounds, Ranges

Function: TypeAlias = Callable[[Columns, Columns], ArrayLike]
#: Any stands for a SymPy condition, since SymPy has no type annotations.
Criteria: TypeAlias = str | Function | Any
Density: TypeAlias = str | Function | Any
Names: TypeAlias = str | Iterable[str] | None

#: The library's default count. A grid has no count, and refuses any other.
NUM_POINTS = 1000


class Functions(NamedTuple):
    """The arguments that are Python functions, which a request cannot hold."""

    criteria: Function | None = None
    density: Function | None = None


NO_FUNCTIONS = Functions()


def select(
    request: _core.Request,
    criteria: Criteria | None,
    part: Names,
    extra: Names,
    distance_to: Names = None,
    density: Density | None = None,
) -> Functions:
    """Adds these arguments to the request. Those that are functions are returned instead."""
    if part is not None:
        request.parts = names(part, "part")
    if distance_to is not None:
        request.distance_to = names(distance_to, "distance_to")
    if extra is not None:
        request.extra = _arguments.texts(extra, "extra")
    if criteria is None and density is None:
        return NO_FUNCTIONS
    request.criteria, judge = _formula_or_function(criteria, "criteria", "condition")
    request.density, weigh = _formula_or_function(density, "density", "formula")
    return Functions(judge, weigh)


def _formula_or_function(given: Any, name: str, kind: str) -> tuple[Any, Function | None]:
    if given is None:
        return None, None
    if _formulas.is_formula(given):
        return _formulas.formula(given, name), None
    if callable(given):
        return None, given
    hint = "; in SymPy, write Eq(x, 1) for x == 1" if isinstance(given, bool) else ""
    raise TypeError(
        f"{name} must be a SymPy {kind}, text or a function of (invar, params), "
        f"not {type(given).__name__}{hint}"
    )


def names(given: Names, argument: str) -> list[str]:
    """The names of parts. None gives none, and an empty list is a mistake."""
    if given is None:
        return []
    if found := _arguments.texts(given, argument):
        return found
    raise ValueError(f"{argument} is empty; name at least one, or leave it out")


def axis_ranges(
    bounds: Bounds | Ranges | None, in_force: Iterable[_core.Parameterization]
) -> list[tuple[float, float] | None]:
    """A limit that is a formula takes its outermost value under any of the parameterizations."""
    if bounds is None:
        return [None] * 3
    box = bounds if isinstance(bounds, Bounds) else Bounds(bounds)
    if unknown := [name for name in box.dims if name not in ("x", "y", "z")]:
        raise ValueError(f"bounds has the key {unknown[0]!r}; the coordinates are x, y and z")
    boxes = [box._numeric(in_force=each) for each in in_force] or [box._numeric()]
    return [
        (min(b[axis][0] for b in boxes), max(b[axis][1] for b in boxes))
        if axis in box.dims
        else None
        for axis in "xyz"
    ]


def as_bounds(ranges: Iterable[Sequence[float] | None]) -> Ranges | None:
    """The inverse of `axis_ranges`, for a pickle."""
    return {axis: tuple(ends) for axis, ends in zip("xyz", ranges, strict=True) if ends} or None


def sample(
    shape: _core.Shape,
    request: _core.Request,
    functions: Functions = NO_FUNCTIONS,
    seed: int | None = None,
) -> Columns:
    """`seed` replaces the request's own."""
    if functions == NO_FUNCTIONS:
        return _core.sample(shape, request, None, None, seed)
    parameters = shape.parameterization().names()

    def call(function: Any, rows: Columns) -> Array:
        # The function may change its arguments, and the rows are yet to be returned.
        invar = {name: column.copy() for name, column in rows.items()}
        params = {name: invar.pop(name) for name in parameters}
        result = function(invar, params)
        library = _tensors.library_of(result)
        return np.asarray(result) if library is None else library.to_numpy(result)

    def judge(rows: Columns) -> Array:
        verdict = call(functions.criteria, rows)
        if verdict.dtype != np.bool_:
            raise TypeError(f"the criteria function must return booleans, not {verdict.dtype}")
        return _arguments.dense(verdict, np.bool_)

    def weigh(rows: Columns) -> Array:
        density = _arguments.numbers(
            call(functions.density, rows), "the density function's result", "biuf"
        )
        return _arguments.dense(density, np.float64)

    return _core.sample(
        shape,
        request,
        None if functions.criteria is None else judge,
        None if functions.density is None else weigh,
        seed,
    )

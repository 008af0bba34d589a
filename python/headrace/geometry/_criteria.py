"""Conditions that select among a sampler's points."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core
from headrace._arguments import Array, Columns
from headrace.geometry import _formulas

#: Any stands for a SymPy condition, since SymPy has no type annotations.
Criteria: TypeAlias = str | Callable[[Columns, Columns], ArrayLike] | Any

_EVERYTHING = _core.Criteria(None, None)


def translate(criteria: Criteria | None, shape: _core.Shape) -> _core.Criteria:
    if criteria is None:
        return _EVERYTHING
    if _formulas.is_formula(criteria):
        return _core.Criteria(_formulas.formula(criteria, "criteria"), None)
    if not callable(criteria):
        hint = "; in SymPy, write Eq(x, 1) for x == 1" if isinstance(criteria, bool) else ""
        raise TypeError(
            "criteria must be a SymPy condition, text or a function of (invar, params), "
            f"not {type(criteria).__name__}{hint}"
        )
    function, parameters = criteria, shape.parameterization().names()

    def judge(rows: Columns) -> Array:
        # The function may change its arguments, and the rows are yet to be returned.
        invar = {name: column.copy() for name, column in rows.items()}
        params = {name: invar.pop(name) for name in parameters}
        verdict = np.asarray(function(invar, params))
        if verdict.dtype != np.bool_:
            raise TypeError(f"the criteria function must return booleans, not {verdict.dtype}")
        return _arguments.dense(verdict, np.bool_)

    return _core.Criteria(None, judge)

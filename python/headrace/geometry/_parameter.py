"""The one class that needs SymPy to exist. It is imported on first use."""

from sympy import Symbol


class Parameter(Symbol):  # type: ignore[misc]
    """A SymPy symbol for a size that varies, or for another input such as time.

    As a key, `Parameter("r")`, `sympy.Symbol("r")` and "r" are the same. Plain text serves in
    formulas too, and does not import SymPy.
    """

    __module__ = "headrace.geometry.parameterization"

"""The one class that needs SymPy to exist. It is imported on first use."""

from sympy import Symbol


class Parameter(Symbol):  # type: ignore[misc]
    """A SymPy symbol for a size that varies. As a key it equals its name and its Symbol."""

    __module__ = "headrace.geometry.parameterization"

"""The state that a shape's samplers, queries and operations share."""

from headrace import _core
from headrace.geometry.parameterization import (
    Parameterization,
    Parameters,
    as_parameterization,
)


class ShapeBase:
    """The library's shape, with the parameters that only Python can draw."""

    # Never changed in place. `_shape` holds the same values, less those that are functions.
    _parameterization = Parameterization()

    def __init__(self, shape: _core.Shape, parameterization: Parameters = None) -> None:
        if parameterization is not None and parameterization is not ShapeBase._parameterization:
            self._parameterization = as_parameterization(parameterization).copy()
            shape = shape.with_parameters(self._parameterization._resolve())
        self._shape = shape

    @property
    def dims(self) -> list[str]:
        """The names of the coordinates: ["x"], ["x", "y"] or ["x", "y", "z"]."""
        return list("xyz"[: self._shape.dims()])

    def _in_force(self, parameterization: Parameters, count: int) -> _core.Shape:
        """The shape with the parameters of one call, which draws `count` rows."""
        if parameterization is None:
            if not self._parameterization._has_functions():
                return self._shape
            parameterization = self._parameterization
        return self._shape.with_parameters(as_parameterization(parameterization)._resolve(count))

"""Shapes in x. Any size may be a formula in parameters."""

from headrace import _core
from headrace.geometry._formulas import Size, formula
from headrace.geometry.geometry import Geometry
from headrace.geometry.parameterization import Parameters

__all__ = ["Line1D", "Point1D"]


class Point1D(Geometry):
    """One boundary point on the x axis, with the normal +1. Its signed distance is x - `point`."""

    def __init__(self, point: Size, parameterization: Parameters = None) -> None:
        shape = _core.point_1d(formula(point, "point"))
        super().__init__(shape, parameterization)


class Line1D(Geometry):
    """The interval from `point_1` up to `point_2`, whose ends are the parts "x_min" and "x_max".

    In a boundary sample each end has an `area` of 1.
    """

    def __init__(self, point_1: Size, point_2: Size, parameterization: Parameters = None) -> None:
        shape = _core.line_1d(formula(point_1, "point_1"), formula(point_2, "point_2"))
        super().__init__(shape, parameterization)

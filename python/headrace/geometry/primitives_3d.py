"""Shapes in x, y and z. Any size may be a formula in parameters."""

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core
from headrace.geometry._formulas import Point, Size, formula, point
from headrace.geometry.geometry import Geometry
from headrace.geometry.parameterization import Parameters

__all__ = [
    "Box",
    "Channel",
    "Cone",
    "Cylinder",
    "ElliCylinder",
    "IsoTriangularPrism",
    "Plane",
    "Sphere",
    "Tetrahedron",
    "Torus",
    "TriangularPrism",
    "VectorizedBoxes",
]


class Plane(Geometry):
    """A rectangle at constant x with the normal (`normal`, 0, 0). The space behind is inside."""

    def __init__(
        self, point_1: Point, point_2: Point, normal: float = 1, parameterization: Parameters = None
    ) -> None:
        shape = _core.plane(
            point(point_1, "point_1", 3),
            point(point_2, "point_2", 3),
            _arguments.real(normal, "normal"),
        )
        super().__init__(shape, parameterization)


class Channel(Geometry):
    """The four walls of a box along x. Its inside is unbounded along x."""

    def __init__(self, point_1: Point, point_2: Point, parameterization: Parameters = None) -> None:
        shape = _core.channel(point(point_1, "point_1", 3), point(point_2, "point_2", 3))
        super().__init__(shape, parameterization)


class Box(Geometry):
    """From its low corner `point_1` to its high corner `point_2`."""

    def __init__(self, point_1: Point, point_2: Point, parameterization: Parameters = None) -> None:
        shape = _core.box(point(point_1, "point_1", 3), point(point_2, "point_2", 3))
        super().__init__(shape, parameterization)


class Sphere(Geometry):
    """A ball."""

    def __init__(self, center: Point, radius: Size, parameterization: Parameters = None) -> None:
        shape = _core.sphere(point(center, "center", 3), formula(radius, "radius"))
        super().__init__(shape, parameterization)


class Cylinder(Geometry):
    """Along z, with `center` at half its height."""

    def __init__(
        self, center: Point, radius: Size, height: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.cylinder(
            point(center, "center", 3), formula(radius, "radius"), formula(height, "height")
        )
        super().__init__(shape, parameterization)


class ElliCylinder(Geometry):
    """Along z, with `center` at half its height, and semi-axes `a` along x and `b` along y."""

    def __init__(
        self, center: Point, a: Size, b: Size, height: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.elliptic_cylinder(
            point(center, "center", 3), formula(a, "a"), formula(b, "b"), formula(height, "height")
        )
        super().__init__(shape, parameterization)


class Torus(Geometry):
    """About z, with the major radius `radius` and the minor radius `radius_tube`."""

    def __init__(
        self, center: Point, radius: Size, radius_tube: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.torus(
            point(center, "center", 3),
            formula(radius, "radius"),
            formula(radius_tube, "radius_tube"),
        )
        super().__init__(shape, parameterization)


class Cone(Geometry):
    """With the middle of its base at `center` and its apex toward +z."""

    def __init__(
        self, center: Point, radius: Size, height: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.cone(
            point(center, "center", 3), formula(radius, "radius"), formula(height, "height")
        )
        super().__init__(shape, parameterization)


class TriangularPrism(Geometry):
    """Equilateral, along z, with its centroid at `center` and one face toward -y."""

    def __init__(
        self, center: Point, side: Size, height: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.triangular_prism(
            point(center, "center", 3), formula(side, "side"), formula(height, "height")
        )
        super().__init__(shape, parameterization)


class IsoTriangularPrism(Geometry):
    """A `Triangle`, extruded along z by half of `height_prism` each way."""

    def __init__(
        self,
        center: Point,
        base: Size,
        height: Size,
        height_prism: Size,
        parameterization: Parameters = None,
    ) -> None:
        shape = _core.iso_triangular_prism(
            point(center, "center", 3),
            formula(base, "base"),
            formula(height, "height"),
            formula(height_prism, "height_prism"),
        )
        super().__init__(shape, parameterization)


class Tetrahedron(Geometry):
    """Regular, with circumradius `radius`, its apex toward +z and a corner toward +x."""

    def __init__(self, center: Point, radius: Size, parameterization: Parameters = None) -> None:
        shape = _core.tetrahedron(point(center, "center", 3), formula(radius, "radius"))
        super().__init__(shape, parameterization)


class VectorizedBoxes(Geometry):
    """The union of many boxes.

    Args:
        box_bounds: (n, 3, 2), the low and high end of each box along each axis.
        dx: Has no effect, since gradients are exact.
    """

    def __init__(self, box_bounds: ArrayLike, dx: float = 0.0001) -> None:
        ends = _arguments.numbers(box_bounds, "box_bounds").astype(np.float64)
        if ends.shape[1:] != (3, 2):
            raise ValueError(f"box_bounds must have the shape (n, 3, 2), not {ends.shape}")
        super().__init__(_core.boxes([_core.Bounds(*box) for box in ends.swapaxes(1, 2).tolist()]))

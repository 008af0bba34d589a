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
    """A rectangle at constant x, as for an inlet.

    It is an open shape, with a boundary to sample and no interior. The half-space that the normal
    points away from counts as inside. For another direction, use `rotate`.

    Args:
        point_1: The low corner.
        point_2: The high corner, at the same x.
        normal: 1 or -1, the x component of the normal.
    """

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
    """A duct along x: the four walls of a box, without its ends.

    `sdf` is the distance to the walls, and ignores x. Interior points are drawn within the box.

    Args:
        point_1: The box's low corner.
        point_2: Its high corner.
    """

    def __init__(self, point_1: Point, point_2: Point, parameterization: Parameters = None) -> None:
        shape = _core.channel(point(point_1, "point_1", 3), point(point_2, "point_2", 3))
        super().__init__(shape, parameterization)


class Box(Geometry):
    """An axis-aligned box, whose faces are the parts "x_min", "x_max" and so on to "z_max".

    Args:
        point_1: The low corner, (x, y, z).
        point_2: The high corner.
    """

    def __init__(self, point_1: Point, point_2: Point, parameterization: Parameters = None) -> None:
        shape = _core.box(point(point_1, "point_1", 3), point(point_2, "point_2", 3))
        super().__init__(shape, parameterization)


class Sphere(Geometry):
    """A ball with the given `center` and `radius`. Its surface is the part "side"."""

    def __init__(self, center: Point, radius: Size, parameterization: Parameters = None) -> None:
        shape = _core.sphere(point(center, "center", 3), formula(radius, "radius"))
        super().__init__(shape, parameterization)


class Cylinder(Geometry):
    """A circular cylinder along z, with the parts "side", "z_min" and "z_max".

    Args:
        center: The point on the axis at half the height.
    """

    def __init__(
        self, center: Point, radius: Size, height: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.cylinder(
            point(center, "center", 3), formula(radius, "radius"), formula(height, "height")
        )
        super().__init__(shape, parameterization)


class ElliCylinder(Geometry):
    """An elliptic cylinder along z, with the parts "side", "z_min" and "z_max".

    Args:
        center: The point on the axis at half the height.
        a: The semi-axis along x.
        b: The semi-axis along y.
    """

    def __init__(
        self, center: Point, a: Size, b: Size, height: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.elliptic_cylinder(
            point(center, "center", 3), formula(a, "a"), formula(b, "b"), formula(height, "height")
        )
        super().__init__(shape, parameterization)


class Torus(Geometry):
    """A solid torus whose axis is along z.

    Args:
        radius: The major radius, from `center` to the middle of the tube.
        radius_tube: The minor radius, which may not exceed `radius`.
    """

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
    """A circular cone, with its apex toward +z.

    Args:
        center: The middle of the base.
        radius: The radius of the base.
        height: The distance from the base to the apex.
    """

    def __init__(
        self, center: Point, radius: Size, height: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.cone(
            point(center, "center", 3), formula(radius, "radius"), formula(height, "height")
        )
        super().__init__(shape, parameterization)


class TriangularPrism(Geometry):
    """An equilateral prism along z, with one face toward -y.

    Args:
        center: The centroid.
        side: The length of each side of the triangle.
        height: The length along z.
    """

    def __init__(
        self, center: Point, side: Size, height: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.triangular_prism(
            point(center, "center", 3), formula(side, "side"), formula(height, "height")
        )
        super().__init__(shape, parameterization)


class IsoTriangularPrism(Geometry):
    """An isosceles `Triangle`, extruded along z. Its apex is toward +y.

    Args:
        center: The middle of the face that the triangle's base sweeps.
        base: The length of the triangle's base, along x.
        height: The triangle's height, along y.
        height_prism: The length along z, half of it on each side of `center`.
    """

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
    """A regular tetrahedron, with its apex toward +z and a corner of its base toward +x.

    Args:
        radius: The distance from `center` to each corner.
    """

    def __init__(self, center: Point, radius: Size, parameterization: Parameters = None) -> None:
        shape = _core.tetrahedron(point(center, "center", 3), formula(radius, "radius"))
        super().__init__(shape, parameterization)


class VectorizedBoxes(Geometry):
    """The union of many axis-aligned boxes. Its sizes are numbers, and not formulas.

    Args:
        box_bounds: An (n, 3, 2) array of the low and high end of each box along each axis.
        dx: Has no effect, since gradients are exact. PhysicsNeMo Sym's scripts pass it.
    """

    def __init__(self, box_bounds: ArrayLike, dx: float = 0.0001) -> None:
        ends = _arguments.numbers(box_bounds, "box_bounds").astype(np.float64)
        if ends.shape[1:] != (3, 2):
            raise ValueError(f"box_bounds must have the shape (n, 3, 2), not {ends.shape}")
        super().__init__(_core.boxes([_core.Bounds(*box) for box in ends.swapaxes(1, 2).tolist()]))

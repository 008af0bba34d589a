"""Shapes in x and y. Any size may be a formula in parameters."""

from collections.abc import Iterable

from headrace import _arguments, _core
from headrace._arguments import PathLike
from headrace.geometry._formulas import Point, Size, formula, point
from headrace.geometry.geometry import Geometry
from headrace.geometry.parameterization import Parameters

__all__ = ["Channel2D", "Circle", "Ellipse", "Line", "Polygon", "Rectangle", "Triangle"]


class Line(Geometry):
    """A segment at constant x, as for an inlet.

    It is an open shape, with a boundary to sample and no interior. The half-plane that the normal
    points away from counts as inside. For another direction, use `rotate`.

    Args:
        point_1: The lower end.
        point_2: The upper end, at the same x.
        normal: 1 or -1, the x component of the normal.
    """

    def __init__(
        self, point_1: Point, point_2: Point, normal: float = 1, parameterization: Parameters = None
    ) -> None:
        shape = _core.line(
            point(point_1, "point_1", 2),
            point(point_2, "point_2", 2),
            _arguments.real(normal, "normal"),
        )
        super().__init__(shape, parameterization)


class Channel2D(Geometry):
    """Two walls along x: the sides of a rectangle at its least and greatest y.

    Its ends are open, so `sdf` is the distance to the walls and ignores x. Interior points are
    drawn within the rectangle.

    Args:
        point_1: The rectangle's low corner.
        point_2: Its high corner.
    """

    def __init__(self, point_1: Point, point_2: Point, parameterization: Parameters = None) -> None:
        shape = _core.channel_2d(point(point_1, "point_1", 2), point(point_2, "point_2", 2))
        super().__init__(shape, parameterization)


class Rectangle(Geometry):
    """An axis-aligned rectangle, with the parts "x_min", "x_max", "y_min" and "y_max".

    Args:
        point_1: The low corner, (x, y).
        point_2: The high corner.
    """

    def __init__(self, point_1: Point, point_2: Point, parameterization: Parameters = None) -> None:
        shape = _core.rectangle(point(point_1, "point_1", 2), point(point_2, "point_2", 2))
        super().__init__(shape, parameterization)


class Circle(Geometry):
    """A disc with the given `center` and `radius`. Its rim is the part "side"."""

    def __init__(self, center: Point, radius: Size, parameterization: Parameters = None) -> None:
        shape = _core.circle(point(center, "center", 2), formula(radius, "radius"))
        super().__init__(shape, parameterization)


class Triangle(Geometry):
    """An isosceles triangle, with its base along x and its apex toward +y.

    Args:
        center: The middle of the base.
        base: The length of the base.
        height: The distance from the base to the apex.
    """

    def __init__(
        self, center: Point, base: Size, height: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.triangle(
            point(center, "center", 2), formula(base, "base"), formula(height, "height")
        )
        super().__init__(shape, parameterization)


class Ellipse(Geometry):
    """A filled ellipse whose axes lie along x and y.

    Args:
        major: The semi-axis along x.
        minor: The semi-axis along y. Either may be the longer.
    """

    def __init__(
        self, center: Point, major: Size, minor: Size, parameterization: Parameters = None
    ) -> None:
        shape = _core.ellipse(
            point(center, "center", 2), formula(major, "major"), formula(minor, "minor")
        )
        super().__init__(shape, parameterization)


class Polygon(Geometry):
    """A polygon, which may be concave but may not cross itself.

    Args:
        points: Its corners, in either winding. The part "edge_0" runs from the first to the second,
            and so on.

    Examples:
        >>> from headrace.geometry import Polygon
        >>> Polygon([(0, 0), (1, 0), (0, 1)]).parts
        ['edge_0', 'edge_1', 'edge_2']
    """

    def __init__(self, points: Iterable[Point], parameterization: Parameters = None) -> None:
        shape = _core.polygon([point(corner, "each of points", 2) for corner in points])
        super().__init__(shape, parameterization)

    @classmethod
    def from_file(cls, path: PathLike, parameterization: Parameters = None) -> "Polygon":
        """Reads an outline, such as an airfoil's.

        Args:
            path: A file in Selig's or Lednicer's format, or any two columns of numbers in order
                round the outline.

        Raises:
            OSError: The file cannot be read.
            ValueError: The file is malformed, or its outline crosses itself.
        """
        polygon = cls.__new__(cls)
        Geometry.__init__(polygon, _core.read_polygon(_arguments.path(path)), parameterization)
        return polygon

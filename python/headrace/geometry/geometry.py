"""The base class of shapes, with their CSG operations and transforms."""

import copy
import math
from collections.abc import Iterable
from typing import Any, SupportsIndex, TypeVar

from headrace import _arguments, _core
from headrace._errors import SamplingError
from headrace.geometry import _formulas
from headrace.geometry._formulas import Point, Size
from headrace.geometry._queries import Queries
from headrace.geometry._samplers import Samplers
from headrace.geometry.parameterization import (
    DRAWS_FOR_BOUNDS,
    Bounds,
    Parameterization,
    Parameters,
)

__all__ = ["Geometry"]

AnyGeometry = TypeVar("AnyGeometry", bound="Geometry")

# Sym turns x toward z about "y", which is left-handed, and scripts rely on it.
_AXES = {"x": (1, 0, 0), "y": (0, -1, 0), "z": (0, 0, 1)}


class Geometry(Queries, Samplers):
    """A region of space and its boundary, in one, two or three dimensions.

    Do not call this class: make a primitive or a `Tessellation`, and combine those. `a + b` or
    `a | b` is the union, `a - b` the difference, `a & b` the intersection and `~a` the complement.
    A combination has the parameters of both operands, and where they share a name the right one's
    is used.

    A shape is immutable, so every operation returns a new one. It pickles, and is safe to share
    between threads. A notebook displays it as a picture. See [Shapes](../shapes.md).

    Examples:
        >>> from headrace.geometry import Circle, Rectangle
        >>> duct = Rectangle((0, 0), (4, 1)) - Circle((1, 0.5), 0.2).named("obstacle")
        >>> duct.parts
        ['x_min', 'x_max', 'y_min', 'y_max', 'obstacle']
        >>> duct.extrude(2).dims
        ['x', 'y', 'z']
    """

    @property
    def bounds(self) -> Bounds:
        """An axis-aligned box that holds the shape for all values of its own parameters.

        It may be loose after an intersection or a difference.
        """
        box = self._in_force(None, DRAWS_FOR_BOUNDS).bounds()
        ranges = {name: (box.low[i], box.high[i]) for i, name in enumerate(self.dims)}
        return Bounds(ranges, self.parameterization)

    @property
    def parameterization(self) -> Parameterization:
        """A copy of the shape's own parameters, which a sampler draws unless it is given others."""
        return self._parameterization.copy()

    @property
    def parts(self) -> list[str]:
        """The names of the pieces of the boundary, in order of appearance.

        Wherever a part is asked for, a name also selects its dotted children, so "fin" selects
        "fin.x_min". A part that has been cut away is still listed.
        """
        return self._shape.parts()

    def copy(self: AnyGeometry) -> AnyGeometry:
        """Returns an equal shape, which shares this one's search structures."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __copy__(self: AnyGeometry) -> AnyGeometry:
        return self.copy()

    def __getstate__(self) -> tuple[int, bytes, dict[str, Any]]:
        attributes = {name: value for name, value in vars(self).items() if name != "_shape"}
        return _arguments.PICKLE_VERSION, self._shape.serialize(), attributes

    def __setstate__(self, state: tuple[int, bytes, dict[str, Any]]) -> None:
        _arguments.check_pickle_version(state[0])
        vars(self).update(state[2], _shape=_core.Shape.deserialize(state[1]))

    def __deepcopy__(self: AnyGeometry, memo: dict[int, Any]) -> AnyGeometry:
        twin = memo[id(self)] = self.copy()
        for name, value in vars(self).items():
            if not isinstance(value, _core.Shape | _core.Mesh):
                setattr(twin, name, copy.deepcopy(value, memo))
        return twin

    def _repr_png_(self) -> bytes | None:
        """What a notebook displays. A shape that cannot be drawn is shown as text."""
        try:
            return _core.picture_of(self._in_force(None, DRAWS_FOR_BOUNDS))
        except (ValueError, SamplingError):
            return None

    def __add__(self, other: "Geometry") -> "Geometry":
        """Returns the union."""
        if not isinstance(other, Geometry):
            return NotImplemented
        return self._derive(self._shape + other._shape, other._parameterization)

    __or__ = __add__

    def __sub__(self, other: "Geometry") -> "Geometry":
        if not isinstance(other, Geometry):
            return NotImplemented
        return self._derive(self._shape - other._shape, other._parameterization)

    def __and__(self, other: "Geometry") -> "Geometry":
        if not isinstance(other, Geometry):
            return NotImplemented
        return self._derive(self._shape & other._shape, other._parameterization)

    def __invert__(self) -> "Geometry":
        """Returns everything outside the shape, with the same bounds."""
        return self._derive(~self._shape)

    def named(self, name: str) -> "Geometry":
        """Returns the same shape with its parts renamed.

        Args:
            name: A sole part, or a boundary with none, takes this name. Several parts become
                "name.x_min" and so on, and "name" selects them all.
        """
        return self._derive(self._shape.named(_arguments.text(name, "name")))

    def translate(self, xyz: Point, parameterization: Parameters = None) -> "Geometry":
        """Returns the shape moved by an offset.

        Args:
            xyz: A number or a formula for each of `dims`.
            parameterization: Parameters to add to the shape's own, such as those that `xyz` uses.
        """
        offset = _formulas.point(xyz, "xyz", self._shape.dims())
        return self._derive(self._shape.translate(offset), parameterization)

    def scale(self, x: Size, parameterization: Parameters = None) -> "Geometry":
        """Returns the shape scaled about the origin.

        Args:
            x: One positive factor for all axes, as a number or a formula.
            parameterization: Parameters to add to the shape's own.
        """
        return self._derive(self._shape.scale(_formulas.formula(x, "x")), parameterization)

    def rotate(
        self,
        angle: Size,
        axis: str | Point = "z",
        center: Point | None = None,
        parameterization: Parameters = None,
    ) -> "Geometry":
        """Returns the shape rotated about an axis.

        Args:
            angle: The angle in radians, as a number or a formula.
            axis: "z" turns x toward y, and "x" turns y toward z. "y" turns x toward z, which is
                left-handed, as in PhysicsNeMo Sym. A vector follows the right-hand rule. A 2-D
                shape rotates about z only.
            center: A point on the axis; the origin by default.
            parameterization: Parameters to add to the shape's own.
        """
        if isinstance(axis, str) and axis not in _AXES:
            raise ValueError(f"axis must be 'x', 'y', 'z' or a vector, not {axis!r}")
        turned = self._shape.rotate(
            _formulas.formula(angle, "angle"),
            _formulas.point(_AXES[axis] if isinstance(axis, str) else axis, "axis", 3),
            _formulas.point((0, 0, 0) if center is None else center, "center", self._shape.dims()),
        )
        return self._derive(turned, parameterization)

    def repeat(
        self,
        spacing: Size,
        repeat_lower: Iterable[SupportsIndex],
        repeat_higher: Iterable[SupportsIndex],
        center: Point | None = None,
    ) -> "Geometry":
        """Returns the union of copies of the shape on a regular grid. They may overlap.

        Args:
            spacing: The distance between neighbouring copies, along every axis.
            repeat_lower: The first copy's offset in units of `spacing`, an integer for each axis.
            repeat_higher: The last copy's offset. Both limits are included.
            center: Has no effect. PhysicsNeMo Sym's scripts pass it.
        """
        dims = self._shape.dims()
        lower = _whole_vector(repeat_lower, "repeat_lower", dims)
        higher = _whole_vector(repeat_higher, "repeat_higher", dims)
        return self._derive(
            self._shape.repeat(_formulas.formula(spacing, "spacing"), lower, higher)
        )

    def extrude(self, height: Size, parameterization: Parameters = None) -> "Geometry":
        """Returns the solid that this 2-D profile sweeps from z = 0 to `height`.

        Its ends are the parts "z_min" and "z_max", and its sides keep the profile's names.

        Args:
            height: A number or a formula.
            parameterization: Parameters to add to the shape's own.

        Raises:
            ValueError: The shape is not 2-D, or has no ends, as a complement has none.
        """
        return self._derive(
            self._shape.extrude(_formulas.formula(height, "height")), parameterization
        )

    def revolve(self, angle: Size = 2 * math.pi, parameterization: Parameters = None) -> "Geometry":
        """Returns the solid that this 2-D profile sweeps about the z axis.

        The profile's x is the radius, and its y becomes z.

        Args:
            angle: The angle in radians, from +x toward +y. Less than a full turn ends in the parts
                "angle_min" and "angle_max".
            parameterization: Parameters to add to the shape's own.

        Raises:
            ValueError: The shape is not 2-D, or it crosses its axis.
        """
        return self._derive(
            self._shape.revolve(_formulas.formula(angle, "angle")), parameterization
        )

    def section(
        self, point: Point, normal: Point, parameterization: Parameters = None
    ) -> "Geometry":
        """Returns a flat cut through the shape, to sample with `sample_boundary`.

        The result is an open shape with the one part "section". It can be moved and named, but not
        combined.

        Args:
            point: A point on the cutting plane, or in 2-D on the cutting line.
            normal: The plane's normal, of any length. The samples have it at unit length.
            parameterization: Parameters to add to the shape's own.

        Examples:
            >>> from headrace.geometry import Cylinder
            >>> gauge = Cylinder((0, 0, 0), 1, 6).section((0, 0, 2), (0, 0, 1))
            >>> print(gauge.sample_boundary(1000, seed=0)["area"].sum().round(1))
            3.1
        """
        dims = self._shape.dims()
        cut = self._shape.section(
            _formulas.point(point, "point", dims), _formulas.point(normal, "normal", dims)
        )
        return self._derive(cut, parameterization)

    def interface(self, other: "Geometry") -> "Geometry":
        """Returns the faces at which another shape touches this one, to sample as a boundary.

        The result is an open shape with this shape's normals and parts. It can be moved and named,
        but not combined.

        Args:
            other: A shape that lies against this one, and outside it. For a body within a fluid,
                write `body.interface(fluid - body)`.
        """
        if not isinstance(other, Geometry):
            raise _arguments.wrong_type("other", "a shape", other)
        return self._derive(self._shape.interface(other._shape), other._parameterization)

    def _derive(self, shape: _core.Shape, added: Parameters = None) -> "Geometry":
        own = self._parameterization
        return Geometry(shape, own if added is None or added is own else own.union(added))


def _whole_vector(values: Iterable[Any], name: str, dims: int) -> list[int]:
    items = _formulas.components(values, name, dims)
    whole = [int(i) if isinstance(i, float) and i.is_integer() else i for i in items]
    return [_arguments.integer(item, f"each of {name}") for item in whole] + [0] * (3 - dims)

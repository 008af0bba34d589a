"""What every shape can do."""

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


class Geometry(Samplers, Queries):
    """A region of space and its boundary. It is immutable, and safe to share between threads.

    Each sampler returns a dict of (nr_points, 1) arrays, which belong to the caller. Rows come in
    no spatial order, so any leading slice is itself a uniform sample. These arguments are common:

    - `seed`: the same seed gives the same points. None takes one from NumPy's global generator.
    - `dtype`: "float64" or "float32".
    - `sequence`: "random", "halton" or "sobol", scrambled by the seed.
    - `quasirandom`: one fixed Halton sequence, whatever the seed, in place of `sequence`.
    - `criteria`: a condition on the sample's columns, as text or in SymPy, or a function of
      (invar, params) that returns (N, 1) booleans.
    - `density`: a formula in the same columns, or a function of (invar, params) that returns N
      numbers. Points are drawn in proportion to it, and each row's area is then its own weight.
    - `parameterization`: a Parameterization or a dict, which replaces the shape's own.
    - `part`: a name from `parts`, or several. A name also selects its dotted children.
    - `bounds`: such as `{"x": (0, 1)}`. An axis that is left out keeps the shape's own range.
    - `distance_to`: parts, as in `part`, that sdf, its gradient and the extra columns measure to.
      The sign stays the whole shape's.
    - `extra`: any of "part", "face" and "closest", for columns about the boundary point that each
      row is, or is closest to. They mean what they do in `closest_point`.
    - `backend`: "cpu", or "cuda" or "cuda:N" to work on a GPU. Results are then `GpuArray`s.
    """

    @property
    def bounds(self) -> Bounds:
        """The box around the shape, for all values of its own parameters."""
        box = self._in_force(None, DRAWS_FOR_BOUNDS).bounds()
        ranges = {name: (box.low[i], box.high[i]) for i, name in enumerate(self.dims)}
        return Bounds(ranges, self.parameterization)

    @property
    def parameterization(self) -> Parameterization:
        """A copy of the shape's own parameters."""
        return self._parameterization.copy()

    @property
    def parts(self) -> list[str]:
        """Names for pieces of the boundary, in order of appearance."""
        return self._shape.parts()

    def copy(self: AnyGeometry) -> AnyGeometry:
        """An equal shape, which shares this one's search structures."""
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
        """The union. Like every combination it has both shapes' parameters, `other`'s winning."""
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
        """Everything outside the shape, with the same bounds."""
        return self._derive(~self._shape)

    def named(self, name: str) -> "Geometry":
        """A sole part takes the name; several become "name.x_min" and so on."""
        return self._derive(self._shape.named(_arguments.text(name, "name")))

    def translate(self, xyz: Point, parameterization: Parameters = None) -> "Geometry":
        """Here and in the other transforms, `parameterization` adds to the shape's own."""
        offset = _formulas.point(xyz, "xyz", self._shape.dims())
        return self._derive(self._shape.translate(offset), parameterization)

    def scale(self, x: Size, parameterization: Parameters = None) -> "Geometry":
        """About the origin, by a positive factor."""
        return self._derive(self._shape.scale(_formulas.formula(x, "x")), parameterization)

    def rotate(
        self,
        angle: Size,
        axis: str | Point = "z",
        center: Point | None = None,
        parameterization: Parameters = None,
    ) -> "Geometry":
        """Turns the shape by `angle` radians about `center`, or else the origin.

        Args:
            axis: "z" turns x toward y, "x" turns y toward z, and "y" turns x toward z, which is
                left-handed. A vector follows the right-hand rule.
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
        """The union of copies moved by `spacing` times each whole vector between the two limits.

        Both limits are included. `center` has no effect.
        """
        dims = self._shape.dims()
        lower = _whole_vector(repeat_lower, "repeat_lower", dims)
        higher = _whole_vector(repeat_higher, "repeat_higher", dims)
        return self._derive(
            self._shape.repeat(_formulas.formula(spacing, "spacing"), lower, higher)
        )

    def extrude(self, height: Size, parameterization: Parameters = None) -> "Geometry":
        """The solid that this 2-D profile sweeps from z = 0 to `height`.

        Its ends are the parts z_min and z_max, and its sides keep the profile's names.
        """
        return self._derive(
            self._shape.extrude(_formulas.formula(height, "height")), parameterization
        )

    def revolve(self, angle: Size = 2 * math.pi, parameterization: Parameters = None) -> "Geometry":
        """The solid that this 2-D profile sweeps about z. Its x is the radius, and its y becomes z.

        Less than a full turn runs from +x toward +y, and ends in the parts angle_min and angle_max.

        Raises:
            ValueError: The profile crosses its axis.
        """
        return self._derive(
            self._shape.revolve(_formulas.formula(angle, "angle")), parameterization
        )

    def section(
        self, point: Point, normal: Point, parameterization: Parameters = None
    ) -> "Geometry":
        """The flat cut through `point`, as an open shape whose boundary can be sampled.

        Like an interface it can be moved and named, but not combined.
        """
        dims = self._shape.dims()
        cut = self._shape.section(
            _formulas.point(point, "point", dims), _formulas.point(normal, "normal", dims)
        )
        return self._derive(cut, parameterization)

    def interface(self, other: "Geometry") -> "Geometry":
        """Where `other` touches this shape, as an open shape with this one's normals and parts."""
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

"""What every shape can do."""

import copy
import math
from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat, SupportsIndex, TypeVar

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from headrace import _arguments, _core
from headrace._arguments import Array, Columns
from headrace._errors import SamplingError
from headrace.geometry import _fields, _formulas, _queries, _requests
from headrace.geometry._fields import Values
from headrace.geometry._formulas import Point, Size
from headrace.geometry._keys import name_of
from headrace.geometry._requests import Criteria, Density, Names
from headrace.geometry.parameterization import (
    DRAWS_FOR_BOUNDS,
    Bounds,
    Parameterization,
    Parameters,
    Ranges,
    as_parameterization,
)

__all__ = ["Geometry"]

AnyGeometry = TypeVar("AnyGeometry", bound="Geometry")

# Sym turns x toward z about "y", which is left-handed, and scripts rely on it.
_AXES = {"x": (1, 0, 0), "y": (0, -1, 0), "z": (0, 0, 1)}


class Geometry:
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

    # Never changed in place. `_shape` holds the same values, less those that are functions.
    _parameterization = Parameterization()

    def __init__(self, shape: _core.Shape, parameterization: Parameters = None) -> None:
        if parameterization is not None and parameterization is not Geometry._parameterization:
            self._parameterization = as_parameterization(parameterization).copy()
            shape = shape.with_parameters(self._parameterization._resolve())
        self._shape = shape

    @property
    def dims(self) -> list[str]:
        """The coordinates' names."""
        return list("xyz"[: self._shape.dims()])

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

    def sample_boundary(
        self,
        nr_points: SupportsIndex,
        criteria: Criteria | None = None,
        parameterization: Parameters = None,
        quasirandom: bool = False,
        *,
        seed: SupportsIndex | None = None,
        dtype: DTypeLike = "float64",
        sequence: str | None = None,
        part: Names = None,
        density: Density | None = None,
        extra: Names = None,
        backend: str = "cpu",
    ) -> Columns:
        """Points on the boundary, uniform in area unless there is a `density`.

        Returns:
            x, y, z, the outward normal_x, normal_y and normal_z, area, which sums to the area
            sampled, and the parameters.
        """
        request = _arguments.request(nr_points, seed, sequence, quasirandom, dtype, backend)
        functions = _requests.select(request, criteria, part, extra, density=density)
        return _requests.sample(self._in_force(parameterization, request.count), request, functions)

    def sample_periodic(
        self,
        nr_points: SupportsIndex,
        part: str | Iterable[str],
        partner: str | Iterable[str],
        *,
        criteria: Criteria | None = None,
        parameterization: Parameters = None,
        seed: SupportsIndex | None = None,
        dtype: DTypeLike = "float64",
        sequence: str | None = None,
        density: Density | None = None,
        extra: Names = None,
    ) -> Columns:
        """Pairs of points for a periodic condition, on two parts that are translates of each other.

        Returns:
            The columns of `sample_boundary` for `part`, and each point's image on `partner` as
            partner_x, partner_y and partner_z.

        Raises:
            ValueError: The parts are not translates of each other.
        """
        if partner is None:
            raise _arguments.wrong_type("partner", "the name of a part", partner)
        request = _arguments.request(nr_points, seed, sequence, False, dtype)
        request.partner = _requests.names(partner, "partner")
        functions = _requests.select(request, criteria, part, extra, density=density)
        return _requests.sample(self._in_force(parameterization, request.count), request, functions)

    def sample_interior(
        self,
        nr_points: SupportsIndex,
        bounds: Bounds | Ranges | None = None,
        criteria: Criteria | None = None,
        parameterization: Parameters = None,
        compute_sdf_derivatives: bool = False,
        quasirandom: bool = False,
        flip_interior: bool = False,
        *,
        seed: SupportsIndex | None = None,
        dtype: DTypeLike = "float64",
        sequence: str | None = None,
        density: Density | None = None,
        distance_to: Names = None,
        extra: Names = None,
        backend: str = "cpu",
    ) -> Columns:
        """Points in the volume within `bounds`; with `flip_interior`, outside the shape.

        Returns:
            x, y, z, sdf, with `compute_sdf_derivatives` sdf__x, sdf__y and sdf__z, area, which
            sums to the volume sampled, and the parameters.

        Raises:
            SamplingError: The region is empty.
        """
        request = _arguments.request(
            nr_points, seed, sequence, quasirandom, dtype, backend, "volume"
        )
        functions = _requests.select(request, criteria, None, extra, distance_to, density)
        shape = self._in_force(parameterization, request.count)
        request.flip_interior = bool(flip_interior)
        request.gradient = bool(compute_sdf_derivatives)
        if bounds is not None:
            request.bounds = _requests.axis_ranges(bounds, [shape.parameterization()])
        return _requests.sample(shape, request, functions)

    def sample_near_surface(
        self,
        nr_points: SupportsIndex,
        sigma: SupportsFloat | Iterable[SupportsFloat],
        seed: SupportsIndex | None = None,
        dtype: DTypeLike = "float64",
        *,
        criteria: Criteria | None = None,
        parameterization: Parameters = None,
        sequence: str | None = None,
        part: Names = None,
        distance_to: Names = None,
        extra: Names = None,
        backend: str = "cpu",
    ) -> Columns:
        """Boundary points, each moved by a Gaussian offset of deviation `sigma` along every axis.

        Several deviations get equal shares of the rows.

        Returns:
            x, y, z, sdf, sdf__x, sdf__y, sdf__z and the parameters.
        """
        request = _arguments.request(
            nr_points, seed, sequence, False, dtype, backend, "near_surface"
        )
        request.sigma = _arguments.reals(sigma, "sigma")
        functions = _requests.select(request, criteria, part, extra, distance_to)
        return _requests.sample(self._in_force(parameterization, request.count), request, functions)

    def sample_edges(
        self,
        nr_points: SupportsIndex,
        angle: SupportsFloat = 0.5,
        *,
        seed: SupportsIndex | None = None,
        dtype: DTypeLike = "float64",
        sequence: str | None = None,
    ) -> Columns:
        """Points uniform in length on a mesh's creases that bend by more than `angle` radians.

        Returns:
            The columns of `sample_boundary`. The normal is the mean of the faces' normals, and area
            sums to the creases' length.

        Raises:
            ValueError: The shape is not one mesh, or moves with a parameter.
            SamplingError: It has no such crease.
        """
        request = _arguments.request(nr_points, seed, sequence, False, dtype, "cpu", "edges")
        request.angle = _arguments.real(angle, "angle")
        return _requests.sample(self._in_force(None, request.count), request)

    def signed_distance(
        self,
        points: ArrayLike,
        gradient: bool = False,
        part: Names = None,
        *,
        params: Values | None = None,
        backend: str = "cpu",
    ) -> Any:
        """The true distance from (..., dims) points to the boundary, positive inside.

        Given a tensor of PyTorch or JAX, it returns one that can be differentiated twice by the
        points, also under `jit` and `vmap`.

        Args:
            part: Measures to these parts alone, as far as CSG has left them. The sign stays the
                whole shape's.
            params: A value for each point, or one for all, of each parameter that the shape uses
                and does not fix.

        Returns:
            An array of the shape (...); with `gradient`, that and (..., dims) unit vectors. They
            are float32 if the points are, else float64.

        Raises:
            SamplingError: The part has been cut away.
        """
        _arguments.text(backend, "backend")
        parts = _requests.names(part, "part")
        return _queries.signed_distance(self._shape, points, bool(gradient), parts, params, backend)

    def boundary_factor(
        self,
        points: ArrayLike,
        part: Names = None,
        *,
        params: Values | None = None,
        derivatives: SupportsIndex = 0,
    ) -> Any:
        """A smooth function of (..., dims) points: 0 on those parts alone, and positive inside.

        A network times this meets a Dirichlet condition exactly. Given a tensor of PyTorch or JAX,
        it returns one that can be differentiated three times by the points.

        Args:
            part, params: As for `signed_distance`.
            derivatives: Also returns the exact derivatives up to this order, which may be 3.

        Returns:
            An array of the shape (...); with `derivatives`, that, the (..., dims) gradient, the
            (..., dims, dims) Hessian and so on.

        Raises:
            ValueError: A mesh gives some of the parts.
            SamplingError: The part has been cut away.
        """
        order = _arguments.integer(derivatives, "derivatives", bits=31)
        found = _queries.boundary_factor(
            self._shape, points, _requests.names(part, "part"), params, order
        )
        return found if order > 0 else found[0]

    def closest_point(
        self,
        points: ArrayLike,
        part: Names = None,
        params: Values | None = None,
        *,
        backend: str = "cpu",
    ) -> Columns:
        """Where the boundary is closest to each of (N, dims) points.

        Args:
            part, params: As for `signed_distance`.

        Returns:
            "point" and the boundary's outward "normal" there, each (N, dims), and "distance", (N,)
            and never negative. These are float32 if the points are, else float64. "part" is an
            int32 index into `parts`, or -1. "face" is the int64 number of the face in the mesh's
            own file or array, the lowest if several are equally close, and -1 on a primitive.

        Raises:
            SamplingError: The part has been cut away, or the shape has no boundary.
        """
        _arguments.text(backend, "backend")
        at = _arguments.points(points, backend)
        given = _fields.parameters(self._shape, params, at)
        return _core.closest_point(self._shape, at, _requests.names(part, "part"), given, backend)

    def contains(
        self, points: ArrayLike, *, params: Values | None = None, backend: str = "cpu"
    ) -> Array:
        """Whether each of (N, dims) points is inside, as (N,) booleans."""
        _arguments.text(backend, "backend")
        at = _arguments.points(points, backend)
        return _core.contains(self._shape, at, _fields.parameters(self._shape, params, at), backend)

    def sdf(
        self,
        invar: Values,
        params: Values | None = None,
        compute_sdf_derivatives: bool = False,
        *,
        part: Names = None,
        backend: str = "cpu",
    ) -> Columns:
        """`signed_distance` for a dict of columns. Those that the shape does not use are ignored.

        Returns:
            sdf and, on request, sdf__x, sdf__y and sdf__z, each an (N, 1) float64 NumPy array,
            whatever the backend.
        """
        points = _stack(invar, self.dims)
        given = _fields.columns(invar) | _fields.columns(params)
        if not compute_sdf_derivatives:
            sdf = self.signed_distance(points, False, part, params=given, backend=backend)
            return {"sdf": np.asarray(sdf)[:, None]}
        found = self.signed_distance(points, True, part, params=given, backend=backend)
        sdf, gradient = map(np.asarray, found)
        slopes = {f"sdf__{name}": gradient[:, [i]] for i, name in enumerate(self.dims)}
        return {"sdf": sdf[:, None], **slopes}

    def sdf_grid(
        self,
        resolution: SupportsIndex | Iterable[SupportsIndex],
        bounds: Bounds | Ranges | None = None,
        part: Names = None,
        *,
        parameterization: Parameters = None,
        backend: str = "cpu",
    ) -> Array:
        """Signed distance on a grid with nodes at both ends of the bounds.

        Args:
            resolution: The number of nodes along every axis, or along each.
            part: As for `signed_distance`.
            parameterization: One value for each parameter, in place of the shape's own.

        Returns:
            A float32 array of shape (nx, ny, nz), less the axes that the shape does not have.
        """
        request = _arguments.request(
            _requests.NUM_POINTS, 0, None, False, "float32", backend, "grid"
        )
        shape = self._in_force(parameterization, 1)
        request.resolution = _arguments.integers(resolution, "resolution")
        request.bounds = _requests.axis_ranges(bounds, [shape.parameterization()])
        request.distance_to = _requests.names(part, "part")
        return _requests.sample(shape, request)["sdf"]

    def _derive(self, shape: _core.Shape, added: Parameters = None) -> "Geometry":
        own = self._parameterization
        return Geometry(shape, own if added is None or added is own else own.union(added))

    def _in_force(self, parameterization: Parameters, count: int) -> _core.Shape:
        """The shape with the parameters of one call, which draws `count` rows."""
        if parameterization is None:
            if not self._parameterization._has_functions():
                return self._shape
            parameterization = self._parameterization
        return self._shape.with_parameters(as_parameterization(parameterization)._resolve(count))


def _whole_vector(values: Iterable[Any], name: str, dims: int) -> list[int]:
    items = _formulas.components(values, name, dims)
    whole = [int(i) if isinstance(i, float) and i.is_integer() else i for i in items]
    return [_arguments.integer(item, f"each of {name}") for item in whole] + [0] * (3 - dims)


def _stack(invar: Values, dims: list[str]) -> Array:
    """The coordinates among a dict's columns, as (N, dims) float64 points."""
    if not isinstance(invar, Mapping):
        raise _arguments.wrong_type("invar", "a dict of (N, 1) arrays", invar)
    by_name = {name_of(key): values for key, values in invar.items()}
    if missing := [name for name in dims if name not in by_name]:
        raise ValueError(f"invar lacks {', '.join(missing)}; the shape has {', '.join(dims)}")
    columns = [_arguments.numbers(by_name[name], f"invar[{name!r}]") for name in dims]
    count = columns[0].size
    if any(column.shape not in ((count,), (count, 1)) for column in columns):
        shapes = ", ".join(str(column.shape) for column in columns)
        raise ValueError(f"invar's coordinates must all have one shape, (N, 1), not {shapes}")
    return np.stack([column.ravel() for column in columns], axis=1).astype(np.float64, copy=False)

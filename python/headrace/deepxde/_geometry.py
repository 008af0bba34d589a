"""The subclass of DeepXDE's Geometry, which translates its arguments and its float type."""

import functools
import operator
from collections.abc import Callable, Iterable
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _frameworks, _tensors
from headrace._arguments import Array
from headrace.deepxde import _periods, _points
from headrace.deepxde._domain import Domain
from headrace.geometry import Geometry as Shape
from headrace.geometry import _requests
from headrace.geometry._requests import Density, Names
from headrace.geometry.parameterization import Parameters

_frameworks.require("deepxde", "headrace.deepxde", "deepxde")

import deepxde as dde  # noqa: E402


class Geometry(dde.geometry.Geometry):
    """A shape as a geometry of DeepXDE, for `PDE`, and for `TimePDE` through `GeometryXTime`.

    Points have DeepXDE's default float type, and a point is on the boundary if it is within that
    type's rounding of it. Queries take (..., dim) arrays.

    Args:
        shape: Any shape whose parameters have one value each.
        parameterization: Values that replace those of the shape's parameters of the same names.
        density: Interior points are drawn in proportion to it, as by `sample_interior`. DeepXDE
            gives all points one weight, so its loss then stresses where they are dense.

    Raises:
        ValueError: The shape varies with a parameter.

    Examples:
        >>> import deepxde as dde
        >>> import headrace
        >>> from headrace.geometry import Circle, Rectangle
        >>> plate = Rectangle((0, 0), (2, 1)) - Circle((1, 0.5), 0.2).named("pipe")
        >>> geom = headrace.deepxde.Geometry(plate)
        >>> hot = dde.icbc.DirichletBC(geom, lambda x: 1, geom.on("pipe"))
        >>> geom.random_points(400).shape
        (400, 2)
    """

    def __init__(
        self, shape: Shape, *, parameterization: Parameters = None, density: Density | None = None
    ) -> None:
        if not isinstance(shape, Shape):
            raise _arguments.wrong_type("shape", "a shape of headrace.geometry", shape)
        if parameterization is not None:
            shape = shape._derive(shape._shape, parameterization)
        self._values = _fixed_values(shape)
        if density is not None:
            shape.sample_interior(1, density=density, seed=0)
        self._density = density
        self._conditions: list[list[str]] = []
        self._domain = domain = Domain(shape)
        # Rounded as the points are, the box still holds them all.
        real = np.float32 if self._rounds_to_float32() else np.float64
        bbox = (domain.low.astype(real), domain.high.astype(real))
        super().__init__(domain.dim, bbox, domain.diameter())

    @property
    def shape(self) -> Shape:
        """The shape, whose `parts` are the names that `on` and `where` take."""
        return self._domain.shape

    def on(self, part: str | Iterable[str]) -> Callable[[ArrayLike, bool], bool]:
        """Makes a boundary condition's test for a part, or for several.

        A corner is on each of its parts. From then on, each boundary sample has a point there,
        however small the parts are.

        Returns:
            A function of `(x, on_boundary)`, as DeepXDE's conditions take.

        Raises:
            ValueError: There is no such part.
            SamplingError: The part has been cut away.
        """
        if part is None:
            raise _arguments.wrong_type("part", "the name of a part", part)
        names = _requests.names(part, "part")
        sample = self.shape.sample_boundary(256, extra="part", seed=0)
        hit = self.shape.closest_point(self._domain.vectors(sample), names)
        drawn = sample["part"][:, 0]
        is_taken = (hit["distance"] <= self._domain.least_tolerance) & ~np.isin(drawn, hit["part"])
        if is_taken.sum() > 1:
            raise ValueError(
                f"{', '.join(names)} cannot be told from {self.shape.parts[drawn[is_taken][0]]}, "
                "since the faces of open primitives count as endless; use closed primitives"
            )
        if names not in self._conditions:
            self._conditions.append(names)
        return functools.partial(self._is_on, names)

    def inside(self, x: ArrayLike) -> Array:
        """Tests whether each point is in the shape or on its boundary."""
        points, batch, tolerance = self._query(x)
        return self._domain.inside(points, tolerance).reshape(batch)

    def on_boundary(self, x: ArrayLike) -> Array:
        """Tests whether each point is on the boundary."""
        points, batch, tolerance = self._query(x)
        return self._domain.on_boundary(points, tolerance).reshape(batch)

    def boundary_normal(self, x: ArrayLike) -> Array:
        """Returns outward unit normals: in a corner its faces' mean, and off the boundary 0."""
        points, batch, tolerance = self._query(x)
        is_on = self._domain.on_boundary(points, tolerance)
        normals = np.zeros(points.shape, dde.config.real(np))
        normals[is_on] = self._domain.normals(points[is_on], tolerance)[0]
        return normals.reshape(*batch, self.dim)

    def random_points(self, n: SupportsIndex, random: str = "pseudo") -> Array:
        """Draws `n` new points inside, as an (n, dim) array.

        Args:
            random: "pseudo", "LHS", "Halton", "Hammersley" or "Sobol".
        """
        return self._draw(_points.random_interior, n, distribution=random, density=self._density)

    def random_boundary_points(self, n: SupportsIndex, random: str = "pseudo") -> Array:
        """Draws `n` new points on the boundary, uniform in area, and none of them in a corner.

        Args:
            random: As for `random_points`.
        """
        return self._draw(
            _points.random_boundary, n, distribution=random, conditions=self._conditions
        )

    def uniform_points(self, n: SupportsIndex, boundary: bool = True) -> Array:
        """Returns at least `n` nodes of a lattice.

        With a density they are `n` fixed Halton points that follow it.

        Args:
            boundary: Includes the nodes that are on the boundary.
        """
        if self._density is None:
            return self._draw(_points.even_interior, n, boundary=boundary)
        return self._draw(
            _points.random_interior, n, distribution="Halton", density=self._density, seed=0
        )

    def uniform_boundary_points(self, n: SupportsIndex) -> Array:
        """Returns `n` fixed, evenly spaced points on the boundary, none of them in a corner."""
        return self._draw(_points.even_boundary, n, conditions=self._conditions)

    def periodic_point(self, x: ArrayLike, component: SupportsIndex = 0) -> Array:
        """Moves the points that lie on a periodic face to the opposite face. Others stay.

        Args:
            component: The axis, from 0, that crosses the two faces. They must be translates of each
                other, and the cell may be skewed.

        Raises:
            ValueError: There are no such faces.
        """
        axis = _arguments.integer(component, "component")
        if not 0 <= axis < self.dim:
            raise ValueError(f"component is {axis}; it must be from 0 to {self.dim - 1}")
        points, batch, tolerance = self._query(x)
        images = _periods.images(self._domain, self._periods, points, axis, tolerance)
        return images.astype(_float_type(np.asarray(x))).reshape(*batch, self.dim)

    def mindist2boundary(self, x: ArrayLike) -> float:
        """Returns the least signed distance of any of the points, which is positive inside."""
        return float(self._domain.depth(self._query(x)[0]).min())

    def distance2boundary(self, x: ArrayLike, dirn: ArrayLike) -> Array:
        """Measures how far each point goes along the vector `dirn` until it meets the boundary.

        In 1-D `dirn` is a number, and the result has the shape of `x`, as for DeepXDE's Interval.

        Raises:
            ValueError: A point is outside, or its ray leaves by an open end of the shape.
        """
        points, batch, tolerance = self._query(x)
        lengths = self._domain.cast(points, self._direction(dirn), tolerance)
        return lengths.astype(dde.config.real(np)).reshape((*batch, 1) if self.dim == 1 else batch)

    def background_points(
        self, x: ArrayLike, dirn: ArrayLike, dist2npt: Callable[[float], int], shift: int
    ) -> Array:
        """Returns equally spaced points from `x` to the boundary, for fractional derivatives.

        Args:
            x: One point.
            dirn: As in DeepXDE the points run against this vector, but in 1-D along it, and both
                ways if it is 0.
            dist2npt: Takes the distance to the boundary, and returns the number of steps.
            shift: The number of steps by which all points are moved back.

        Raises:
            ValueError: The ray enters the shape again, where DeepXDE would take the solution for 0.
        """
        if self.dim == 1 and not np.any(dirn):
            return np.vstack([self.background_points(x, way, dist2npt, shift) for way in (-1, 1)])
        point, _, tolerance = self._query(x)
        direction = self._direction(dirn) * (1 if self.dim == 1 else -1)
        length = self._domain.cast(point, direction, tolerance).item()
        beyond = point + (length + np.linspace(0, self.diam, 256)[:, None]) * direction
        if (self._domain.depth(beyond) > tolerance).any():
            raise ValueError(
                f"the ray from {point[0]} enters the shape again; "
                "DeepXDE's fractional derivatives need a convex shape"
            )
        count = max(dist2npt(length), 1)
        lengths = np.arange(-shift, count - shift + 1)[:, None] * (length / count)
        return np.asarray(point + lengths * direction, dde.config.real(np))

    def boundary_constraint_factor(
        self, x: Any, smoothness: str = "C0+", where: Names = None
    ) -> Any:
        """Returns an (n, 1) factor for a hard constraint: 0 on the boundary, positive elsewhere.

        Args:
            x: An array of NumPy, PyTorch or JAX. It may have a last column for time.
            smoothness: "C0+" and "Cinf" give the magnitude of the shape's `boundary_factor`. "C0"
                is the same, but takes parts of a mesh too, for which it is the distance.
            where: The part, or parts, on which alone the factor is 0; all by default.
        """
        if smoothness not in ("C0", "C0+", "Cinf"):
            raise ValueError(f"smoothness is {smoothness!r}; it must be one of C0, C0+, Cinf")
        if _tensors.library_of(x) is None:
            if not isinstance(x, np.ndarray | list | tuple):
                raise TypeError(
                    f"x must be an array of NumPy, PyTorch or JAX, not {type(x).__name__}; "
                    "set DDE_BACKEND to pytorch or jax"
                )
            x = _arguments.numbers(x, "x")
        if x.ndim == 0 or x.shape[-1] not in (self.dim, self.dim + 1):
            raise ValueError(
                f"x has the shape {tuple(x.shape)}; it must be (n, {self.dim}), "
                "or have one more column for time"
            )
        parts = _requests.names(where, "where") or None
        points = x[..., : self.dim]
        if smoothness == "C0" and not self._has_smooth_factor(parts):
            factor = self.shape.signed_distance(points, part=parts)[..., None]
        else:
            factor = self.shape.boundary_factor(points, parts)[..., None]
        is_single = "64" not in str(factor.dtype) or self._rounds_to_float32()
        return _magnitude(factor, self._domain.tolerance(np.float32 if is_single else np.float64))

    def union(self, other: Any) -> Any:
        """Returns the union, as `a | b` does.

        With another geometry of this class, the result is a third, with the parts of both. With one
        of DeepXDE's, or where a parameter has two values, it is DeepXDE's own CSG.

        Raises:
            ValueError: The two have different densities, or DeepXDE's union would ignore one.
        """
        joined = self._combine(operator.or_, other)
        if joined is None and self._density is not None:
            raise ValueError("DeepXDE's union ignores a density; unite the shapes in headrace")
        return joined or super().union(other)

    def difference(self, other: Any) -> Any:
        """Returns this geometry less `other`, as `a - b` does. Its class is as for `union`."""
        return self._combine(operator.sub, other) or super().difference(other)

    def intersection(self, other: Any) -> Any:
        """Returns what is in both, as `a & b` does. Its class is as for `union`."""
        return self._combine(operator.and_, other) or super().intersection(other)

    __or__ = union
    __sub__ = difference
    __and__ = intersection

    def _combine(self, operation: Callable[[Shape, Shape], Shape], other: Any) -> "Geometry | None":
        if not isinstance(other, dde.geometry.Geometry):
            raise _arguments.wrong_type("other", "a geometry, such as Geometry(shape)", other)
        if not isinstance(other, Geometry):
            return None
        # In one shape a name has one value, which would change one of the operands.
        if any(other._values.get(name, value) != value for name, value in self._values.items()):
            return None
        density = other._density if self._density is None else self._density
        if other._density is not None and other._density != density:
            raise ValueError("the geometries have different densities; give one to either alone")
        shape = operation(self.shape, other.shape)
        return Geometry(shape, parameterization=self._values | other._values, density=density)

    @functools.cached_property
    def _periods(self) -> list[_periods.Period]:
        return _periods.periods_of(self._domain)

    def _has_smooth_factor(self, parts: Names) -> bool:
        try:
            self.shape.boundary_factor(self._domain.low[None], parts)
        except ValueError:
            return False
        return True

    def _is_on(self, parts: list[str], x: ArrayLike, on_boundary: bool) -> bool:
        if not on_boundary:
            return False
        given = np.asarray(x)
        distance = self.shape.signed_distance(given[None, : self.dim].astype(float), part=parts)
        return bool(abs(distance[0]) <= self._tolerance(_float_type(given)))

    def _rounds_to_float32(self) -> bool:
        return dde.config.real(np) == np.float32 and self._domain.float32_fault is None

    def _tolerance(self, dtype: Any) -> float:
        """For points of that type. DeepXDE also hands on float32 values in float64 arrays."""
        if dtype == np.float64:
            return self._domain.tolerance(np.float32 if self._rounds_to_float32() else np.float64)
        fault = self._domain.float32_fault if dtype == np.float32 else "float16 is too coarse"
        if fault is not None:
            raise ValueError(f"{fault}; for DeepXDE, call dde.config.set_default_float('float64')")
        return self._domain.tolerance(dtype)

    def _query(self, x: ArrayLike) -> tuple[Array, tuple[int, ...], float]:
        """The points as (N, dim) in float64, their batch shape, and the tolerance for them."""
        given = _arguments.numbers(x, "x")
        if given.shape[-1:] != (self.dim,):
            raise ValueError(f"x has the shape {given.shape}; it must be (n, {self.dim})")
        points = given.astype(np.float64).reshape(-1, self.dim)
        return points, given.shape[:-1], self._tolerance(_float_type(given))

    def _draw(self, sampler: Callable[..., Array], n: SupportsIndex, **options: Any) -> Array:
        count, real = _arguments.integer(n, "n"), dde.config.real(np)
        if count < 0:
            raise ValueError(f"n is {count}; it must not be negative")
        return sampler(self._domain, count, tolerance=self._tolerance(real), **options).astype(real)

    def _direction(self, dirn: ArrayLike) -> Array:
        vector = _arguments.numbers(dirn, "dirn").astype(np.float64).ravel()
        length = float(np.linalg.norm(vector))
        if len(vector) != self.dim or not 0 < length < np.inf:
            raise ValueError(f"dirn is {dirn!r}; it must be {self.dim} finite numbers, not all 0")
        return vector / length


def _fixed_values(shape: Shape) -> dict[str, float]:
    """The value of each parameter that the shape uses."""
    drawn = shape.parameterization.sample(256, seed=0)
    used = shape._shape.variables()
    if loose := [name for name in used if name not in drawn or np.ptp(drawn[name]) > 0]:
        raise ValueError(
            f"the shape varies with {', '.join(map(repr, loose))}, but a geometry of DeepXDE is "
            f"fixed; give one value to each, as in parameterization={{{loose[0]!r}: 1.0}}"
        )
    return {name: float(drawn[name][0, 0]) for name in used}


def _float_type(values: Array) -> Any:
    return values.dtype if values.dtype in (np.float16, np.float32) else np.float64


def _magnitude(values: Any, tolerance: float) -> Any:
    """The absolute value, but within the tolerance of 0 with the derivatives of the positive side.

    DeepXDE also evaluates the equation at points of the boundary. There `abs` would give
    derivatives that are 0, or whose sign depends on rounding.
    """
    values = values - 2 * values * (values < -4 * tolerance)
    if isinstance(values, np.ndarray):
        return np.abs(values)
    excess = values * (values < 0)
    if hasattr(excess, "detach"):
        return values - excess.detach()
    return values - _frameworks.require("jax", "a JAX array").lax.stop_gradient(excess)

"""What every shape can do."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, SupportsFloat, SupportsIndex, TypeVar, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from headrace import _arguments, _core
from headrace._arguments import Array, Columns
from headrace.geometry.parameterization import Bounds, Ranges, name_of

__all__ = ["Geometry"]

AnyGeometry = TypeVar("AnyGeometry", bound="Geometry")


class Geometry:
    """A region of space and its boundary. It is immutable, and safe to share between threads.

    Each sampler returns a dict of (nr_points, 1) arrays, which belong to the caller. Rows come in
    no spatial order, so any leading slice is itself a uniform sample. These arguments are common:

    - `seed`: the same seed gives the same points. None takes one from NumPy's global generator.
    - `dtype`: "float64" or "float32".
    - `sequence`: "random", "halton" or "sobol", scrambled by the seed.
    - `quasirandom`: one fixed Halton sequence, whatever the seed, in place of `sequence`.
    - `part`: a name from `parts`, or several. A name also selects its dotted children.
    - `bounds`: such as `{"x": (0, 1)}`. An axis that is left out keeps the shape's own range.
    - `backend`: "cpu".
    """

    def __init__(self, shape: _core.Shape) -> None:
        self._shape = shape

    @property
    def dims(self) -> list[str]:
        """The coordinates' names."""
        return list("xyz"[: self._shape.dims()])

    @property
    def bounds(self) -> Bounds:
        """The box around the shape."""
        box = self._shape.bounds()
        return Bounds({name: (box.low[i], box.high[i]) for i, name in enumerate(self.dims)})

    @property
    def parts(self) -> list[str]:
        """Names for pieces of the boundary, in file order."""
        return self._shape.parts()

    def copy(self: AnyGeometry) -> AnyGeometry:
        """An equal shape, which shares this one's search structures."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __copy__(self: AnyGeometry) -> AnyGeometry:
        return self.copy()

    def sample_boundary(
        self,
        nr_points: SupportsIndex,
        criteria: None = None,
        parameterization: None = None,
        quasirandom: bool = False,
        *,
        seed: SupportsIndex | None = None,
        dtype: DTypeLike = "float64",
        sequence: str | None = None,
        part: str | Iterable[str] | None = None,
        backend: str = "cpu",
    ) -> Columns:
        """Points uniform in area.

        Returns:
            x, y, z, the outward normal_x, normal_y and normal_z, and area, which sums to the area
            sampled.
        """
        _arguments.refuse_unsupported(criteria, parameterization)
        _arguments.check_backend(backend)
        draw = _arguments.draw(nr_points, seed, sequence, quasirandom, dtype)
        return _core.sample_boundary(self._shape, draw, _part_names(part))

    def sample_interior(
        self,
        nr_points: SupportsIndex,
        bounds: Bounds | Ranges | None = None,
        criteria: None = None,
        parameterization: None = None,
        compute_sdf_derivatives: bool = False,
        quasirandom: bool = False,
        flip_interior: bool = False,
        *,
        seed: SupportsIndex | None = None,
        dtype: DTypeLike = "float64",
        sequence: str | None = None,
        backend: str = "cpu",
    ) -> Columns:
        """Points uniform in the volume within `bounds`; with `flip_interior`, outside the shape.

        Returns:
            x, y, z, sdf, with `compute_sdf_derivatives` sdf__x, sdf__y and sdf__z, and area, which
            sums to the volume sampled.

        Raises:
            SamplingError: The region is empty.
        """
        _arguments.refuse_unsupported(criteria, parameterization)
        _arguments.check_backend(backend)
        draw = _arguments.draw(nr_points, seed, sequence, quasirandom, dtype)
        return _core.sample_interior(
            self._shape, draw, self._box(bounds), bool(flip_interior), bool(compute_sdf_derivatives)
        )

    def sample_near_surface(
        self,
        nr_points: SupportsIndex,
        sigma: SupportsFloat,
        seed: SupportsIndex | None = None,
        dtype: DTypeLike = "float64",
        *,
        sequence: str | None = None,
        part: str | Iterable[str] | None = None,
        backend: str = "cpu",
    ) -> Columns:
        """Boundary points, each moved by a Gaussian offset of deviation `sigma` along every axis.

        Returns:
            x, y, z, sdf, sdf__x, sdf__y and sdf__z.
        """
        _arguments.check_backend(backend)
        draw = _arguments.draw(nr_points, seed, sequence, False, dtype)
        deviation = _arguments.real(sigma, "sigma")
        return _core.sample_near_surface(self._shape, draw, deviation, _part_names(part))

    @overload
    def signed_distance(
        self, points: ArrayLike, gradient: Literal[False] = False, *, backend: str = "cpu"
    ) -> Array: ...

    @overload
    def signed_distance(
        self, points: ArrayLike, gradient: Literal[True], *, backend: str = "cpu"
    ) -> tuple[Array, Array]: ...

    @overload
    def signed_distance(
        self, points: ArrayLike, gradient: bool, *, backend: str = "cpu"
    ) -> Array | tuple[Array, Array]: ...

    def signed_distance(
        self, points: ArrayLike, gradient: bool = False, *, backend: str = "cpu"
    ) -> Array | tuple[Array, Array]:
        """The distance from (N, dims) points to the boundary, positive inside.

        Returns:
            An (N,) array; with `gradient`, that and an (N, dims) array of unit vectors. They are
            float32 if the points are, else float64.
        """
        _arguments.check_backend(backend)
        found = _core.signed_distance(self._shape, _arguments.points(points), bool(gradient))
        return (found.sdf, found.gradient) if gradient else found.sdf

    def contains(self, points: ArrayLike, *, backend: str = "cpu") -> Array:
        """Whether each of (N, dims) points is inside, as (N,) booleans."""
        _arguments.check_backend(backend)
        return _core.contains(self._shape, _arguments.points(points))

    def sdf(
        self,
        invar: Mapping[Any, ArrayLike],
        params: Mapping[Any, ArrayLike] | None = None,
        compute_sdf_derivatives: bool = False,
        *,
        backend: str = "cpu",
    ) -> Columns:
        """`signed_distance` for a dict of columns. Those that the shape does not use are ignored.

        Returns:
            sdf and, on request, sdf__x, sdf__y and sdf__z, each an (N, 1) float64 array.
        """
        points = _stack(invar, self.dims)
        if not compute_sdf_derivatives:
            return {"sdf": self.signed_distance(points, backend=backend)[:, None]}
        sdf, gradient = self.signed_distance(points, True, backend=backend)
        slopes = {f"sdf__{name}": gradient[:, [i]] for i, name in enumerate(self.dims)}
        return {"sdf": sdf[:, None], **slopes}

    def sdf_grid(
        self,
        resolution: SupportsIndex | Iterable[SupportsIndex],
        bounds: Bounds | Ranges | None = None,
        *,
        backend: str = "cpu",
    ) -> Array:
        """Signed distance on a grid with nodes at both ends of the bounds.

        Args:
            resolution: The number of nodes along every axis, or along each.

        Returns:
            A float32 array of shape (nx, ny, nz).
        """
        _arguments.check_backend(backend)
        counts = list(resolution) if np.iterable(resolution) else [resolution] * 3
        if len(counts) != 3:
            raise ValueError(f"resolution must be one integer or three, not {len(counts)}")
        nodes = [_arguments.integer(count, "resolution") for count in counts]
        return _core.sdf_grid(self._shape, nodes, self._box(bounds))

    def _box(self, bounds: Bounds | Ranges | None) -> _core.Bounds | None:
        if bounds is None:
            return None
        own, dims = self._shape.bounds(), self.dims
        low, high = own.low, own.high
        ranges = (bounds if isinstance(bounds, Bounds) else Bounds(bounds)).bound_ranges
        for name, ends in ranges.items():
            if name not in dims:
                raise ValueError(f"bounds has the key {name!r}; the shape has {', '.join(dims)}")
            low[dims.index(name)], high[dims.index(name)] = ends
        return _core.Bounds(low, high)


def _part_names(part: str | Iterable[str] | None) -> list[str]:
    if part is None:
        return []
    names = _arguments.texts(part, "part")
    if not names:
        raise ValueError("part is empty; name at least one, or pass None for the whole boundary")
    return names


def _stack(invar: Mapping[Any, ArrayLike], dims: list[str]) -> Array:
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

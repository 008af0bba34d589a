"""The methods of a shape that answer for given points, as arrays or as tensors."""

from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core, _tensors
from headrace._arguments import Array, Columns
from headrace.geometry import _fields, _requests
from headrace.geometry._base import ShapeBase
from headrace.geometry._fields import Values
from headrace.geometry._keys import name_of
from headrace.geometry._requests import Names
from headrace.geometry.parameterization import (
    Bounds,
    Parameters,
    Ranges,
)


class Queries(ShapeBase):
    """The distance queries of `Geometry`."""

    def signed_distance(
        self,
        points: ArrayLike,
        gradient: bool = False,
        part: Names = None,
        *,
        params: Values | None = None,
        backend: str = "cpu",
    ) -> Any:
        """Measures the true distance from points to the boundary, positive inside.

        Given a tensor of PyTorch or JAX, it returns one that can be differentiated twice by the
        points, also under `vmap` and `jax.jit`.

        Args:
            points: An array or a tensor of shape (..., dims).
            gradient: Also returns the gradient.
            part: Measures to this part, or these parts, alone, as far as CSG has left them. The
                sign stays the whole shape's.
            params: By name, a value for each point, or one for all, of each parameter that the
                shape uses and does not fix.
            backend: "cpu", or "cuda" or "cuda:N" to work [on a GPU](../gpu.md).

        Returns:
            An array of shape (...); with `gradient`, a pair of that and (..., dims) unit vectors.
            They are float32 if the points are, else float64.

        Raises:
            SamplingError: The part has been cut away.

        Examples:
            >>> from headrace.geometry import Sphere
            >>> Sphere((0, 0, 0), 1).signed_distance([[0.25, 0, 0], [3, 0, 0]]).tolist()
            [0.75, -2.0]
        """
        _arguments.text(backend, "backend")
        parts = _requests.names(part, "part")
        return _signed_distance(self._shape, points, bool(gradient), parts, params, backend)

    def boundary_factor(
        self,
        points: ArrayLike,
        part: Names = None,
        *,
        params: Values | None = None,
        derivatives: SupportsIndex = 0,
    ) -> Any:
        """Evaluates a smooth function that is 0 on the boundary and positive inside.

        `g + factor * network` meets the Dirichlet condition `g` exactly, whatever the network
        gives. Given a tensor of PyTorch or JAX, it returns one that can be differentiated three
        times by the points. See [Physics-informed networks](../physics-informed.md).

        Args:
            points: An array or a tensor of shape (..., dims).
            part: The part, or parts, on which alone the factor is 0; all by default.
            params: The parameters' values, as for `signed_distance`.
            derivatives: Also returns the exact derivatives up to this order, from 0 to 3.

        Returns:
            An array of shape (...); with `derivatives`, a tuple of that, the (..., dims) gradient,
            the (..., dims, dims) Hessian and so on.

        Raises:
            ValueError: Some of the parts are a mesh's, or `derivatives` is out of range.
            SamplingError: The part has been cut away.
        """
        order = _arguments.integer(derivatives, "derivatives", bits=31)
        found = _boundary_factor(self._shape, points, _requests.names(part, "part"), params, order)
        return found if order > 0 else found[0]

    def closest_point(
        self,
        points: ArrayLike,
        part: Names = None,
        params: Values | None = None,
        *,
        backend: str = "cpu",
    ) -> Columns:
        """Finds the point of the boundary that is closest to each of the points.

        The arguments are those of `signed_distance`.

        Returns:
            A dict of arrays. "point" and the outward "normal" there are (..., dims), and "distance"
            is (...) and never negative. These are float32 if the points are, else float64. "part"
            is an int32 index into `parts`, or -1 where the boundary has no name. "face" is the
            int64 number of the face in the mesh's own file or array, the lowest if several are
            equally close, and -1 on a primitive.

        Raises:
            SamplingError: The part has been cut away, or the shape has no boundary.

        Examples:
            >>> from headrace.geometry import Box
            >>> box = Box((0, 0, 0), (1, 1, 1))
            >>> hit = box.closest_point([[3, 0.5, 0.5]])
            >>> hit["point"].tolist(), box.parts[hit["part"][0]]
            ([[1.0, 0.5, 0.5]], 'x_max')
        """
        _arguments.text(backend, "backend")
        at = _arguments.points(points, backend)
        given = _fields.parameters(self._shape, params, at)
        return _core.closest_point(self._shape, at, _requests.names(part, "part"), given, backend)

    def contains(
        self, points: ArrayLike, *, params: Values | None = None, backend: str = "cpu"
    ) -> Array:
        """Tests whether points are inside the shape.

        The arguments are those of `signed_distance`.

        Returns:
            Booleans of shape (...), for points of shape (..., dims).
        """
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
        """Measures signed distance for a dict of columns, as PhysicsNeMo Sym does.

        The arguments that are not listed here are those of `signed_distance`.

        Args:
            invar: An (N, 1) column for each coordinate, such as a sampler's result. It may hold the
                parameters too. Other columns are ignored.
            compute_sdf_derivatives: Adds the gradient, as `sdf__x`, `sdf__y` and `sdf__z`.

        Returns:
            A dict with `sdf`, of (N, 1) float64 NumPy arrays whatever the backend.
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
        """Measures signed distance on a regular grid, with nodes at both ends of the bounds.

        Args:
            resolution: The number of nodes along every axis, or along each.
            bounds: The grid's box, such as `{"x": (0, 1)}`. An axis that is left out keeps the
                shape's own range.
            part: The parts to measure to, as for `signed_distance`.
            parameterization: One value for each parameter, in place of the shape's own.
            backend: As for `signed_distance`.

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


def _signed_distance(
    shape: _core.Shape,
    points: Any,
    gradient: bool,
    parts: list[str],
    params: Values | None,
    backend: str,
) -> Any:
    library = _tensors.library_of(points)
    if library is None:
        own = _arguments.points(points, backend)
        given = _fields.parameters(shape, params, own)
        found = _core.signed_distance(shape, own, gradient, parts, given, backend)
        return (found.sdf, found.gradient) if gradient else found.sdf

    def derivatives(order: int, at: Any, given: Columns) -> tuple[Any, ...]:
        if order == 2:
            return (_core.distance_hessian(shape, at, parts, given),)
        found = _core.signed_distance(shape, at, True, parts, given, backend)
        return found.sdf, found.gradient

    results = _fields.of_tensors(
        library, "signed distance", 2, derivatives, shape, points, params, 1 + gradient, backend
    )
    return results if gradient else results[0]


def _boundary_factor(
    shape: _core.Shape, points: Any, parts: list[str], params: Values | None, order: int
) -> tuple[Any, ...]:
    """The derivatives up to that order."""
    library = _tensors.library_of(points)
    if library is None:
        own = _arguments.points(points)
        given = _fields.parameters(shape, params, own)
        return tuple(_core.boundary_factor(shape, own, parts, given, order))

    # Tensors ask for one order at a time, so the library would never see the order to refuse.
    if order not in range(_core.HIGHEST_FACTOR_ORDER + 1):
        _core.boundary_factor(shape, np.empty(0), parts, {}, order)

    def derivatives(first: int, at: Any, given: Columns) -> list[Any]:
        last = _tensors.orders_from(first)[-1]
        return _core.boundary_factor(shape, at, parts, given, last)[first:]

    return _fields.of_tensors(
        library,
        "boundary_factor",
        _core.HIGHEST_FACTOR_ORDER,
        derivatives,
        shape,
        points,
        params,
        order + 1,
    )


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

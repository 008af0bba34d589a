"""The methods of a shape that draw points."""

from collections.abc import Iterable
from typing import SupportsFloat, SupportsIndex

from numpy.typing import DTypeLike

from headrace import _arguments
from headrace._arguments import Columns
from headrace.geometry import _requests
from headrace.geometry._base import ShapeBase
from headrace.geometry._requests import Criteria, Density, Names
from headrace.geometry.parameterization import (
    Bounds,
    Parameters,
    Ranges,
)


class Samplers(ShapeBase):
    """The samplers of `Geometry`."""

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

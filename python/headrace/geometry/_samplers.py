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
        """Draws points on the boundary, uniform in area unless there is a `density`.

        Rows come in no spatial order, so any leading slice is itself a sample. See
        [Sampling](../sampling.md).

        Args:
            nr_points: The number of points.
            criteria: A condition that the points must meet, in the sample's columns. It is text
                such as "x > 0", a SymPy condition, or a function of `(invar, params)`, two dicts of
                (N, 1) columns, that returns N booleans.
            parameterization: A `Parameterization` or a dict, which replaces the shape's own.
            quasirandom: Uses one fixed Halton sequence, whatever the seed. It excludes `sequence`.
            seed: The same seed gives the same points, on any number of threads. None takes a seed
                from NumPy's global generator.
            dtype: "float64" or "float32".
            sequence: "random", the default, or "halton" or "sobol", scrambled by the seed.
            part: Samples only this name from `parts`, or these names.
            density: Points are drawn in proportion to it. It is a formula in the sample's columns,
                or a function of `(invar, params)` that returns N numbers.
            extra: Adds columns for any of "part", "face" and "closest", which mean what "part",
                "face" and "point" do in `closest_point`.
            backend: "cpu", or "cuda" or "cuda:N" to work [on a GPU](../gpu.md). The columns are
                then `GpuArray`s.

        Returns:
            A dict with an (nr_points, 1) array for each of `x`, `y`, `z`, the outward `normal_x`,
            `normal_y` and `normal_z`, `area`, and the parameters. A 1-D or 2-D shape has fewer
            axes. `area` is each point's weight in an integral, and sums to the area sampled.

        Raises:
            SamplingError: The criteria select nothing, or the part has been cut away.
            ValueError: There is no such part, or float32 cannot resolve the shape.

        Examples:
            >>> from headrace.geometry import Box
            >>> inlet = Box((0, 0, 0), (4, 2, 1)).sample_boundary(100, part="x_min", seed=0)
            >>> list(inlet)
            ['x', 'y', 'z', 'normal_x', 'normal_y', 'normal_z', 'area']
            >>> print(inlet["area"].sum().round(6))
            2.0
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
        """Draws pairs of points for a periodic boundary condition.

        The arguments that are not listed here are those of `sample_boundary`.

        Args:
            part: The part, or parts, to draw points on.
            partner: The opposite part, or parts, which must be a translate of `part`.

        Returns:
            The columns of `sample_boundary` for `part`, and each point's image on `partner` as
            `partner_x`, `partner_y` and `partner_z`.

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
        """Draws points inside the shape, uniform in volume unless there is a `density`.

        The arguments that are not listed here are those of `sample_boundary`. Here `criteria` and
        `density` may read `sdf` and its gradient.

        Args:
            bounds: The box to sample in, such as `{"x": (0, 1)}`. An axis that is left out keeps
                the shape's own range.
            compute_sdf_derivatives: Adds the exact gradient, as `sdf__x`, `sdf__y` and `sdf__z`.
            flip_interior: Samples the part of the box that is outside the shape, such as the air
                around a body. `sdf` is negative there.
            distance_to: The part, or parts, that `sdf`, its gradient and the extra columns measure
                to, as for a wall distance. The sign stays the whole shape's.

        Returns:
            A dict with an (nr_points, 1) array for each of `x`, `y`, `z`, `sdf`, `area`, and the
            parameters. `area` is each point's weight in an integral, and sums to the volume
            sampled.

        Raises:
            SamplingError: The region is empty, or the parts of `distance_to` have been cut away.

        Examples:
            >>> from headrace.geometry import Cylinder
            >>> pipe = Cylinder((0, 0, 0), 1, 6)
            >>> layer = pipe.sample_interior(1000, criteria="sdf < 0.1", distance_to="side")
            >>> print(layer["sdf"].shape, layer["sdf"].max() < 0.1)
            (1000, 1) True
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
        """Draws boundary points and moves each by a Gaussian offset, as a neural SDF needs.

        The arguments that are not listed here are those of `sample_boundary`. `part` and `criteria`
        choose the boundary points to start from.

        Args:
            sigma: The offset's standard deviation along each axis, in the shape's units. Several,
                such as `[0.005, 0.05]`, get equal shares of the rows.
            distance_to: The parts that `sdf` measures to, as in `sample_interior`.

        Returns:
            A dict with an (nr_points, 1) array for each of `x`, `y`, `z`, `sdf`, its gradient
            `sdf__x`, `sdf__y` and `sdf__z`, and the parameters.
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
        """Draws points on a mesh's creases, uniform in length.

        The arguments that are not listed here are those of `sample_boundary`.

        Args:
            angle: A crease is an edge where faces bend by more than this, in radians.

        Returns:
            The columns of `sample_boundary`. The normal is the mean of the faces' normals, and
            `area` sums to the creases' length.

        Raises:
            ValueError: The shape is not one mesh, or moves with a parameter.
            SamplingError: It has no such crease.
        """
        request = _arguments.request(nr_points, seed, sequence, False, dtype, "cpu", "edges")
        request.angle = _arguments.real(angle, "angle")
        return _requests.sample(self._in_force(None, request.count), request)

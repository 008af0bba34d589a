"""Points of shapes, as a source."""

import functools
import os
from collections.abc import Iterable
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

from numpy.typing import DTypeLike

from headrace import _arguments, _core
from headrace._arguments import Columns, PathLike
from headrace._source import Source, in_order
from headrace.geometry import _requests
from headrace.geometry._keys import name_of
from headrace.geometry._requests import Criteria, Density, Functions, Names
from headrace.geometry.geometry import Geometry
from headrace.geometry.parameterization import (
    DRAWS_FOR_BOUNDS,
    Bounds,
    Parameterization,
    Parameters,
    Ranges,
    as_parameterization,
)

Shapes: TypeAlias = Geometry | PathLike | Iterable[Geometry | PathLike]


class GeometrySource(Source):
    """A source with an item for each shape, whose points are fresh in each epoch.

    An item has the columns that the shape's sampler gives, each of shape (num_points, 1). The
    arguments that are not listed here are those of `Geometry.sample_boundary` and the other
    samplers. With a Python function as `criteria`, as `density` or as a parameter, items are made
    on the thread that asks for the batch, and not ahead of it. See [Loading](../loading.md).

    Args:
        shapes_or_paths: One or more shapes, paths of meshes, or paths of shapes in YAML. A path is
            read when its item is first needed. Give all ranks the same list in the same order.
        num_points: The number of points in each item.
        requested_vars: The columns to give; by default all that the sampler has, with the gradient
            of `sdf`.
        sample_type: "surface", "volume", "near_surface", which needs `sigma`, "edges", or "grid",
            which needs `resolution` and gives the column `sdf` as `Geometry.sdf_grid` does.
        normalize: "unit_box" or "unit_sphere": each shape is first centred, and scaled to a longest
            side or a radius of 1. The other arguments are in those units. The columns `center` and
            `scale` undo it: original = x * scale + center.
        partner: With `part`, pairs the points as `Geometry.sample_periodic` does.
        parts: The names that the extra column `part` indexes. Another part takes the number of its
            nearest listed ancestor, or else -1. Without this list the column indexes the first
            shape's parts, and a shape whose parts differ is refused.
        airtight: For paths of meshes, as for `Tessellation`.
        repair: For paths of meshes, as for `Tessellation`.
        nested: For paths of meshes, as for `Tessellation`.
        cache_bytes: The memory that shapes read from paths may keep; 1 GiB by default.

    Raises:
        ValueError: An option does not apply to the sample type.

    Examples:
        >>> from headrace import GeometrySource
        >>> source = GeometrySource(
        ...     ["pump.stl"], 4096, sample_type="near_surface", sigma=0.01, normalize="unit_box"
        ... )
        >>> item = source[0]
        >>> item["sdf"].shape, item["center"].shape
        ((4096, 1), (3,))
    """

    def __init__(
        self,
        shapes_or_paths: Shapes,
        num_points: SupportsIndex = _requests.NUM_POINTS,
        requested_vars: str | Iterable[Any] | None = None,
        sample_type: str = "surface",
        flip_interior: bool = False,
        bounds: Bounds | Ranges | None = None,
        quasirandom: bool = False,
        dtype: DTypeLike = "float32",
        *,
        sigma: SupportsFloat | Iterable[SupportsFloat] | None = None,
        angle: SupportsFloat | None = None,
        resolution: SupportsIndex | Iterable[SupportsIndex] | None = None,
        normalize: str | None = None,
        sequence: str | None = None,
        criteria: Criteria | None = None,
        density: Density | None = None,
        parameterization: Parameters = None,
        part: Names = None,
        partner: Names = None,
        distance_to: Names = None,
        extra: Names = None,
        parts: Names = None,
        airtight: bool = True,
        repair: bool = True,
        nested: str | None = None,
        cache_bytes: SupportsIndex | None = None,
        backend: str = "cpu",
    ) -> None:
        inputs = _inputs(shapes_or_paths)
        count = _arguments.integer(num_points, "num_points")
        kind = _arguments.text(sample_type, "sample_type")
        request = _arguments.request(count, 0, sequence, quasirandom, dtype, backend, kind)
        given = None if parameterization is None else as_parameterization(parameterization).copy()
        own = [i._parameterization if isinstance(i, Geometry) else None for i in inputs]
        in_force = [each for each in own if each is not None] if given is None else [given]
        distinct = {id(each): each for each in in_force}.values()

        functions = _requests.select(request, criteria, part, extra, distance_to, density)
        request.partner = _requests.names(partner, "partner")
        request.columns = _variables(requested_vars)
        request.part_names = _requests.names(parts, "parts")
        request.flip_interior = bool(flip_interior)
        request.sigma = [] if sigma is None else _arguments.reals(sigma, "sigma")
        request.angle = None if angle is None else _arguments.real(angle, "angle")
        if resolution is not None:
            request.resolution = _arguments.integers(resolution, "resolution")
        request.bounds = _requests.axis_ranges(
            bounds, (each._resolve(DRAWS_FOR_BOUNDS) for each in distinct)
        )
        self._sampler = None
        if functions != _requests.NO_FUNCTIONS:
            request.check(functions.criteria is not None, functions.density is not None)
        if functions != _requests.NO_FUNCTIONS or any(each._has_functions() for each in distinct):
            self._sampler = functools.partial(_sample, own, given, request, functions)
        self._source = _core.geometry_source(
            [i._shape if isinstance(i, Geometry) else i for i in inputs],
            request,
            None if given is None else given._resolve(),
            _arguments.mesh_options(repair, nested),
            bool(airtight),
            _arguments.optional_integer(cache_bytes, "cache_bytes"),
            self._sampler,
            None if normalize is None else _arguments.text(normalize, "normalize"),
        )

        # A pickle holds the arguments as they were read, since an iterator can be read only once.
        make = functools.partial(
            GeometrySource,
            flip_interior=request.flip_interior,
            bounds=_requests.as_bounds(request.bounds),
            quasirandom=quasirandom,
            dtype=dtype,
            sigma=request.sigma or None,
            angle=request.angle,
            resolution=request.resolution or None,
            normalize=normalize,
            sequence=sequence,
            criteria=criteria,
            density=density,
            parameterization=given,
            partner=request.partner or None,
            part=request.parts or None,
            distance_to=request.distance_to or None,
            extra=request.extra,
            parts=request.part_names or None,
            airtight=airtight,
            repair=repair,
            nested=nested,
            cache_bytes=cache_bytes,
            backend=backend,
        )
        self._recipe = make, (inputs, count, request.columns or None, sample_type)


def _inputs(given: Shapes) -> list[Geometry | str]:
    items: list[Any] = [given]
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        items = in_order(given, "shapes_or_paths")
    for i, item in enumerate(items):
        if isinstance(item, str | bytes | os.PathLike):
            items[i] = _arguments.absolute_path(item)
        elif not isinstance(item, Geometry):
            raise _arguments.wrong_type("each of shapes_or_paths", "a shape or a path", item)
    return items


def _variables(names: str | Iterable[Any] | None) -> list[str]:
    if names is None:
        return []
    if not isinstance(names, Iterable):
        raise _arguments.wrong_type("requested_vars", "a list of names", names)
    chosen = [names] if isinstance(names, str) else [name_of(name) for name in names]
    if isinstance(names, set | frozenset):
        chosen.sort()  # A loader's state holds their order.
    if not chosen:
        raise ValueError("requested_vars is empty; name at least one, or pass None for all")
    return chosen


def _sample(
    own_parameters: list[Parameterization | None],
    given: Parameterization | None,
    request: _core.Request,
    functions: Functions,
    shape: _core.Shape,
    index: int,
    seed: int,
) -> Columns:
    """An item whose criteria, density or parameters are Python functions."""
    in_force = Geometry(shape, own_parameters[index])._in_force(given, request.count)
    return _requests.sample(in_force, request, functions, seed)

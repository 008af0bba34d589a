"""Points of shapes, as a source."""

import functools
import os
from collections.abc import Iterable
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

from numpy.typing import DTypeLike

from headrace import _arguments, _core
from headrace._arguments import Columns, PathLike
from headrace._source import Source, in_order
from headrace.geometry import _formulas
from headrace.geometry._criteria import Criteria
from headrace.geometry._keys import name_of
from headrace.geometry.geometry import Geometry, _part_names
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
    """An item for each shape, with columns of shape (num_points, 1).

    Args:
        shapes_or_paths: Shapes, and paths of meshes or of shapes in YAML. A path is read when its
            item is first needed.
        requested_vars: The columns to give; all that the sampler has by default.
        sample_type: "surface", "volume" or "near_surface", which needs `sigma`.
        airtight, repair: As for `Tessellation.from_file`.
        cache_bytes: The memory that shapes read from paths may keep; 1 GiB by default.

    The other arguments are those of Geometry's samplers. With a Python function as `criteria` or
    as a parameter, items are made on the thread that asks for the batch, and not ahead of it.
    """

    def __init__(
        self,
        shapes_or_paths: Shapes,
        num_points: SupportsIndex = 1000,
        requested_vars: str | Iterable[Any] | None = None,
        sample_type: str = "surface",
        flip_interior: bool = False,
        bounds: Bounds | Ranges | None = None,
        quasirandom: bool = False,
        dtype: DTypeLike = "float32",
        *,
        sigma: SupportsFloat | None = None,
        sequence: str | None = None,
        criteria: Criteria | None = None,
        parameterization: Parameters = None,
        part: str | Iterable[str] | None = None,
        airtight: bool = True,
        repair: bool = True,
        cache_bytes: SupportsIndex | None = None,
        backend: str = "cpu",
    ) -> None:
        inputs = _inputs(shapes_or_paths)
        count = _arguments.integer(num_points, "num_points")
        draw = _arguments.draw(count, 0, sequence, quasirandom, dtype, backend)
        given = None if parameterization is None else as_parameterization(parameterization).copy()
        own = [i._parameterization if isinstance(i, Geometry) else None for i in inputs]
        in_force = [each for each in own if each is not None] if given is None else [given]
        box = _outermost(bounds, in_force)
        is_function = criteria is not None and not _formulas.is_formula(criteria)

        options = _core.GeometryOptions()
        options.requested_vars = _variables(requested_vars)
        options.flip_interior = bool(flip_interior)
        options.bounds = [None if box is None else box.get(axis) for axis in "xyz"]
        options.sigma = None if sigma is None else _arguments.real(sigma, "sigma")
        options.parts = _part_names(part)
        options.airtight = bool(airtight)
        if cache_bytes is not None:
            options.cache_bytes = _arguments.integer(cache_bytes, "cache_bytes")
        if given is not None:
            options.parameterization = given._resolve()
        if criteria is not None and not is_function:
            options.criteria = _formulas.formula(criteria, "criteria")
        elif is_function and not callable(criteria):
            raise _arguments.wrong_type("criteria", "a condition or a function", criteria)
        elif is_function and backend != "cpu":
            raise RuntimeError("the CUDA back end cannot run a callable as a criterion")

        # These have the same names here and in the samplers.
        sampling: dict[str, Any] = {
            "flip_interior": options.flip_interior,
            "bounds": box,
            "quasirandom": quasirandom,
            "dtype": dtype,
            "sigma": options.sigma,
            "sequence": sequence,
            "criteria": criteria,
            "parameterization": given,
            "part": options.parts or None,
            "backend": backend,
        }
        self._sampler = None
        if is_function or any(each._has_functions() for each in in_force):
            self._sampler = functools.partial(_sample, own, count, sample_type, sampling)
        self._source = _core.geometry_source(
            [i._shape if isinstance(i, Geometry) else i for i in inputs],
            options,
            draw,
            _arguments.text(sample_type, "sample_type"),
            bool(repair),
            self._sampler,
        )
        make = functools.partial(
            GeometrySource, **sampling, airtight=airtight, repair=repair, cache_bytes=cache_bytes
        )
        self._recipe = make, (inputs, count, options.requested_vars or None, sample_type)


def _inputs(given: Shapes) -> list[Geometry | str]:
    items: list[Any] = [given]
    if isinstance(given, Iterable) and not isinstance(given, str | bytes):
        items = in_order(given, "shapes_or_paths")
    folder = os.getcwd()  # noqa: PTH109
    for i, item in enumerate(items):
        if isinstance(item, str | bytes | os.PathLike):
            # A pickle may be opened in another folder.
            path = _arguments.path(item)
            items[i] = path and os.path.join(folder, path)  # noqa: PTH118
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


def _outermost(
    bounds: Bounds | Ranges | None, in_force: list[Parameterization]
) -> dict[str, tuple[float, float]] | None:
    """The box as numbers. A limit that is a formula takes its outermost value among the shapes."""
    if bounds is None:
        return None
    box = bounds if isinstance(bounds, Bounds) else Bounds(bounds)
    if unknown := [name for name in box.dims if name not in ("x", "y", "z")]:
        raise ValueError(f"bounds has the key {unknown[0]!r}; the coordinates are x, y and z")
    distinct = {id(each): each for each in in_force}.values()
    boxes = [box._numeric(in_force=each._resolve(DRAWS_FOR_BOUNDS)) for each in distinct]
    boxes = boxes or [box._numeric()]
    return {n: (min(b[n][0] for b in boxes), max(b[n][1] for b in boxes)) for n in box.dims}


def _sample(
    own_parameters: list[Parameterization | None],
    count: int,
    sample_type: str,
    sampling: dict[str, Any],
    shape: _core.Shape,
    index: int,
    seed: int,
) -> Columns:
    """An item whose options hold Python functions."""
    geometry = Geometry(shape, own_parameters[index])
    # The library has refused any option that is set and is not for this sampler.
    options = {name: value for name, value in sampling.items() if value is not None}
    flip, fixed = options.pop("flip_interior"), options.pop("quasirandom")
    if sample_type == "volume":
        return geometry.sample_interior(
            count,
            compute_sdf_derivatives=True,
            quasirandom=fixed,
            flip_interior=flip,
            seed=seed,
            **options,
        )
    if sample_type == "surface":
        return geometry.sample_boundary(count, quasirandom=fixed, seed=seed, **options)
    if fixed:
        options["sequence"], seed = "halton", 0
    return geometry.sample_near_surface(count, seed=seed, **options)

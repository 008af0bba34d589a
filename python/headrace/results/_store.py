"""Stores of shuffled rows, and sources that draw from them."""

import functools
from pathlib import Path
from typing import SupportsIndex

from numpy.typing import DTypeLike

from headrace import _arguments, _core, _ranks
from headrace._arguments import PathLike
from headrace._source import Source
from headrace.geometry import _requests
from headrace.geometry.parameterization import Bounds, Ranges
from headrace.results import _options
from headrace.results._options import Body, Fields, Paths


def prepare(
    results: Paths,
    store: PathLike,
    at: str = "cells",
    fields: Fields = None,
    distance_to: Body = None,
    *,
    block: str | None = None,
    dtype: DTypeLike = "float32",
    rank: SupportsIndex | None = None,
    world_size: SupportsIndex | None = None,
) -> None:
    """Shuffles the rows of each result into a Zarr store, from which a `ResultSource` draws fast.

    Run it again after a kill, or with more cases. A case that is there already is made again only
    if its files or these options have changed. The arguments that are not listed here are those of
    `Result.from_file` and `Result.rows`.

    Args:
        results: Paths or patterns of results, one for each case. What a pattern matches is sorted.
        store: The folder to write.
        rank: This process's rank; by default found as a `Loader`'s is. The ranks share the cases,
            so wait for all of them before you open the store.
        world_size: The number of ranks, by default found in the same way.

    Raises:
        OSError: A file cannot be read or written.
        ValueError: The cases differ in their fields, the folder holds other files, or a finished
            case would be dropped.
    """
    shard = _ranks.find_shard(*_ranks.given(rank, world_size))
    _core.prepare(
        _options.paths(results),
        _arguments.path(store),
        _options.choices(fields),
        _options.block(block),
        _arguments.text(at, "at"),
        _options.body(distance_to),
        _arguments.dtype_name(dtype),
        *shard,
    )


class ResultSource(Source):
    """A source with an item for each simulation case, whose rows are fresh in each epoch.

    An item has the columns of `Result.rows`, each of shape (num_points, components). The sum of its
    `area` estimates the size of the whole case.

    Args:
        results: A store that `prepare` made, or paths or patterns of results. Both give the same
            rows.
        num_points: The number of rows in a draw. Each is equally likely, and none comes twice. None
            gives all, in the file's order.
        fields: The fields to give, or a dict from new names to stored ones. Field data comes only
            if it is named.
        weighted: Draws rows in proportion to their size. They may then repeat.
        bounds: Draws only rows within these ranges, such as `{"x": (0, 1)}`.
        at: For files, "cells", the default, or "points". A store has it built in.
        distance_to: For files, as for `Result.rows`. A store has it built in.
        block: For files, as for `Result.from_file`. A store has it built in.
        dtype: By default a store's own, or float32.
        cache_bytes: The memory that cases may keep; 1 GiB by default.

    Raises:
        ValueError: The store is unfinished. A case with fewer than `num_points` rows raises it when
            it is drawn.
    """

    def __init__(
        self,
        results: Paths,
        num_points: SupportsIndex | None = 8192,
        fields: Fields = None,
        weighted: bool = False,
        bounds: Bounds | Ranges | None = None,
        *,
        at: str | None = None,
        distance_to: Body = None,
        block: str | None = None,
        dtype: DTypeLike | None = None,
        cache_bytes: SupportsIndex | None = None,
    ) -> None:
        paths, choices = _options.paths(results), _options.choices(fields)
        ranges = _requests.axis_ranges(bounds, ())
        self._source = _core.result_source(
            paths,
            _arguments.optional_integer(num_points, "num_points"),
            choices,
            bool(weighted),
            ranges,
            None if dtype is None else _arguments.dtype_name(dtype),
            None if at is None else _arguments.text(at, "at"),
            _options.body(distance_to),
            _options.block(block),
            _arguments.optional_integer(cache_bytes, "cache_bytes"),
        )
        # A pattern may match other files by the time a pickle is opened.
        if not Path(paths[0]).is_dir():
            paths = [self.name_of(i) for i in range(len(self))]
        box = _requests.as_bounds(ranges)
        make = functools.partial(
            ResultSource,
            at=at,
            distance_to=distance_to,
            block=block,
            dtype=dtype,
            cache_bytes=cache_bytes,
        )
        self._recipe = make, (paths, num_points, choices and dict(choices), weighted, box)

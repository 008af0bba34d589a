"""Sources of items, and the ways to combine them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core, _draws, _gpu_array, _transforms
from headrace._arguments import Columns
from headrace._transforms import Rotation, Statistics


class Source:
    """A numbered set of items, each a dict of arrays, for a `Loader` to batch.

    Do not call this class: make a `GeometrySource`, an `ArraySource`, a `ResultSource` or a source
    of graphs, and derive others with the methods here. A source is immutable, pickles, and is safe
    to share between threads.

    An item depends only on its index, the seed and the epoch. `len(source)` counts the items, and
    `source[i]` is `source.fetch(i)`. A source is also a dataset for PyTorch's `DataLoader`, in
    which `source[i]` has fresh points each time. See [Loading](../loading.md) and
    [Transforms](../transforms.md).

    Examples:
        >>> from headrace import ArraySource
        >>> train, val = ArraySource({"u": range(10)}).split(0.8, 0.2)
        >>> len(train.repeat(3)), len(val)
        (24, 2)
    """

    _source: _core.Source
    #: A function and arguments that rebuild the source from a pickle. They also keep alive what
    #: `_source` borrows.
    _recipe: tuple[Callable[..., "Source"], tuple[Any, ...]]

    def __init__(self) -> None:
        raise TypeError("make a GeometrySource or an ArraySource, and derive others from those")

    def __len__(self) -> int:
        return self._source.size()

    def __getitem__(self, index: SupportsIndex) -> Columns:
        """Returns the item as a loader with seed 0 gives it in epoch 0.

        A PyTorch DataLoader gets fresh points instead, which repeat under `torch.manual_seed`.
        """
        return self._drawn(index, _draws.for_caller())

    def __iter__(self) -> Iterator[Columns]:
        # Python's fallback iteration by index would mistake an item's IndexError for the end.
        for index in range(len(self)):
            yield self._drawn(index, _draws.for_caller())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self):,} items>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (_arguments.PICKLE_VERSION, *self._recipe)

    def fetch(
        self, index: SupportsIndex, seed: SupportsIndex = 0, epoch: SupportsIndex = 0
    ) -> Columns:
        """Makes one item, as a loader with that seed gives it in that epoch.

        Raises:
            IndexError: There is no such item. A negative index counts from the end.
        """
        return self._source.fetch(
            self._index(index),
            _arguments.unsigned(seed, "seed"),
            _arguments.unsigned(epoch, "epoch"),
            0,
        )

    def name_of(self, index: SupportsIndex) -> str:
        """Returns the path that an item is made from, or "" if there is none."""
        return self._source.name_of(self._index(index))

    def take(self, n: SupportsIndex) -> "Source":
        """Returns a source of the first `n` items, or of all if there are fewer."""
        count = _arguments.integer(n, "n")
        return _derived(self._source.take(count), Source.take, self, count)

    def select(self, indices: ArrayLike) -> "Source":
        """Returns a source of the items at these indices, in this order."""
        chosen = _arguments.numbers(indices, "indices", "iu").astype(np.int64)
        if chosen.ndim != 1:
            raise ValueError(f"indices must have the shape (N,), not {chosen.shape}")
        return _derived(self._source.select(chosen.tolist()), Source.select, self, chosen)

    def split(self, *fractions: SupportsFloat, seed: SupportsIndex = 0) -> tuple["Source", ...]:
        """Divides the items at random, as into training and validation sets.

        The copies of a shape, row or graph stay in one part, unless all items are copies of one.

        Args:
            *fractions: Each part's fraction of the items. They sum to 1.
            seed: The same seed gives the same parts.

        Returns:
            A source for each fraction. They are disjoint, and hold every item between them.

        Raises:
            ValueError: No split keeps copies together, as for packs of graphs.
        """
        shares = [_arguments.real(fraction, "each fraction") for fraction in fractions]
        parts = self._source.split(shares, _arguments.unsigned(seed, "seed"))
        return tuple(
            _derived(part, _split_part, self, shares, seed, i) for i, part in enumerate(parts)
        )

    def repeat(self, k: SupportsIndex) -> "Source":
        """Returns a source of all items, `k` times over. Each round draws fresh points."""
        times = _arguments.integer(k, "k")
        return _derived(self._source.repeat(times), Source.repeat, self, times)

    def cache(self) -> "Source":
        """Returns a source that gives the items of epoch 0 in every epoch.

        Each item is kept in memory once it is made.
        """
        return _derived(self._source.cache(), Source.cache, self)

    def map(self, fn: Callable[[Columns], Mapping[str, ArrayLike]]) -> "Source":
        """Returns a source whose items have passed through a function.

        Args:
            fn: Takes an item, which it may change in place, and returns a dict of arrays. It runs
                on the thread that asks for the batch, while workers prepare the next items.
        """
        return self._mapped(Source.map, fn)

    def random_map(
        self, fn: Callable[[Columns, np.random.Generator], Mapping[str, ArrayLike]]
    ) -> "Source":
        """Returns a source whose items have passed through a function that draws random numbers.

        Args:
            fn: As for `map`, but it is called as `fn(item, rng)`. The NumPy generator depends on
                the seed, the epoch and the item alone, so a resumed run gets the same numbers.
        """
        return self._mapped(Source.random_map, fn)

    def statistics(self, columns: str | Iterable[str]) -> dict[str, dict[str, list[float]]]:
        """Computes the statistics of columns, for `standardize`.

        They are of the finite values in one pass over the items of epoch 0. Of a simulation result
        all rows count, unless it is weighted, bounded or transformed, and a store's are known
        without reading them.

        Args:
            columns: The name of a column, or several.

        Returns:
            For each column a dict of "mean", "std", "min" and "max". Each is a list with a value
            for each component, so the whole can be stored as JSON.
        """
        names = _arguments.texts(columns, "columns")
        found = _core.statistics(self._source, names)
        keys = ("mean", "std", "min", "max")
        return {name: {key: getattr(found[name], key) for key in keys} for name in names}

    def standardize(self, stats: Statistics) -> "Source":
        """Returns a source in which each column of `stats` is (value - mean) / std.

        `headrace.unstandardize` undoes it.

        Args:
            stats: For each column its "mean" and "std", as `statistics` gives them. A std of 0
                counts as 1.

        Examples:
            >>> from headrace import ArraySource, unstandardize
            >>> source = ArraySource({"p": [[1.0], [5.0]]})
            >>> stats = source.statistics("p")
            >>> item = source.standardize(stats)[1]
            >>> print(item["p"], unstandardize(item, stats)["p"])
            [1.] [5.]
        """
        own = _transforms.native_statistics(stats)
        kept = {name: {"mean": each.mean, "std": each.std} for name, each in own.items()}
        return _derived(_core.standardize(self._source, own), Source.standardize, self, kept)

    def augment(
        self,
        rotate: Rotation = None,
        scale: ArrayLike | None = None,
        mirror: str | Iterable[str] | None = None,
        translate: ArrayLike | None = None,
        keep: str | Iterable[str] = (),
        pseudovectors: str | Iterable[str] = (),
    ) -> "Source":
        """Returns a source whose items are mirrored, rotated, scaled and shifted at random.

        The motions apply in that order, about the origin, and all columns of an item move together.
        Normals, gradients, vectors and tensors turn, and `sdf` and `area` follow the scale. See
        [Transforms](../transforms.md).

        Args:
            rotate: An axis such as "z", for any angle about it; ("z", 0.2), for up to so many
                radians either way; or True, for any orientation.
            scale: (low, high), the range of a uniform factor.
            mirror: Axes, such as "y" or "xy". Each is negated with a chance of a half.
            translate: The greatest shift either way, along every axis or along each.
            keep: Columns to leave as they are, such as a colour.
            pseudovectors: Fields that a mirror also negates, such as vorticity.

        Raises:
            ValueError: An item has a grid or is a graph, or a column that would move is
                standardized.
        """
        lists = _arguments.texts(keep, "keep"), _arguments.texts(pseudovectors, "pseudovectors")
        options = _transforms.augment_options(rotate, scale, mirror, translate, *lists)
        turn = tuple(rotate) if isinstance(rotate, list) else rotate
        given = turn, options.scale, options.mirror, options.translate or None, *lists
        return _derived(_core.augment(self._source, options), Source.augment, self, *given)

    def _mapped(self, method: Callable[..., "Source"], fn: Callable[..., Any]) -> "Source":
        if not callable(fn):
            raise _arguments.wrong_type("fn", "a function of an item", fn)

        def apply(item: Columns, *seed: int) -> Columns:
            from_gpu = any(isinstance(array, _gpu_array.GpuArray) for array in item.values())
            result = fn(item, *map(np.random.default_rng, seed))
            return columns(result, f"what the function of {method.__name__} returns", from_gpu)

        name = getattr(fn, "__name__", type(fn).__name__)
        mapped = _derived(getattr(self._source, method.__name__)(apply, name), method, self, fn)
        vars(mapped)["_borrowed"] = apply
        return mapped

    def _drawn(self, index: SupportsIndex, draw: int) -> Columns:
        return self._source.fetch(self._index(index), 0, 0, draw)

    def _index(self, index: SupportsIndex) -> int:
        if isinstance(index, slice | list) or getattr(index, "ndim", 0) > 0:
            raise TypeError("the index must be one integer; for several items use select or take")
        number = _arguments.integer(index, "the index")
        if not -len(self) <= number < len(self):
            raise IndexError(f"there is no item {number}; the source has {len(self)}")
        return number % len(self)


class ArraySource(Source):
    """A source whose item i holds row i of each array.

    Args:
        arrays: Arrays of equal length, by name. They are copied. Types other than bool, int32,
            int64, float32 and float64 are widened to one of those.
    """

    def __init__(self, arrays: Mapping[str, ArrayLike]) -> None:
        self._source, own = _core.array_source(columns(arrays, "arrays"))
        self._recipe = ArraySource, (own,)


def concatenate(sources: Iterable[Source]) -> Source:
    """Returns one source of all the sources' items, end to end.

    Raises:
        ValueError: The sources number different parts in their column `part`.
    """
    if isinstance(sources, Source) or not isinstance(sources, Iterable):
        raise _arguments.wrong_type("sources", "a list of sources", sources)
    parts = in_order(sources, "sources")
    joined = _core.concatenate([native(part, "each of sources") for part in parts])
    return _derived(joined, concatenate, parts)


def side_by_side(sources: Mapping[str, Source]) -> Source:
    """Returns a source whose item i holds item i of each source, as columns "name/column".

    Args:
        sources: Sources of one size, by name. They draw unrelated points.

    Raises:
        ValueError: The sources differ in size.

    Examples:
        >>> from headrace import GeometrySource, side_by_side
        >>> from headrace.geometry import Rectangle
        >>> duct = Rectangle((0, 0), (4, 1))
        >>> inside = GeometrySource(duct, 2048, ["x", "y"], "volume")
        >>> inlet = GeometrySource(duct, 256, ["y"], part="x_min")
        >>> list(side_by_side({"inside": inside, "inlet": inlet})[0])
        ['inside/x', 'inside/y', 'inlet/y']
    """
    if not isinstance(sources, Mapping):
        raise _arguments.wrong_type("sources", "a dict of sources", sources)
    named = [
        (_arguments.text(name, "each name"), native(source, f"sources[{name!r}]"))
        for name, source in sources.items()
    ]
    return _derived(_core.side_by_side(named), side_by_side, dict(sources))


def native(source: object, name: str) -> _core.Source:
    if not isinstance(source, Source):
        raise _arguments.wrong_type(name, "a source, such as a GeometrySource", source)
    return source._source


def in_order(values: Iterable[Any], name: str) -> list[Any]:
    if isinstance(values, set | frozenset):
        raise TypeError(f"{name} is a set, whose order differs between ranks and runs; give a list")
    return list(values)


def columns(arrays: object, name: str, may_be_on_gpu: bool = False) -> Columns:
    """A mapping of arrays, as the library can read it."""
    if not isinstance(arrays, Mapping):
        raise _arguments.wrong_type(name, "a dict of arrays", arrays)
    return {
        _arguments.text(key, "each name"): _arguments.column(arrays[key], key, may_be_on_gpu)
        for key in arrays
    }


def _derived(source: _core.Source, make: Callable[..., Source], *arguments: Any) -> Source:
    result = object.__new__(Source)
    result._source, result._recipe = source, (make, arguments)
    return result


# Pickles refer to the next three functions by name, so the names must not change.


def _split_part(source: Source, fractions: list[float], seed: int, number: int) -> Source:
    return source.split(*fractions, seed=seed)[number]


def _part(source: Source, fractions: list[float], seed: int, number: int) -> Source:
    """Rebuilds a pickled part that was split by index, without regard to copies."""
    part = source._source.split_by_index(fractions, seed)[number]
    return _derived(part, _part, source, fractions, seed, number)


def _rebuild(version: int, make: Callable[..., Source], arguments: tuple[Any, ...]) -> Source:
    _arguments.check_pickle_version(version)
    return make(*arguments)

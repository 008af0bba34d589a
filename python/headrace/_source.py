"""Sources of items, and the ways to combine them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, SupportsFloat, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from headrace import _arguments, _core, _draws, _gpu_array, _transforms
from headrace._arguments import Columns
from headrace._transforms import Rotation, Statistics


class Source:
    """Numbered items, each a dict of arrays. It is immutable, and safe to share between threads.

    An item depends only on its index, the seed and the epoch. `take`, `select` and `split` change
    its index and nothing else.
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
        """The item as a loader with seed 0 gives it in epoch 0.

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
        """The item as a loader with that seed gives it in that epoch."""
        return self._source.fetch(
            self._index(index),
            _arguments.unsigned(seed, "seed"),
            _arguments.unsigned(epoch, "epoch"),
            0,
        )

    def name_of(self, index: SupportsIndex) -> str:
        """The path that the item is made from, or "" if there is none."""
        return self._source.name_of(self._index(index))

    def take(self, n: SupportsIndex) -> "Source":
        """The first `n` items, or all if there are fewer."""
        count = _arguments.integer(n, "n")
        return _derived(self._source.take(count), Source.take, self, count)

    def select(self, indices: ArrayLike) -> "Source":
        """The items of these indices, in this order."""
        chosen = _arguments.numbers(indices, "indices", "iu").astype(np.int64)
        if chosen.ndim != 1:
            raise ValueError(f"indices must have the shape (N,), not {chosen.shape}")
        return _derived(self._source.select(chosen.tolist()), Source.select, self, chosen)

    def split(self, *fractions: SupportsFloat, seed: SupportsIndex = 0) -> tuple["Source", ...]:
        """Random disjoint parts that hold every item between them. The fractions sum to 1.

        The copies of a shape, row or graph stay in one part, unless all items are copies of one.

        Raises:
            ValueError: No split keeps copies together, as for packs of graphs.
        """
        shares = [_arguments.real(fraction, "each fraction") for fraction in fractions]
        parts = self._source.split(shares, _arguments.unsigned(seed, "seed"))
        return tuple(
            _derived(part, _split_part, self, shares, seed, i) for i, part in enumerate(parts)
        )

    def repeat(self, k: SupportsIndex) -> "Source":
        """All items, `k` times over. Each round draws fresh points."""
        times = _arguments.integer(k, "k")
        return _derived(self._source.repeat(times), Source.repeat, self, times)

    def cache(self) -> "Source":
        """Gives every epoch the items of epoch 0, and keeps each in memory once it is made."""
        return _derived(self._source.cache(), Source.cache, self)

    def map(self, fn: Callable[[Columns], Mapping[str, ArrayLike]]) -> "Source":
        """Applies `fn` to each item, which it may change in place.

        It runs on the thread that asks for the batch, while workers prepare the next items.
        """
        return self._mapped(Source.map, fn)

    def random_map(
        self, fn: Callable[[Columns, np.random.Generator], Mapping[str, ArrayLike]]
    ) -> "Source":
        """As `map`, with a generator that depends on the seed, the epoch and the item alone."""
        return self._mapped(Source.random_map, fn)

    def statistics(self, columns: str | Iterable[str]) -> dict[str, dict[str, list[float]]]:
        """Each column's "mean", "std", "min" and "max", as lists with a value for each component.

        They are of the finite values in one pass over the items. Of a result all rows count, unless
        it is weighted, bounded or transformed, and a store's are known without reading them.
        """
        names = _arguments.texts(columns, "columns")
        found = _core.statistics(self._source, names)
        keys = ("mean", "std", "min", "max")
        return {name: {key: getattr(found[name], key) for key in keys} for name in names}

    def standardize(self, stats: Statistics) -> "Source":
        """Makes each column of `stats` (value - mean) / std, where a std of 0 counts as 1.

        `headrace.unstandardize` undoes it.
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
        """Mirrors, rotates, scales and shifts each item at random, in that order, about the origin.

        Each column moves as what it is: normals, gradients, vectors and tensors turn, and sdf and
        area follow the scale.

        Args:
            rotate: An axis such as "z", ("z", most radians either way), or True for any rotation.
            scale: (low, high).
            mirror: Axes, such as "y" or "xy". Each is negated in half of the items.
            translate: The greatest shift along every axis, or along each.
            keep: Columns to leave as they are.
            pseudovectors: Fields that a mirror also negates, such as vorticity.

        Raises:
            ValueError: An item has a grid, or a column that would move is standardized.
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
    """Item i holds row i of each array. The arrays are copied.

    Types other than bool, int32, int64, float32 and float64 are widened to one of those.
    """

    def __init__(self, arrays: Mapping[str, ArrayLike]) -> None:
        self._source, own = _core.array_source(columns(arrays, "arrays"))
        self._recipe = ArraySource, (own,)


def concatenate(sources: Iterable[Source]) -> Source:
    """The sources' items, end to end."""
    if isinstance(sources, Source) or not isinstance(sources, Iterable):
        raise _arguments.wrong_type("sources", "a list of sources", sources)
    parts = in_order(sources, "sources")
    joined = _core.concatenate([native(part, "each of sources") for part in parts])
    return _derived(joined, concatenate, parts)


def side_by_side(sources: Mapping[str, Source]) -> Source:
    """Item i holds item i of each source, with its columns named "name/column".

    The sources must be of one size. They draw unrelated points.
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

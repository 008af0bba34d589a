"""The loader."""

import itertools
import multiprocessing.context
import os
from collections.abc import Iterator, Mapping
from typing import Any, SupportsIndex

from headrace import _arguments, _core, _frameworks, _ranks, _workers
from headrace._epoch_sampler import EpochSampler
from headrace._ranks import Shard
from headrace._source import Source, native

_COUNTS = ("version", "items", "epoch", "delivered")
_FLAGS = ("shuffle", "same_points")
# Stored as text, since many JSON readers keep only 53 bits of a number.
_WIDE = ("seed", "fingerprint")


class Loader:
    """Shuffles a source, shards it among ranks, and prefetches batches on native threads.

    Each iteration is the next epoch, which is one permutation of all items. A step takes the next
    `batch_size * world_size` of them, and rank r the r-th slice. `len(loader)` is the number of
    steps, which is the same on all ranks.

    A batch is a dict of the items' columns, stacked along a new first axis, with `index` and
    `mask`. The last batch is padded with filler: real items whose `index` is -1 and whose `mask` is
    false. Weight losses and metrics by `mask`, and each item counts once. Graphs are joined into
    one, and not stacked. See [Loading](../loading.md).

    Args:
        source: The items, such as a `GeometrySource`.
        batch_size: The number of items in each step, on each rank.
        shuffle: Gives each epoch a new order.
        seed: Seeds the order and the points. It must be the same on all ranks.
        drop_last: Leaves out a last step that the items cannot fill on every rank.
        rank: This process's rank. By default it is what torch.distributed, jax.distributed,
            torchrun, MPI or Slurm gives this process when an epoch starts.
        world_size: The number of ranks, by default found in the same way.
        prefetch: How many batches are prefetched. With 0, each is made when it is asked for.
        framework: The type of the arrays: "numpy", "torch" or "jax".
        device: "cpu", "cuda" or "cuda:N", or a JAX device or sharding. Batches are copied there;
            where points are drawn is up to the source's `backend`.
        num_workers: The number of threads that make batches; `get_num_threads()` by default.
        pin_memory: Gives PyTorch tensors in pinned memory, for a fast copy to a GPU.
        same_points: Every epoch draws the same points, as validation should. No training epoch
            draws those points.
        skip_errors: An item that fails is replaced by filler, with a `SkippedItemWarning`.
            Otherwise its error is raised when its batch is due.

    Attributes:
        sampler: Through its `set_epoch`, Lightning tells the loader which epoch comes next.
        batch_sampler: Always None. Lightning reads it of anything that has a `sampler`.

    Examples:
        >>> from headrace import ArraySource, Loader
        >>> loader = Loader(ArraySource({"u": [10, 20, 30]}), batch_size=2)
        >>> for batch in loader:
        ...     print(batch["index"], batch["u"][batch["mask"]])
        [0 1] [10 20]
        [ 2 -1] [30]
    """

    batch_sampler = None
    _has_own_seed = False
    #: In a spawned worker, the rank and world size from its parent's process group.
    _parents_group: Shard | None = None

    def __init__(
        self,
        source: Source,
        batch_size: SupportsIndex = 1,
        shuffle: bool = False,
        seed: SupportsIndex = 0,
        drop_last: bool = False,
        rank: SupportsIndex | None = None,
        world_size: SupportsIndex | None = None,
        prefetch: SupportsIndex = 2,
        framework: str = "numpy",
        device: object = None,
        *,
        num_workers: SupportsIndex | None = None,
        pin_memory: bool = False,
        same_points: bool = False,
        skip_errors: bool = False,
    ) -> None:
        self._given = {name: value for name, value in locals().items() if name != "self"}
        options = self._options = _core.LoaderOptions()
        options.batch_size = _arguments.integer(batch_size, "batch_size")
        options.shuffle = bool(shuffle)
        options.seed = _arguments.unsigned(seed, "seed")
        options.drop_last = bool(drop_last)
        self._ranks_given = _ranks.given(rank, world_size)
        if self._ranks_given != (None, None):
            options.rank, options.world_size = _ranks.find_shard(*self._ranks_given)
        options.prefetch = _arguments.integer(prefetch, "prefetch", bits=31)
        options.num_workers = _arguments.optional_integer(num_workers, "num_workers", bits=31)
        options.same_points = bool(same_points)
        options.has_own_seed = self._has_own_seed
        options.skip_errors = bool(skip_errors)
        self._loader = _core.Loader(native(source, "source"), options)
        self._convert = _frameworks.converter(framework, device, bool(pin_memory))
        self._maker: int | None = os.getpid()
        self._passes = _workers.Passes()
        self.sampler = EpochSampler(self._loader)

    @property
    def source(self) -> Source:
        """The source that the batches are made from."""
        source: Source = self._given["source"]
        return source

    @property
    def batch_size(self) -> int:
        """The number of items in each step, on each rank."""
        return self._options.batch_size

    @property
    def rank(self) -> int:
        """This process's rank: the one that was given, or else the one that is found now."""
        return self._find_shard()[0]

    @property
    def world_size(self) -> int:
        """The number of ranks: the one that was given, or else the one that is found now."""
        return self._find_shard()[1]

    def __len__(self) -> int:
        """Returns the number of steps in a whole epoch. All ranks take the same number."""
        self._find_shard()
        return self._loader.size()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Starts the next epoch, or resumes from a state that was loaded."""
        worker = _workers.current_worker()
        if worker and (skipped := self._passes.epochs_to_skip(worker)):
            self._loader.set_epoch(self._loader.state(False).epoch + skipped)
        if not worker or _workers.dataset_divides_work():
            epoch = _Epoch(self)
            self.sampler.note_unread(epoch)
            return epoch
        if self._maker != os.getpid() and not _workers.dataset_tells_workers_apart():
            return _Epoch(self, (worker.id, worker.num_workers))
        return self._claimed_batches(worker)

    def __repr__(self) -> str:
        return f"<Loader: batches of {self.batch_size:,} from {self.source!r}>"

    def set_epoch(self, epoch: SupportsIndex) -> None:
        """Chooses the epoch that the next iteration gives. Epochs count from 0.

        A loaded state that is within that epoch keeps its position.
        """
        self._loader.set_epoch(_arguments.integer(epoch, "epoch"))
        self.sampler.note_epoch(int(epoch))
        self._passes = _workers.Passes()

    def state_dict(self) -> dict[str, Any]:
        """Returns the position, for resuming.

        It counts the items that the caller has received. The first call reads all the source's
        files, to hash their contents.

        Returns:
            A small dict that is safe for JSON, and the same on every rank.

        Raises:
            RuntimeError: A DataLoader's workers have been reading from copies of this loader.

        Examples:
            >>> from headrace import ArraySource, Loader
            >>> source = ArraySource({"u": [10, 20, 30]})
            >>> loader, resumed = Loader(source), Loader(source)
            >>> first = next(iter(loader))
            >>> resumed.load_state_dict(loader.state_dict())
            >>> [batch["u"].item() for batch in resumed]
            [20, 30]
        """
        if self._passes.have_begun():
            raise RuntimeError(
                "a DataLoader's workers have read from copies of this loader, so it does not know "
                "which batches arrived; iterate the Loader itself, whose threads work ahead"
            )
        fields = _fields_of(self._loader.state(True))
        return fields | ({"steps": len(self)} if self.sampler.is_driven else {})

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next iteration resume from a position.

        Args:
            state: What `state_dict` returned. The batch size and the world size may have changed.

        Raises:
            ValueError: The source, its files, `seed`, `shuffle` or `same_points` differ, or the
                format is newer.
        """
        place = _read_state(state)
        self._loader.load_state(place)
        self.sampler.note_state(place, state.get("steps"))
        self._passes = _workers.Passes()

    def _find_shard(self, turn: Shard = (0, 1)) -> Shard:
        """Tells the library this process's current rank, and its `turn`: (worker, workers)."""
        worker = _workers.current_worker()
        shard = _ranks.find_shard(*self._ranks_given, self._parents_group if worker else None)
        if worker and self._maker == os.getpid() and self._ranks_given == (None, None):
            _workers.require_visible_rank(shard)
        self._loader.set_shard(shard, turn)
        return shard

    def _claimed_batches(self, worker: Any) -> Iterator[dict[str, Any]]:
        """A worker's batches, when it is unknown whether the other workers have the same loader."""
        shard = self._find_shard()
        self._loader.next_epoch()
        start = self._loader.state(False)
        batching = shard, self.batch_size, self._options.drop_last
        turns = _workers.claimed_turns(worker, repr((_fields_of(start), batching)))

        def batches_of(turn: Shard) -> _Epoch:
            self._loader.load_state(start)
            return _Epoch(self, turn)

        # The first turn is claimed at once, before another worker can find it unclaimed.
        first = list(map(batches_of, itertools.islice(turns, 1)))
        return itertools.chain.from_iterable(itertools.chain(first, map(batches_of, turns)))

    def _steps_left(self) -> int:
        self._find_shard()
        return self._loader.steps_left()

    def __getstate__(self) -> tuple[Any, ...]:
        # A process that is being spawned shares this one's files, and need not hash them again.
        is_spawning = multiprocessing.context.get_spawning_popen() is not None
        state = _fields_of(self._loader.state(not is_spawning))
        inherited = (self._passes.token, _ranks.group_shard()) if is_spawning else ()
        return _arguments.PICKLE_VERSION, self._given, state, *inherited

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _arguments.check_pickle_version(state[0])
        _, given, place, *inherited = state
        Loader.__init__(self, **given)
        self.load_state_dict(place)
        if inherited:
            token, self._parents_group = inherited
            self._maker, self._passes = None, _workers.Passes(token)


class _Epoch(Iterator[dict[str, Any]]):
    """One epoch's iterator. Unlike a generator, it can continue after an error."""

    def __init__(self, loader: Loader, turn: Shard = (0, 1)) -> None:
        self._source = loader.source  # It owns the functions that the epoch calls.
        self._convert = _frameworks.for_batches(loader._convert, loader._find_shard(turn)[1])
        self._unread_in: EpochSampler | None = loader.sampler
        self.native = loader._loader.next_epoch()

    def __next__(self) -> dict[str, Any]:
        if self._unread_in is not None:
            self._unread_in.forget()
            self._unread_in = None
        batch = self.native.next()
        if batch is None:
            raise StopIteration
        return batch if self._convert is None else self._convert(batch)


def _fields_of(state: _core.LoaderState) -> dict[str, Any]:
    fields = {name: getattr(state, name) for name in _COUNTS + _FLAGS}
    fields |= {name: str(getattr(state, name)) for name in _WIDE}
    return fields | ({"contents": str(state.contents)} if state.contents else {})


def _read_state(fields: Mapping[str, Any]) -> _core.LoaderState:
    if not isinstance(fields, Mapping):
        raise _arguments.wrong_type("state", "the dict that state_dict gave", fields)
    state = _core.LoaderState()
    wide = _WIDE + (("contents",) if fields.get("contents") else ())
    for name in _COUNTS + _FLAGS + wide:
        try:
            setattr(state, name, int(fields[name]) if name in wide else fields[name])
        except (KeyError, TypeError, ValueError):
            found = f"is {fields[name]!r}" if name in fields else "is missing"
            raise ValueError(f"this is no loader's state: its {name!r} {found}") from None
        state.require_version(state.version)  # Checked first: a newer format has other fields.
    return state

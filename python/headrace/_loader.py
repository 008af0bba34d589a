"""The loader."""

import sys
from collections.abc import Iterator, Mapping
from typing import Any, SupportsIndex

from headrace import _arguments, _core, _frameworks
from headrace._source import Source, native

_COUNTS = ("version", "items", "epoch", "delivered")
_FLAGS = ("shuffle", "same_points")
# As text, since many readers of JSON hold only 53 bits of a number.
_WIDE = ("seed", "fingerprint")


class Loader:
    """Shuffles a source, shards it among ranks, and makes batches ahead of need on native threads.

    An epoch is one permutation of all items. A step takes the next `batch_size * world_size` of
    them, and rank r the r-th slice. A batch is a dict of the items' columns, with "index" and
    "mask". The last is filled out with copies of real items, whose index is -1 and mask false.

    Args:
        seed: The same on all ranks.
        drop_last: Leaves out a last step that the items cannot fill on every rank.
        rank, world_size: By default those of torch.distributed, torchrun, Open MPI or Slurm.
        prefetch: How many batches are made ahead. With 0, each is made when it is asked for.
        framework: "numpy", "torch" or "jax".
        device: "cpu" or "cuda", as the framework names them.
        num_workers: The threads that make batches; `get_num_threads()` by default.
        pin_memory: Gives PyTorch tensors in pinned memory, for a fast copy to a GPU.
        same_points: Every epoch draws the points of epoch 0.
        skip_errors: An item that fails gives way to filler and a SkippedItemWarning.
    """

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
        options.rank, options.world_size = self._shard = find_shard(rank, world_size)
        options.prefetch = _arguments.integer(prefetch, "prefetch", bits=31)
        options.num_workers = _optional(num_workers, "num_workers")
        options.same_points = bool(same_points)
        options.skip_errors = bool(skip_errors)
        self._loader = _core.Loader(native(source, "source"), options)
        self._convert = _frameworks.converter(framework, device, bool(pin_memory))

    @property
    def source(self) -> Source:
        source: Source = self._given["source"]
        return source

    @property
    def batch_size(self) -> int:
        return self._options.batch_size

    @property
    def rank(self) -> int:
        return self._shard[0]

    @property
    def world_size(self) -> int:
        return self._shard[1]

    def __len__(self) -> int:
        """Steps in a whole epoch. All ranks take the same number."""
        return self._loader.size()

    def __iter__(self) -> Iterator[dict[str, Any]]:
        """Starts the next epoch, or goes on from a state that was loaded."""
        return _Epoch(self)

    def __repr__(self) -> str:
        return f"<Loader: {len(self):,} steps of {self.batch_size:,} from {self.source!r}>"

    def set_epoch(self, epoch: SupportsIndex) -> None:
        """Chooses the next epoch. A loaded state that is within that epoch keeps its place."""
        self._loader.set_epoch(_arguments.integer(epoch, "epoch"))

    def state_dict(self) -> dict[str, Any]:
        """What has been handed out. It is small, safe for JSON, and the same on every rank."""
        state = self._loader.state()
        fields = {name: getattr(state, name) for name in _COUNTS + _FLAGS}
        return fields | {name: str(getattr(state, name)) for name in _WIDE}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Has the next `iter()` go on from `state`, whatever its batch size and world size were.

        Raises:
            ValueError: The source, seed or shuffle differ, or the format is a newer one.
        """
        self._loader.load_state(_read_state(state))

    def _steps_left(self) -> int:
        return self._loader.steps_left()

    def __getstate__(self) -> tuple[int, dict[str, Any], dict[str, Any]]:
        return _arguments.PICKLE_VERSION, self._given, self.state_dict()

    def __setstate__(self, state: tuple[int, dict[str, Any], dict[str, Any]]) -> None:
        _arguments.check_pickle_version(state[0])
        Loader.__init__(self, **state[1])
        self.load_state_dict(state[2])


class _Epoch(Iterator[dict[str, Any]]):
    """Unlike a generator, it can go on after an error."""

    def __init__(self, loader: Loader) -> None:
        self._source = loader.source  # It owns the functions that the epoch calls.
        self._convert = loader._convert
        self._epoch = loader._loader.next_epoch()

    def __next__(self) -> dict[str, Any]:
        batch = self._epoch.next()
        if batch is None:
            raise StopIteration
        convert = self._convert
        return batch if convert is None else {name: convert(a) for name, a in batch.items()}


def find_shard(rank: SupportsIndex | None, world_size: SupportsIndex | None) -> tuple[int, int]:
    """The rank and the world size, with what is None filled in."""
    rank, world_size = _optional(rank, "rank"), _optional(world_size, "world_size")
    group = sys.modules.get("torch.distributed")
    if group is not None and group.is_available() and group.is_initialized() and world_size != 1:
        rank = group.get_rank() if rank is None else rank
        world_size = group.get_world_size() if world_size is None else world_size
    return _core.find_shard(rank, world_size)


def _optional(value: SupportsIndex | None, name: str) -> int | None:
    return None if value is None else _arguments.integer(value, name, bits=31)


def _read_state(fields: Mapping[str, Any]) -> _core.LoaderState:
    if not isinstance(fields, Mapping):
        raise _arguments.wrong_type("state", "the dict that state_dict gave", fields)
    state = _core.LoaderState()
    for name in _COUNTS + _FLAGS + _WIDE:
        try:
            setattr(state, name, int(fields[name]) if name in _WIDE else fields[name])
        except (KeyError, TypeError, ValueError):
            found = f"is {fields[name]!r}" if name in fields else "is missing"
            raise ValueError(f"this is no loader's state: its {name!r} {found}") from None
        state.require_version(state.version)  # It comes first: a newer format has other fields.
    return state

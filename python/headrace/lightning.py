"""A LightningDataModule whose splits are sharded, and whose training resumes mid-epoch.

It needs the extra `torch`. See [Loading](../loading.md).
"""

import functools
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, SupportsIndex

from headrace import _arguments, _core, _frameworks

_lightning = _frameworks.require("lightning", "headrace.lightning")
if tuple(map(int, _lightning.__version__.split(".")[:2])) < (2, 5):
    raise ImportError(
        f"headrace.lightning needs Lightning 2.5, since {_lightning.__version__} repeats a batch "
        "on resuming; run: pip install 'lightning>=2.5'"
    )

from lightning.pytorch import LightningDataModule  # noqa: E402

from headrace._dataset_loader import DatasetLoader  # noqa: E402
from headrace._loader import Loader  # noqa: E402
from headrace._ranks import find_shard  # noqa: E402
from headrace._source import Source  # noqa: E402
from headrace.config import _datasets  # noqa: E402

__all__ = ["DataModule"]

_SPLITS_OF_STAGE = {
    None: ("train", "val", "test"),
    "fit": ("train", "val"),
    "validate": ("val",),
    "test": ("test",),
}


class _Batching(NamedTuple):
    """The settings that a split's loader was made for. They may change between calls of a hook."""

    dataset_id: int
    batch_size: int
    shuffle: bool
    overfit: bool
    shard: tuple[int, int]


class _HeldOutLoader(Loader):
    """A loader for validation or test, whose seed differs from the training seed."""

    _has_own_seed = True


class _LoaderHook:
    """A `*_dataloader` method that looks inherited to Lightning while its split has no dataset."""

    def __init__(self, split: str) -> None:
        self._split = split

    def __get__(self, module: "DataModule | None", owner: type) -> Callable[..., "_Feed"]:
        hook = functools.partial(DataModule._feed, split=self._split)
        if module is None:
            return hook
        hook = functools.partial(hook, module)
        if getattr(module, f"{self._split}_dataset") is None:
            vars(hook)["__wrapped__"] = getattr(LightningDataModule, f"{self._split}_dataloader")
        return hook


class DataModule(LightningDataModule):  # type: ignore[misc]
    """Data for training, validation and test, each sharded among the trainer's ranks.

    Validation and test draw the same points every epoch, and count each item once. The training
    position goes into Lightning's checkpoints. The arguments for `val` and `test` are like those
    for `train`, and the others that are not listed here are those of `Loader`.

    Args:
        train_dataset: A source; a Python dataset with `__len__`, `__getitem__` and perhaps
            `collate_fn`; or a function that makes either, which is called once, at the first stage
            that needs it. It may also be a mapping like a config's `data.train`.
        train_batch_size: The number of items in each step, on each rank. By default it is the
            mapping's, or else 1.
        train_shuffle: Gives each epoch a new order. By default it is the mapping's, or else False.
        drop_last: Applies to training alone.
        num_workers: Threads for a source, and processes for a Python dataset, which has none by
            default.

    Attributes:
        train_dataloader: Lightning's hook, which returns the training batches.
        val_dataloader: The same for validation.
        test_dataloader: The same for the test.

    Examples:
        >>> from headrace import GeometrySource
        >>> from headrace.lightning import DataModule
        >>> source = GeometrySource("pump.stl", 256)
        >>> data = DataModule(source.repeat(100), 4, val_dataset=source)
        >>> next(iter(data.train_dataloader()))["x"].shape
        torch.Size([4, 256, 1])
    """

    train_dataloader = _LoaderHook("train")
    val_dataloader = _LoaderHook("val")
    test_dataloader = _LoaderHook("test")

    def __init__(
        self,
        train_dataset: Any = None,
        train_batch_size: SupportsIndex | None = None,
        train_shuffle: bool | None = None,
        val_dataset: Any = None,
        val_batch_size: SupportsIndex | None = None,
        val_shuffle: bool | None = None,
        test_dataset: Any = None,
        test_batch_size: SupportsIndex | None = None,
        test_shuffle: bool | None = None,
        *,
        seed: SupportsIndex = 0,
        drop_last: bool = False,
        prefetch: SupportsIndex = 2,
        num_workers: SupportsIndex | None = None,
        pin_memory: bool = False,
        skip_errors: bool = False,
    ) -> None:
        super().__init__()
        self.train_dataset, self.train_batch_size = train_dataset, train_batch_size
        self.val_dataset, self.val_batch_size = val_dataset, val_batch_size
        self.test_dataset, self.test_batch_size = test_dataset, test_batch_size
        self.train_shuffle, self.val_shuffle = train_shuffle, val_shuffle
        self.test_shuffle = test_shuffle
        self._seed, self._drop_last = _arguments.unsigned(seed, "seed"), bool(drop_last)
        self._shared: dict[str, Any] = {
            "prefetch": prefetch,
            "num_workers": num_workers,
            "pin_memory": pin_memory,
            "skip_errors": skip_errors,
        }
        self._feeds: dict[str, _Feed] = {}
        self._awaiting: Mapping[str, Any] | None = None
        for split in _SPLITS_OF_STAGE[None]:
            dataset = getattr(self, f"{split}_dataset")
            defaults: dict[str, Any] = {f"{split}_batch_size": 1, f"{split}_shuffle": False}
            if isinstance(dataset, Mapping) and any(isinstance(key, str) for key in dataset):
                setattr(self, f"{split}_dataset", None)
                defaults = _datasets.split_arguments(split, dataset)
            elif dataset is not None and not callable(dataset):
                _require_dataset(dataset, f"{split}_dataset")
            for name, value in defaults.items():
                if getattr(self, name) is None:
                    setattr(self, name, value)

    @classmethod
    def from_config(cls, cfg: Mapping[str, Any], **arguments: Any) -> "DataModule":
        """Builds a module from a config's `seed` and `data`.

        Args:
            cfg: A config whose `data` is as [Datasets](../datasets.md) describes.
            **arguments: Arguments of the class, which override the config.
        """
        return cls(**_datasets.module_arguments(cfg) | arguments)

    def setup(self, stage: str | None = None) -> None:
        """Makes the datasets that `stage` needs, if they were given as functions or mappings.

        Lightning calls it with "fit", "validate" or "test". None makes all three.
        """
        for split in _SPLITS_OF_STAGE.get(stage, ()):
            self._dataset(split)

    def state_dict(self) -> dict[str, Any]:
        """Returns the training position, for resuming. Lightning puts it into its checkpoints."""
        if self._awaiting is None and "train" in self._feeds:
            return {"train": self._feeds["train"].state_dict()}
        return {} if self._awaiting is None else {"train": self._awaiting}

    def load_state_dict(self, state_dict: Mapping[str, Any]) -> None:
        """Resumes training. The state is applied and checked at the next `train_dataloader()`."""
        if self.trainer is None or not (self.trainer.evaluating or self.trainer.predicting):
            self._awaiting = state_dict.get("train")

    def __str__(self) -> str:
        # Lightning's __str__ would call every factory, and knows only PyTorch's loaders.
        datasets = {split: getattr(self, f"{split}_dataset") for split in _SPLITS_OF_STAGE[None]}
        parts = [
            f"{split}: {len(dataset):,} items" if _is_dataset(dataset) else f"{split}: not yet made"
            for split, dataset in datasets.items()
            if dataset is not None
        ]
        return f"{type(self).__name__}({', '.join(parts)})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_feeds": {}, "_awaiting": self.state_dict().get("train")}

    def _dataset(self, split: str) -> Any:
        name = f"{split}_dataset"
        dataset = getattr(self, name)
        if callable(dataset) and not _is_dataset(dataset):
            dataset = _require_dataset(dataset(), f"what {name} returns")
            setattr(self, name, dataset)
        return dataset

    def _feed(self, split: str) -> "_Feed":
        """The split's cached loader, which is rebuilt if its dataset, options or ranks change."""
        dataset = self._dataset(split)
        if dataset is None:
            raise ValueError(f"the data module has no {split}_dataset; give it one")
        name = f"{split}_batch_size"
        batch_size = _arguments.integer(getattr(self, name), name)
        overfit = split == "train" and self.trainer is not None and self.trainer.overfit_batches > 0
        shuffle = bool(getattr(self, f"{split}_shuffle")) and not overfit
        batching = _Batching(id(dataset), batch_size, shuffle, overfit, self._shard())
        old = self._feeds.get(split)
        if old is None or old.made_for != batching:
            loader = self._loader(split, dataset, batching)
            if old is not None:
                loader.set_epoch(old.upcoming_epoch())
            self._feeds[split] = _Feed(loader, batching)
        feed = self._feeds[split]
        if split == "train":
            feed.trainer = self.trainer
            if self._awaiting is not None:
                feed.load_state_dict(self._awaiting)
                self._awaiting = None
        return feed

    def _shard(self) -> tuple[int, int]:
        if self.trainer is None:
            return find_shard()
        # Under model parallelism, the ranks that hold parts of one model get the same data.
        ranks = self.trainer.distributed_sampler_kwargs
        if ranks is None:
            return self.trainer.global_rank, self.trainer.world_size
        return ranks["rank"], ranks["num_replicas"]

    def _loader(self, split: str, dataset: Any, batching: _Batching) -> Loader | DatasetLoader:
        _, batch_size, shuffle, overfit, shard = batching
        shared = _core.LoaderOptions()
        shared.seed, shared.drop_last = self._seed, self._drop_last
        shared.same_points = overfit
        own = _core.options_for(_core.Split[split], shared)
        options = {name: getattr(own, name) for name in ("seed", "drop_last", "same_points")}
        options |= self._shared | {"shuffle": shuffle}
        if isinstance(dataset, Source):
            rank, world_size = shard
            return (_HeldOutLoader if own.has_own_seed else Loader)(
                dataset, batch_size, rank=rank, world_size=world_size, framework="torch", **options
            )
        return DatasetLoader(dataset, batch_size, shard, split == "train", **options)


class _Feed:
    """Adapts a loader to Lightning.

    Lightning makes iterators that it never reads, so here an epoch starts with its first batch.
    """

    def __init__(self, loader: Loader | DatasetLoader, made_for: _Batching) -> None:
        self.loader, self.made_for = loader, made_for
        self.batch_size = loader.batch_size
        #: Set only for the training split.
        self.trainer: Any = None
        self._before_batch: dict[str, Any] | None = None

    def __len__(self) -> int:
        return len(self.loader)

    def __iter__(self) -> Iterator[Any]:
        batches = iter(self.loader)
        while True:
            self._before_batch = None
            before = None if self.trainer is None else self._place()
            try:
                batch = next(batches)
            except StopIteration:
                return
            self._before_batch = before
            yield batch

    def set_epoch(self, epoch: int) -> None:
        self.loader.set_epoch(epoch)

    def upcoming_epoch(self) -> int:
        state = self.loader.state_dict()
        return int(state["epoch"] + (state["delivered"] > 0))

    def state_dict(self) -> dict[str, Any]:
        progress = self._progress()
        if progress is None:
            return self._place()
        if self._before_batch is not None and progress.current.processed < progress.current.ready:
            return self._before_batch  # The model has not yet trained on the last batch.
        # With limit_train_batches, the trainer ends an epoch before the loader does.
        at_limit = progress.is_last_batch and progress.current.ready > 0
        return self._place() | ({"steps_left": 0} if at_limit else {})

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self.loader.load_state_dict(state)
        self._before_batch = None
        left = 0 if state.get("steps_left") == 0 else self.loader._steps_left()
        progress = self._progress()
        if progress is not None and (state.get("steps"), state.get("steps_left")) != (
            len(self),
            left,
        ):
            # Lightning ends the epoch by its own step count, which is from another step size.
            progress.current.increment_by(len(self) - left - progress.current.processed)
        if left == 0:
            self.loader.set_epoch(state["epoch"] + 1)

    def _place(self) -> dict[str, Any]:
        counts = {"steps": len(self), "steps_left": self.loader._steps_left()}
        return self.loader.state_dict() | counts

    def _progress(self) -> Any:
        return None if self.trainer is None else self.trainer.fit_loop.epoch_loop.batch_progress


def _is_dataset(value: object) -> bool:
    return not isinstance(value, type) and all(
        hasattr(value, m) for m in ("__len__", "__getitem__")
    )


def _require_dataset(value: Any, name: str) -> Any:
    if not _is_dataset(value) or isinstance(value, str | bytes):
        raise _arguments.wrong_type(name, "a source, or have __len__ and __getitem__", value)
    return value

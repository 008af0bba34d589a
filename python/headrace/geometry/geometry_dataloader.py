"""PhysicsNeMo Sym's datapipe, as a wrapper around GeometrySource and Loader."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, SupportsIndex

from numpy.typing import DTypeLike

from headrace import _frameworks
from headrace._epoch_sampler import EpochSampler
from headrace._geometry_source import GeometrySource, Shapes
from headrace._loader import Loader
from headrace.geometry.parameterization import Bounds, Ranges

__all__ = ["GeometryDatapipe"]


class GeometryDatapipe:
    """PhysicsNeMo Sym's datapipe: batches of points from shapes, as PyTorch tensors.

    Each step is a list of one dict of (batch_size, num_points, 1) tensors. Items are shuffled among
    all ranks, and a last partial step is dropped on all alike. New code can use `GeometrySource`
    and `Loader`, which this class wraps, and whose arguments these are.

    Args:
        geom_objects: The shapes, or the paths of their files.
        num_workers: The number of threads that make batches.
        device: Where the tensors go; by default a CUDA GPU if there is one, and else the CPU.
        process_rank: This process's rank; by default the launcher's.
        world_size: The number of ranks; by default the launcher's.
        seed: Seeds the order and the points. It must be the same on all ranks.
        backend: Points are drawn on the CPU and copied, unless this is "cuda".

    Attributes:
        batch_sampler: Always None. Lightning reads it.
    """

    batch_sampler = Loader.batch_sampler

    def __init__(
        self,
        geom_objects: Shapes,
        batch_size: SupportsIndex = 1,
        num_points: SupportsIndex = 1000,
        requested_vars: Iterable[str] | None = None,
        sample_type: str = "surface",
        flip_interior: bool = False,
        bounds: Bounds | Ranges | None = None,
        quasirandom: bool = False,
        dtype: DTypeLike = "float32",
        shuffle: bool = True,
        num_workers: SupportsIndex = 1,
        device: object = None,
        process_rank: SupportsIndex | None = None,
        world_size: SupportsIndex | None = None,
        *,
        seed: SupportsIndex = 0,
        backend: str = "cpu",
    ) -> None:
        if device is None and _frameworks.require("torch", "GeometryDatapipe").cuda.is_available():
            device = "cuda"
        source = GeometrySource(
            geom_objects,
            num_points,
            requested_vars,
            sample_type,
            flip_interior,
            bounds,
            quasirandom,
            dtype,
            backend=backend,
        )
        self._loader = Loader(
            source,
            batch_size,
            shuffle,
            seed,
            drop_last=True,
            rank=process_rank,
            world_size=world_size,
            framework="torch",
            device=device,
            num_workers=num_workers,
        )

    @property
    def sampler(self) -> EpochSampler:
        """The object through which Lightning sets the epoch, as for a `Loader`."""
        return self._loader.sampler

    def __len__(self) -> int:
        return len(self._loader)

    def __iter__(self) -> Iterator[list[dict[str, Any]]]:
        return map(_as_in_sym, self._loader)

    def set_epoch(self, epoch: SupportsIndex) -> None:
        """Chooses the epoch that the next iteration gives, as `Loader.set_epoch` does."""
        self._loader.set_epoch(epoch)

    def state_dict(self) -> dict[str, Any]:
        """Returns the position, for resuming, as `Loader.state_dict` does."""
        return self._loader.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Makes the next iteration resume from `state`, as `Loader.load_state_dict` does."""
        self._loader.load_state_dict(state)


def _as_in_sym(batch: dict[str, Any]) -> list[dict[str, Any]]:
    del batch["index"], batch["mask"]
    return [batch]

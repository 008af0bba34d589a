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
    """Yields one-element lists, each of a dict of (batch_size, num_points, 1) PyTorch tensors.

    Items are shuffled among all ranks, and a last partial step is dropped on all alike. `device`
    is by default CUDA where there is one, and else the CPU. `seed` must be the same on all ranks.
    The rank and the world size are by default the launcher's, as for a Loader.
    Points are drawn on the CPU and copied, unless `backend` is "cuda".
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
        """As a Loader's, for Lightning."""
        return self._loader.sampler

    def __len__(self) -> int:
        return len(self._loader)

    def __iter__(self) -> Iterator[list[dict[str, Any]]]:
        return map(_as_in_sym, self._loader)

    def set_epoch(self, epoch: SupportsIndex) -> None:
        self._loader.set_epoch(epoch)

    def state_dict(self) -> dict[str, Any]:
        return self._loader.state_dict()

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._loader.load_state_dict(state)


def _as_in_sym(batch: dict[str, Any]) -> list[dict[str, Any]]:
    del batch["index"], batch["mask"]
    return [batch]

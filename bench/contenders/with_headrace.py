"""headrace, called as a user calls it."""

import itertools
from pathlib import Path

from contenders import Columns
from harness.meshes import Array, Mesh
from headrace.geometry import Tessellation

SEEDS = itertools.count()


class MeshSampler:
    def __init__(self, source: Mesh | Path, dtype: str) -> None:
        if isinstance(source, Path):
            self.shape = Tessellation.from_file(source)
        else:
            self.shape = Tessellation.from_arrays(*source)
        self.dtype = dtype

    def interior(self, count: int) -> Columns:
        return self.shape.sample_interior(
            count, compute_sdf_derivatives=True, seed=next(SEEDS), dtype=self.dtype
        )

    def surface(self, count: int) -> Columns:
        return self.shape.sample_boundary(count, seed=next(SEEDS), dtype=self.dtype)

    def signed_distance(self, points: Array) -> tuple[Array, Array]:
        return self.shape.signed_distance(points.astype(self.dtype), gradient=True)

"""headrace, called as a user calls it."""

import itertools
from functools import cached_property
from pathlib import Path
from typing import Any

from contenders import Columns, grid_resolution
from harness.meshes import Array, Mesh
from headrace.geometry import Box, Geometry, Tessellation

SEEDS = itertools.count()


class MeshSampler:
    def __init__(self, source: Mesh | Path, dtype: str) -> None:
        if isinstance(source, Path):
            self.shape = Tessellation.from_file(source)
        else:
            self.shape = Tessellation.from_arrays(*source)
        self.source = source
        self.dtype = dtype

    @cached_property
    def tunnel(self) -> Box:
        assert isinstance(self.source, Mesh)
        return Box(*(corner.tolist() for corner in self.source.wind_tunnel()))

    @cached_property
    def domain(self) -> Geometry:
        return self.tunnel - self.shape

    def inside(self, shape: Geometry, count: int, **options: Any) -> Columns:
        return shape.sample_interior(
            count, compute_sdf_derivatives=True, seed=next(SEEDS), dtype=self.dtype, **options
        )

    def interior(self, count: int) -> Columns:
        return self.inside(self.shape, count)

    def exterior(self, count: int) -> Columns:
        return self.inside(self.shape, count, bounds=self.tunnel.bounds, flip_interior=True)

    def tunnel_less_solid(self, count: int) -> Columns:
        return self.inside(self.domain, count)

    def grid(self, count: int) -> Columns:
        return {"sdf": self.shape.sdf_grid(grid_resolution(count))}

    def surface(self, count: int) -> Columns:
        return self.shape.sample_boundary(count, seed=next(SEEDS), dtype=self.dtype)

    def distances(self, points: Array) -> Array:
        return self.shape.signed_distance(points.astype(self.dtype))

    def just_outside(self, count: int, reach: float) -> Columns:
        """The tunnel is a thousand times as wide as the layer."""
        bounds = {
            axis: (low - 1000 * reach, high + 1000 * reach)
            for axis, (low, high) in self.shape.info()["bounds"].items()
        }
        return self.shape.sample_interior(
            count, bounds, f"sdf > {-reach}", flip_interior=True, seed=next(SEEDS), dtype=self.dtype
        )

    def signed_distance(self, points: Array) -> tuple[Array, Array]:
        return self.shape.signed_distance(points.astype(self.dtype), gradient=True)

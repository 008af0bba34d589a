"""The pipeline that turns a peer's queries into samples."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from pathlib import Path

import numpy as np

from contenders import Columns, grid_resolution
from harness.meshes import Array, Mesh

FIRST_ROUND = 4096
CELL_BITS = 5
FACES_THAT_FIT_IN_CACHE = 50_000


def name_columns(points: Array, prefix: str, vectors: Array) -> Columns:
    """Views of (N, 3) points and vectors, under headrace's names."""
    names = [*"xyz", *(prefix + axis for axis in "xyz")]
    return dict(zip(names, [*points.T, *vectors.T], strict=True))


def lengths(vectors: Array) -> Array:
    result: Array = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return result


def unit(vectors: Array) -> Array:
    result: Array = vectors / np.maximum(lengths(vectors), 1e-30)[:, None]
    return result


def read_stl(path: Path) -> Mesh:
    import pyvista_stl  # The GPU's benchmark runs without it.

    return Mesh.of(*pyvista_stl.read(path))


class Peer(ABC):
    """Rejects candidates with the cheap inside test, then finds the survivors' closest points."""

    def __init__(self, source: Mesh | Path) -> None:
        self.is_from_file = isinstance(source, Path)
        self.mesh = read_stl(source) if isinstance(source, Path) else source
        self.low, high = self.mesh.bounds()
        self.size = high - self.low
        self.random = np.random.default_rng(0)

    @cached_property
    def tunnel(self) -> tuple[Array, Array]:
        return self.mesh.wind_tunnel()

    @abstractmethod
    def contains(self, points: Array) -> Array:
        """(N,) booleans: whether a ray from each point first meets the back of a face."""

    @abstractmethod
    def closest(self, points: Array) -> Array:
        """The (N, 3) nearest points of the surface."""

    def interior(self, count: int) -> Columns:
        kept, found, tried = [], 0, 0
        while found < count:
            # Each round aims at what is still missing, so that few candidates are wasted.
            missing = count - found
            wanted = int(missing * tried / found * 0.97) + 64 if found else min(count, FIRST_ROUND)
            candidates = self.low + self.size * self.random.random((wanted, 3), np.float32)
            if len(self.mesh.faces) > FACES_THAT_FIT_IN_CACHE:
                inside = self.coherently(self.contains, candidates)
            else:
                inside = self.contains(candidates)
            kept.append(candidates.compress(inside, axis=0))
            found += len(kept[-1])
            tried += wanted
        points = np.concatenate(kept)[:count]
        offsets = points - self.coherently(self.closest, points)
        return {"sdf": lengths(offsets), **name_columns(points, "sdf__", unit(offsets))}

    def tunnel_points(self, count: int) -> Array:
        """Only candidates within the solid's own box need the inside test."""
        low, high = self.tunnel
        points = low + (high - low) * self.random.random((int(count * 1.01) + 64, 3), np.float32)
        near = np.flatnonzero(self.gaps_to_box(points) == 0)
        inside = near[self.contains(points[near])] if len(near) else near
        return np.delete(points, inside, axis=0)[:count]

    def gaps_to_box(self, points: Array) -> Array:
        half = self.size / 2
        return lengths(np.maximum(np.abs(points - (self.low + half)) - half, 0))

    def exterior(self, count: int) -> Columns:
        points = self.tunnel_points(count)
        offsets = self.coherently(self.closest, points, *self.tunnel) - points
        return {"sdf": -lengths(offsets), **name_columns(points, "sdf__", unit(offsets))}

    def tunnel_less_solid(self, count: int) -> Columns:
        """Only points that are nearer to the solid's box than to a wall need the solid."""
        points = self.tunnel_points(count)
        low, high = self.tunnel
        centred = points - (low + high) / 2
        depths = (high - low) / 2 - np.abs(centred)
        rows, axes = np.arange(count), depths.argmin(axis=1)
        sdf = depths[rows, axes]
        gradient = np.zeros_like(points)
        gradient[rows, axes] = -np.sign(centred[rows, axes])
        near = np.flatnonzero(self.gaps_to_box(points) < sdf)
        if len(near):
            offsets = points[near] - self.coherently(self.closest, points[near], low, high)
            wins = lengths(offsets) < sdf[near]
            sdf[near[wins]], gradient[near[wins]] = lengths(offsets[wins]), unit(offsets[wins])
        return {"sdf": sdf, **name_columns(points, "sdf__", gradient)}

    def grid(self, count: int) -> Columns:
        """A grid's own order is coherent already."""
        axes = np.linspace(self.low, self.low + self.size, grid_resolution(count), dtype=np.float32)
        points = np.stack(np.meshgrid(*axes.T, indexing="ij"), axis=-1).reshape(-1, 3)
        distances = lengths(points - self.closest(points))
        return {"sdf": np.where(self.contains(points), distances, -distances)}

    def signed_distance(self, points: Array) -> tuple[Array, Array]:
        sign = np.where(self.contains(points), 1, -1)
        offsets = points - self.coherently(self.closest, points)
        return sign * lengths(offsets), sign[:, None] * unit(offsets)

    def distances(self, points: Array) -> Array:
        sizes = lengths(points - self.coherently(self.closest, points))
        return np.where(self.contains(points), sizes, -sizes)

    def just_outside(self, count: int, reach: float) -> Columns:
        """Rejection in the tightest box. Only the candidates that are near get the inside test."""
        low, size = self.low - np.float32(reach), self.size + np.float32(2 * reach)
        kept, found, tried = [], 0, 0
        while found < count:
            wanted = int((count - found) * tried / found) + 64 if found else count
            points = low + size * self.random.random((wanted, 3), np.float32)
            sizes = lengths(points - self.coherently(self.closest, points, low, low + size))
            near = np.column_stack([points, -sizes]).astype(np.float32)[sizes < reach]
            kept.append(near[~self.contains(np.ascontiguousarray(near[:, :3]))])
            found, tried = found + len(kept[-1]), tried + wanted
        return dict(zip([*"xyz", "sdf"], np.concatenate(kept)[:count].T, strict=True))

    def coherently(self, query: Callable[[Array], Array], points: Array, *box: Array) -> Array:
        """Runs a query in Morton order, which is kind to caches, and restores the rows' order."""
        low, high = box or (self.low, self.low + self.size)
        cells = np.arange(2**CELL_BITS, dtype=np.uint16)
        spread = sum((cells >> bit & 1) << 3 * bit for bit in range(CELL_BITS))
        scaled = (points - low) * (len(cells) / (high - low))
        x, y, z = (spread.take(column, mode="clip") for column in scaled.astype(np.int32).T)
        order = np.argsort(x | y << 1 | z << 2, kind="stable")  # A radix sort, for 16 bits.
        place = np.empty_like(order)
        place[order] = np.arange(len(order))
        return query(points.take(order, axis=0)).take(place, axis=0)

    def exit_directions(self, points: Array) -> Array:
        """Rays that leave the bounding box soon: along its shortest side, to the nearer end."""
        axis = self.size.argmin()
        middle = self.low[axis] + self.size[axis] / 2
        directions = np.zeros_like(points)
        directions[:, axis] = np.copysign(np.float32(1), points[:, axis] - middle)
        return directions

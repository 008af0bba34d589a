"""libigl: its AABB tree and surface sampler. The bindings compute in float64 only."""

from functools import cached_property
from typing import Any

import igl
import numpy as np

from contenders import Columns
from contenders.peer import Peer, name_columns, unit
from harness.meshes import Array


class MeshSampler(Peer):
    @cached_property
    def arrays(self) -> tuple[Array, Array]:
        return self.mesh.vertices.astype(np.float64), self.mesh.faces.astype(np.int64)

    @cached_property
    def normals(self) -> Array:
        return unit(self.mesh.area_vectors())

    @cached_property
    def tree(self) -> Any:
        tree = igl.AABB()
        tree.init(*self.arrays)
        return tree

    def contains(self, points: Array) -> Array:
        origins = points.astype(np.float64)
        directions = self.exit_directions(origins)
        faces, _, _ = self.tree.intersect_ray_first(*self.arrays, origins, directions)
        leaving = np.einsum("ij,ij->i", self.normals.take(faces, axis=0), directions) > 0
        inside: Array = leaving & (faces >= 0)
        return inside

    def closest(self, points: Array) -> Array:
        found: Array = self.tree.squared_distance(*self.arrays, points.astype(np.float64))[2]
        return found

    def surface(self, count: int) -> Columns:
        seed = int(self.random.integers(2**31))
        _, faces, points = igl.random_points_on_mesh(count, *self.arrays, seed)
        return name_columns(points, "normal_", self.normals.take(faces, axis=0))

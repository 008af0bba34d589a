"""Open3D: RaycastingScene, which is Embree, and its own surface sampler."""

from functools import cached_property
from typing import Any

import numpy as np
import open3d as o3d

from contenders import Columns
from contenders.peer import Peer, name_columns
from harness.meshes import Array

o3d.utility.set_verbosity_level(o3d.utility.VerbosityLevel.Error)
tensor = o3d.core.Tensor.from_numpy


class MeshSampler(Peer):
    @cached_property
    def scene(self) -> Any:
        scene = o3d.t.geometry.RaycastingScene(nthreads=1)
        scene.add_triangles(tensor(self.mesh.vertices), tensor(self.mesh.faces.view(np.uint32)))
        return scene

    @cached_property
    def triangles(self) -> Any:
        mesh = o3d.t.geometry.TriangleMesh(*map(tensor, self.mesh))
        return mesh.compute_triangle_normals()

    def contains(self, points: Array) -> Array:
        directions = self.exit_directions(points)
        hits = self.scene.cast_rays(tensor(np.hstack([points, directions])), nthreads=1)
        inside: Array = np.einsum("ij,ij->i", hits["primitive_normals"].numpy(), directions) > 0
        return inside

    def closest(self, points: Array) -> Array:
        found: Array = self.scene.compute_closest_points(tensor(points), nthreads=1)[
            "points"
        ].numpy()
        return found

    def surface(self, count: int) -> Columns:
        cloud = self.triangles.sample_points_uniformly(count, use_triangle_normal=True)
        return name_columns(cloud.point.positions.numpy(), "normal_", cloud.point.normals.numpy())

"""Warp on an open mesh, where its fast winding number gives the sign."""

import numpy as np
import warp as wp

from contenders import with_warp
from contenders.with_warp import Vectors, shared
from harness.meshes import Array

wp.set_module_options({"enable_backward": False, "fast_math": True})


@wp.kernel
def is_inside(mesh: wp.uint64, points: Vectors, inside: wp.array[wp.bool]):
    i = wp.tid()
    hit = wp.mesh_query_point_sign_winding_number(mesh, points[i], with_warp.UNBOUNDED)
    inside[i] = hit.sign < 0.0


@wp.kernel
def find_distances(mesh: wp.uint64, points: Vectors, sdf: wp.array[float]):
    i = wp.tid()
    hit = wp.mesh_query_point_sign_winding_number(mesh, points[i], with_warp.UNBOUNDED)
    sdf[i] = -hit.sign * wp.length(points[i] - wp.mesh_eval_position(mesh, hit.face, hit.u, hit.v))


class MeshSampler(with_warp.MeshSampler):
    has_winding_numbers = True
    distance_kernel = find_distances

    def contains(self, points: Array) -> Array:
        inside = np.empty(len(points), bool)
        wp.launch(is_inside, len(points), [self.tree.id, shared(points), shared(inside, wp.bool)])
        return inside

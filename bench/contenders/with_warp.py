"""Warp: kernels of our own over its mesh queries and samplers, compiled for the CPU."""

from functools import cached_property
from typing import Any

import numpy as np
import warp as wp

from contenders import Columns
from contenders.peer import Peer, lengths, name_columns, unit
from harness.meshes import Array

wp.config.log_level = wp.LOG_ERROR
wp.set_module_options({"enable_backward": False, "fast_math": True})
wp.set_device("cpu")

UNBOUNDED = 1e18
Vectors = wp.array[wp.vec3]


@wp.kernel
def leaves_solid(mesh: wp.uint64, points: Vectors, directions: Vectors, inside: wp.array[wp.bool]):
    i = wp.tid()
    hit = wp.mesh_query_ray(mesh, points[i], directions[i], UNBOUNDED)
    inside[i] = hit.result and hit.sign < 0.0


@wp.kernel
def find_closest(mesh: wp.uint64, points: Vectors, closest: Vectors):
    i = wp.tid()
    hit = wp.mesh_query_point_no_sign(mesh, points[i], UNBOUNDED)
    closest[i] = wp.mesh_eval_position(mesh, hit.face, hit.u, hit.v)


@wp.kernel
def find_distances(mesh: wp.uint64, points: Vectors, sdf: wp.array[float]):
    i = wp.tid()
    hit = wp.mesh_query_point_sign_normal(mesh, points[i], UNBOUNDED)
    sdf[i] = -hit.sign * wp.length(points[i] - wp.mesh_eval_position(mesh, hit.face, hit.u, hit.v))


@wp.kernel
def sample_surface(
    seed: int, cdf: wp.array[float], faces: wp.array2d[wp.vec3], points: Vectors, normals: Vectors
):
    i = wp.tid()
    state = wp.rand_init(seed, i)
    face = wp.sample_cdf(state, cdf)
    weights = wp.sample_triangle(state)
    points[i] = faces[face, 0] + weights[0] * faces[face, 1] + weights[1] * faces[face, 2]
    normals[i] = faces[face, 3]


def shared(array: Array, dtype: Any = wp.vec3) -> Any:
    return wp.array(array, dtype=dtype, copy=False)


class MeshSampler(Peer):
    has_winding_numbers = False
    distance_kernel = find_distances

    @cached_property
    def tree(self) -> Any:
        vertices, faces = self.mesh
        return wp.Mesh(
            shared(vertices),
            shared(faces.ravel(), wp.int32),
            support_winding_number=self.has_winding_numbers,
            bvh_constructor="sah",
            # Larger leaves are quicker to build.
            bvh_leaf_size=8 if self.is_from_file else 4,
        )

    @cached_property
    def surface_tables(self) -> list[Any]:
        """The faces' cumulative share of the area, and each one's corner, edges and normal."""
        area_vectors = self.mesh.area_vectors()
        cdf = np.cumsum(lengths(area_vectors), dtype=np.float64)
        a, b, c = self.mesh.vertices[self.mesh.faces.T]
        faces = np.stack([a, b - a, c - a, unit(area_vectors)], axis=1)
        return [shared((cdf / cdf[-1]).astype(np.float32), float), shared(faces)]

    def contains(self, points: Array) -> Array:
        inside = np.empty(len(points), bool)
        rays = [shared(points), shared(self.exit_directions(points))]
        wp.launch(leaves_solid, len(points), [self.tree.id, *rays, shared(inside, wp.bool)])
        return inside

    def closest(self, points: Array) -> Array:
        found = np.empty_like(points)
        wp.launch(find_closest, len(points), [self.tree.id, shared(points), shared(found)])
        return found

    def distances(self, points: Array) -> Array:
        def launch(ordered: Array) -> Array:
            sdf = np.empty(len(ordered), np.float32)
            arguments = [self.tree.id, shared(ordered), shared(sdf, float)]
            wp.launch(self.distance_kernel, len(ordered), arguments)
            return sdf

        return self.coherently(launch, points)

    def surface(self, count: int) -> Columns:
        points, normals = np.empty((2, count, 3), np.float32)
        seed = int(self.random.integers(2**31))
        wp.launch(
            sample_surface, count, [seed, *self.surface_tables, shared(points), shared(normals)]
        )
        return name_columns(points, "normal_", normals)

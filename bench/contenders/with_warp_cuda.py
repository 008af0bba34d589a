"""Warp, with the whole pipeline on the device: nothing comes back to the host."""

import numpy as np
import warp as wp

from contenders import Columns
from contenders.peer import name_columns
from harness.meshes import Mesh

wp.config.log_level = wp.LOG_ERROR
wp.set_module_options({"enable_backward": False, "fast_math": True})

UNBOUNDED = 1e18
CELL_BITS = 6
Vectors = wp.array[wp.vec3]


@wp.kernel
def draw_inside(
    mesh: wp.uint64,
    seed: int,
    low: wp.vec3,
    size: wp.vec3,
    ray: wp.vec3,
    points: Vectors,
    keys: wp.array[int],
    order: wp.array[int],
):
    i = wp.tid()
    state = wp.rand_init(seed, i)
    while True:
        share = wp.vec3(wp.randf(state), wp.randf(state), wp.randf(state))
        point = low + wp.cw_mul(share, size)
        hit = wp.mesh_query_ray(mesh, point, ray * wp.sign(wp.dot(share, ray) - 0.5), UNBOUNDED)
        if hit.result and hit.sign < 0.0:
            key = int(0)  # noqa: RUF046, UP018
            for axis in range(3):
                cell = int(share[axis] * float(1 << CELL_BITS))
                for bit in range(CELL_BITS):
                    key = key | ((cell >> bit) & 1) << (3 * bit + axis)
            points[i] = point
            keys[i] = key
            order[i] = i
            return


@wp.kernel
def measure(
    mesh: wp.uint64, points: Vectors, order: wp.array[int], sdf: wp.array[float], slopes: Vectors
):
    i = order[wp.tid()]
    hit = wp.mesh_query_point_no_sign(mesh, points[i], UNBOUNDED)
    offset = points[i] - wp.mesh_eval_position(mesh, hit.face, hit.u, hit.v)
    sdf[i] = wp.length(offset)
    slopes[i] = wp.normalize(offset)


class DeviceSampler:
    """Each thread draws until its point is inside. Distances are then found in Morton order."""

    def __init__(self, mesh: Mesh, count: int, device: str) -> None:
        self.count, self.device, self.seed = count, device, 0
        low, high = mesh.bounds()
        self.box = [wp.vec3(low), wp.vec3(high - low), wp.vec3(np.eye(3)[(high - low).argmin()])]
        with wp.ScopedDevice(device):
            vertices = wp.array(mesh.vertices, wp.vec3)
            self.tree = wp.Mesh(vertices, wp.array(mesh.faces.ravel(), int), bvh_constructor="sah")
            self.points, self.slopes = wp.empty(count, wp.vec3), wp.empty(count, wp.vec3)
            self.sdf = wp.empty(count, float)
            self.keys, self.order = wp.empty(2 * count, int), wp.empty(2 * count, int)

    def draw(self) -> None:
        self.seed += 1
        tree, points, order = self.tree.id, self.points, self.order
        with wp.ScopedDevice(self.device):
            inputs = [tree, self.seed, *self.box]
            wp.launch(draw_inside, self.count, [*inputs, points, self.keys, order])
            wp.utils.radix_sort_pairs(self.keys, order, self.count)
            wp.launch(measure, self.count, [tree, points, order, self.sdf, self.slopes])
            wp.synchronize_device()

    def columns(self) -> Columns:
        vectors = name_columns(self.points.numpy(), "sdf__", self.slopes.numpy())
        return {"sdf": self.sdf.numpy(), **vectors}

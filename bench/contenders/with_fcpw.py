"""FCPW: a vectorised BVH, through its batch calls."""

import ctypes
from functools import cached_property
from typing import Any

import fcpw
import numpy as np

from contenders.peer import Peer
from harness.meshes import Array

UNBOUNDED = np.finfo(np.float32).max


def field_of(interactions: Any, name: str) -> Array:
    """One 3-vector field of every interaction, as an (N, 3) array.

    FCPW's binding gives out interactions one Python object at a time, which would cost as much as
    the queries do. So this reads the std::vector in place, and checks it against the binding.
    """
    inline_offset = ctypes.c_int32.from_address(id(interactions) + object.__basicsize__).value
    begin, end = (ctypes.c_size_t * 2).from_address(id(interactions) + inline_offset)
    words = np.frombuffer((ctypes.c_char * (end - begin)).from_address(begin), np.float32)
    start = {"p": 6, "n": 9}[name]
    values = words.reshape(len(interactions), -1)[:, start : start + 3].copy()
    for row in range(0, len(values), len(values) // 16 + 1):
        if not np.array_equal(values[row], getattr(interactions[row], name), equal_nan=True):
            raise RuntimeError("this version of FCPW lays out its interactions differently")
    return values


class MeshSampler(Peer):
    @cached_property
    def scene(self) -> Any:
        scene = fcpw.scene_3D()
        scene.set_object_count(1)
        scene.set_object_vertices(np.asfortranarray(self.mesh.vertices), 0)
        scene.set_object_triangles(np.asfortranarray(self.mesh.faces), 0)
        scene.build(fcpw.aggregate_type.bvh_surface_area, vectorize=True)
        return scene

    def contains(self, points: Array) -> Array:
        origins = np.asfortranarray(points)
        directions = self.exit_directions(origins)
        hits = fcpw.interaction_3D_list()
        self.scene.intersect(origins, directions, np.full(len(points), UNBOUNDED), hits)
        inside: Array = np.einsum("ij,ij->i", field_of(hits, "n"), directions) > 0
        return inside

    def closest(self, points: Array) -> Array:
        hits = fcpw.interaction_3D_list()
        radii = np.full(len(points), UNBOUNDED)
        self.scene.find_closest_points(np.asfortranarray(points), radii, hits)
        return field_of(hits, "p")

"""libigl on an open mesh: its AABB tree, and its fast winding number for the sign."""

from functools import cached_property
from typing import Any

import igl
import numpy as np

from contenders import with_igl
from harness.meshes import Array


class MeshSampler(with_igl.MeshSampler):
    @cached_property
    def winding_tree(self) -> Any:
        tree = igl.FastWindingNumberBVH()
        tree.init(*self.arrays)
        return tree

    def contains(self, points: Array) -> Array:
        inside: Array = np.abs(self.winding_tree.winding_number(points.astype(np.float64))) > 0.5
        return inside

"""One way to sample a mesh for each library. A library is imported only where it runs."""

import importlib
import importlib.util
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from harness.meshes import Array, Mesh

Columns = dict[str, Array]


def grid_resolution(count: int) -> int:
    return max(2, round(float(count ** (1 / 3))))


class Sampler(Protocol):
    """Columns have headrace's names. Search structures are built on first use."""

    def interior(self, count: int) -> Columns:
        """Uniform points inside the solid, with sdf and its gradient."""

    def exterior(self, count: int) -> Columns:
        """The same, outside the solid and within its wind tunnel."""

    def tunnel_less_solid(self, count: int) -> Columns:
        """The same, with the sdf of the whole domain, which counts the tunnel's walls."""

    def grid(self, count: int) -> Columns:
        """sdf alone, at the nodes of a grid on the solid's bounds, with about that many."""

    def surface(self, count: int) -> Columns:
        """Uniform points on the boundary, with normals."""

    def signed_distance(self, points: Array) -> tuple[Array, Array]:
        """sdf and its gradient, by the same queries that `interior` makes."""

    def distances(self, points: Array) -> Array:
        """sdf alone, by whatever is fastest for a few points near the surface."""

    def just_outside(self, count: int, reach: float) -> Columns:
        """Uniform points outside the solid and within `reach` of it, with sdf."""


@dataclass(frozen=True)
class Contender:
    library: str
    distribution: str
    dtype: str = "float32"
    threads: int = 1
    samples_surfaces: bool = True
    #: What the name of its module ends in, if the library has several.
    variant: str = ""

    def installed(self) -> bool:
        return importlib.util.find_spec(self.library) is not None

    def open(self, source: Mesh | Path) -> Sampler:
        """A fresh sampler of arrays or of a binary STL file."""
        module = importlib.import_module(f"{__name__}.with_{self.library}{self.variant}")
        options = {"dtype": self.dtype} if self.library == "headrace" else {}
        sampler: Sampler = module.MeshSampler(source, **options)
        return sampler


PEERS = {
    "fcpw": Contender("fcpw", "fcpw", samples_surfaces=False),
    "open3d": Contender("open3d", "open3d"),
    "libigl": Contender("igl", "libigl"),
    "warp": Contender("warp", "warp-lang"),
}

#: These can tell the inside of an open mesh.
WINDING_PEERS = {
    "libigl": Contender("igl", "libigl", variant="_winding"),
    "warp": Contender("warp", "warp-lang", variant="_winding"),
}

CONTENDERS = {
    "headrace": Contender("headrace", "headrace"),
    "headrace-float64": Contender("headrace", "headrace", dtype="float64"),
    "headrace-2-threads": Contender("headrace", "headrace", threads=2),
    **PEERS,
}

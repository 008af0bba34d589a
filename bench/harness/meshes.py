"""The meshes that benchmarks run on."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

STL_HEADER_BYTES = 84
STL_RECORD = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])


class Mesh(NamedTuple):
    """float32 vertices and int32 faces, which every contender takes without loss."""

    vertices: Array
    faces: Array

    @classmethod
    def of(cls, vertices: Any, faces: Any) -> "Mesh":
        return cls(
            np.ascontiguousarray(vertices, np.float32), np.ascontiguousarray(faces, np.int32)
        )

    def bounds(self) -> tuple[Array, Array]:
        # Column by column, which NumPy does many times faster than along an axis.
        columns = self.vertices.T
        return np.array([c.min() for c in columns]), np.array([c.max() for c in columns])

    def area_vectors(self) -> Array:
        """Each face's outward normal, times twice its area."""
        a, b, c = (self.vertices.take(corner, axis=0) for corner in self.faces.T)
        return np.cross(b - a, c - a)


def read_obj(path: Path) -> Mesh:
    """Reads an OBJ file of triangles."""
    lines = [line.split() for line in path.read_text().splitlines()]
    vertices = [[float(word) for word in line[1:4]] for line in lines if line[:1] == ["v"]]
    faces = [[int(w.split("/")[0]) - 1 for w in line[1:]] for line in lines if line[:1] == ["f"]]
    return Mesh.of(vertices, faces)


def read_stl(path: Path) -> Mesh:
    """Reads a binary STL file, with no checks and no welding."""
    corners = np.fromfile(path, STL_RECORD, offset=STL_HEADER_BYTES)["corners"].reshape(-1, 3)
    return Mesh.of(corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3))


def write_stl(mesh: Mesh, path: Path) -> None:
    records = np.zeros(len(mesh.faces), STL_RECORD)
    records["corners"] = mesh.vertices[mesh.faces]
    with path.open("wb") as file:
        file.write(len(records).to_bytes(4, "little").rjust(STL_HEADER_BYTES, b"\0"))
        records.tofile(file)


def subdivide(mesh: Mesh, times: int) -> Mesh:
    """Splits each triangle into four at the middles of its edges."""
    for _ in range(times):
        count = len(mesh.vertices)
        starts, ends = mesh.faces.astype(np.int64), np.roll(mesh.faces, -1, axis=1)
        keys = np.minimum(starts, ends) * count + np.maximum(starts, ends)
        edges, edge_of_corner = np.unique(keys, return_inverse=True)
        middles = (mesh.vertices[edges // count] + mesh.vertices[edges % count]) / 2
        a, b, c = mesh.faces.T
        ab, bc, ca = (edge_of_corner.reshape(-1, 3) + count).T
        faces = np.stack([a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca], axis=1)
        mesh = Mesh.of(np.concatenate([mesh.vertices, middles]), faces.reshape(-1, 3))
    return mesh


def lumpy_ball(subdivisions: int) -> Mesh:
    """A bulky solid with lumps of several sizes, of 8 * 4 ** subdivisions triangles."""
    upper = np.array([[0, 1, 2], [1, 3, 2], [3, 4, 2], [4, 0, 2]])
    lower = np.where(upper == 2, 5, upper)[:, ::-1]
    octahedron = Mesh.of(np.vstack([np.eye(3), -np.eye(3)]), np.vstack([upper, lower]))
    vertices, faces = subdivide(octahedron, subdivisions)
    directions = vertices / np.linalg.norm(vertices, axis=1, keepdims=True)
    radii = 1 + sum(np.sin(k * directions + k).prod(axis=1) / k for k in (3, 7, 17))
    return Mesh.of(directions * radii[:, None] * [1.0, 0.7, 1.3], faces)


def fluted_ring(around: int, across: int) -> Mesh:
    """A solid with a hole and twisting grooves, of 2 * around * across triangles."""
    u, v = 2 * np.pi * np.mgrid[:around, :across] / [[[around]], [[across]]]
    tube = 0.35 + 0.08 * np.sin(5 * v + 3 * u)
    reach = 1 + tube * np.cos(v)
    vertices = np.stack([reach * np.cos(u), reach * np.sin(u), tube * np.sin(v)], axis=-1)
    a = np.arange(around * across).reshape(around, across)
    b, c, d = np.roll(a, -1, 0), np.roll(a, -1, (0, 1)), np.roll(a, -1, 1)
    return Mesh.of(vertices.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3))


def standard_meshes() -> dict[str, Callable[[], Mesh]]:
    """A maker for each mesh, the largest last: those in HEADRACE_CORPUS, else generated ones."""
    corpus = os.environ.get("HEADRACE_CORPUS")
    if not corpus:
        return {
            "ball": partial(lumpy_ball, 5),
            "ring": partial(fluted_ring, 160, 64),
            "fine-ball": partial(lumpy_ball, 7),
            "fine-ring": partial(fluted_ring, 1600, 500),
        }
    makers: dict[str, Callable[[], Mesh]] = {
        name: partial(read_obj, Path(corpus, "meshes", f"{name}.obj"))
        for name in ("spot", "fandisk", "rocker-arm", "nefertiti")
    }
    return makers | {"nefertiti-x16": lambda: subdivide(makers["nefertiti"](), 2)}

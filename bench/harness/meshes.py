"""The meshes that benchmarks run on."""

import gzip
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

    def wind_tunnel(self) -> tuple[Array, Array]:
        """A box around it that is ten times its size along each axis."""
        low, high = self.bounds()
        return low - 4.5 * (high - low), high + 4.5 * (high - low)

    def area_vectors(self) -> Array:
        """Each face's outward normal, times twice its area."""
        a, b, c = (self.vertices.take(corner, axis=0) for corner in self.faces.T)
        return np.cross(b - a, c - a)


def read_obj(path: Path) -> Mesh:
    """Reads an OBJ file of triangles."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt") as file:
        lines = [line.split() for line in file]
    vertices = [[float(word) for word in line[1:4]] for line in lines if line[:1] == ["v"]]
    faces = [[int(w.split("/")[0]) - 1 for w in line[1:]] for line in lines if line[:1] == ["f"]]
    return Mesh.of(vertices, faces)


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


def coiled_pipe(rings: int, around: int) -> Mesh:
    """Four turns of a thin solid that fill 1% of their box, of 2 * rings * around triangles."""
    turn = np.linspace(0, 8 * np.pi, rings)[:, None, None]
    angle = 2 * np.pi * np.arange(around)[:, None] / around
    rise, radius = 0.1, 0.0375
    outward = np.concatenate([np.cos(turn), np.sin(turn), 0 * turn], axis=-1)
    axis = outward + rise * turn * [0, 0, 1]
    forward = (np.cross([0, 0, 1], outward) + np.array([0, 0, rise])) / np.hypot(1, rise)
    wall = axis + radius * (np.cos(angle) * outward + np.sin(angle) * np.cross(outward, forward))
    a = np.arange(rings * around).reshape(rings, around)
    b = np.roll(a, -1, 1)
    sides = np.stack([a[:-1], a[1:], b[1:], a[:-1], b[1:], b[:-1]], -1).reshape(-1, 3)
    start = np.stack([a[0], b[0], np.full(around, a.size)], -1)
    end = np.stack([b[-1], a[-1], np.full(around, a.size + 1)], -1)
    return Mesh.of(np.vstack([*wall, axis[0], axis[-1]]), np.vstack([sides, start, end]))


def drilled_block(chords: int) -> Mesh:
    """A block with eight long bores, cut up as CAD programs do: into fans of slivers, and a few
    large triangles. It has about 32 * chords of them."""
    columns, rows, depth = 4, 3, 2.5
    points = [(x, y) for x in range(columns + 1) for y in range(rows + 1)]
    cap: list[tuple[int, int, int]] = []
    for x, y in np.ndindex(columns, rows):
        first = x * (rows + 1) + y
        corners = [first + rows + 2, first + 1, first, first + rows + 1]
        if y == 1:
            cap += [(corners[0], corners[1], corners[2]), (corners[0], corners[2], corners[3])]
            continue
        angles = 2 * np.pi * np.arange(chords) / chords
        rim = len(points) + np.arange(chords + 1) % chords
        radius = 0.15 + 0.06 * x
        points += zip(
            x + 0.5 + radius * np.cos(angles), y + 0.5 + radius * np.sin(angles), strict=True
        )
        cap += [(corners[4 * i // chords], rim[i + 1], rim[i]) for i in range(chords)]
        cap += [(corners[i - 1], corners[i], rim[i * chords // 4]) for i in range(4)]

    edges = {(face[i - 1], face[i]) for face in cap for i in range(3)}
    a, b = np.array(sorted(edge for edge in edges if edge[::-1] not in edges)).T
    top, count = np.array(cap), len(points)
    walls = np.stack([b, a, a + count, b, a + count, b + count], -1).reshape(-1, 3)
    vertices = [(*point, z) for z in (depth, 0) for point in points]
    return Mesh.of(vertices, np.vstack([top, top[:, ::-1] + count, walls]))


def with_holes(mesh: Mesh, random: np.random.Generator) -> Mesh:
    """Less the faces around up to eight places, each hole 2 to 10% of the diagonal across."""
    centroids = mesh.vertices[mesh.faces].mean(axis=1)
    diagonal = np.linalg.norm(np.subtract(*mesh.bounds()))
    is_kept = np.ones(len(centroids), bool)
    for centre in random.choice(centroids, random.integers(1, 9)):
        is_kept &= (
            np.linalg.norm(centroids - centre, axis=1) > random.uniform(0.01, 0.05) * diagonal
        )
    return Mesh.of(mesh.vertices, mesh.faces[is_kept])


def open_meshes() -> dict[str, Callable[[], Mesh]]:
    """A generated one, and those in HEADRACE_CORPUS."""
    makers = {"holed-ball": lambda: with_holes(lumpy_ball(6), np.random.default_rng(0))}
    files = {"stirrer": "stirrer6.obj", "beetle": "beetle-alt.obj", "motorbike": "motorBike.obj.gz"}
    corpus = os.environ.get("HEADRACE_CORPUS")
    return makers | {
        name: partial(read_obj, Path(corpus, "open-meshes", file))
        for name, file in files.items()
        if corpus
    }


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

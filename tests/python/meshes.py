"""Meshes to assemble, each a pair of vertices and faces, and ways to measure the result."""

import warnings

import numpy as np

from headrace import MeshWarning
from headrace.geometry import Tessellation
from solids import measure, on_host


def joined(*meshes):
    vertices, faces, count = [], [], 0
    for own_vertices, own_faces in meshes:
        vertices.append(own_vertices)
        faces.append(own_faces + count)
        count += len(own_vertices)
    return np.concatenate(vertices), np.concatenate(faces)


def inverted(mesh):
    return mesh[0], mesh[1][:, [0, 2, 1]]


CUTS = {
    "rising": [[0, 1, 2], [0, 2, 3]],
    "falling": [[1, 2, 3], [1, 3, 0]],
    "fan": [[4, 0, 1], [4, 1, 2], [4, 2, 3], [4, 3, 0]],
}


def panel(corner, along, across, cut="rising"):
    """A parallelogram whose normal is along x across."""
    weights = np.array([[0, 0], [1, 0], [1, 1], [0, 1], [0.5, 0.5]])[: 5 if cut == "fan" else 4]
    return np.asarray(corner, float) + weights @ np.array([along, across]), np.array(CUTS[cut])


def panels(low, high, step=None, cut="rising"):
    """The sides of a box, facing out, whole or in squares of `step`."""
    low, size = np.asarray(low, float), np.subtract(high, low)
    counts = np.ones(3, int) if step is None else np.rint(size / step).astype(int)
    found = []
    for normal, u, v in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        along, across, depth = np.diag(size / counts)[[u, v, normal]]
        for i, j in np.ndindex(counts[u], counts[v]):
            corner = low + i * along + j * across
            found.append(inverted(panel(corner, along, across, cut)))
            found.append(panel(corner + counts[normal] * depth, along, across, cut))
    return found


def block(low, high, step=None, cut="rising"):
    return joined(*panels(low, high, step, cut))


def grid(place, rows, columns, cut="rising"):
    """The surface `place(u, v)` over the unit square."""
    u, v = np.meshgrid(np.linspace(0, 1, rows + 1), np.linspace(0, 1, columns + 1), indexing="ij")
    numbers = np.arange(u.size).reshape(u.shape)
    quads = np.stack([numbers[:-1, :-1], numbers[1:, :-1], numbers[1:, 1:], numbers[:-1, 1:]], -1)
    vertices = np.stack(np.broadcast_arrays(*place(u.ravel(), v.ravel())), -1)
    return vertices.round(14), quads.reshape(-1, 4)[:, CUTS[cut]].reshape(-1, 3)


def pipe(length, radius=0.5, turn=1.0, cut="rising"):
    """It runs along z, faces out and has no caps."""
    angle = 2 * np.pi * turn
    return grid(
        lambda u, v: (radius * np.cos(angle * u), radius * np.sin(angle * u), length * v),
        32,
        3,
        cut,
    )


def turned(mesh, seed):
    """Askew, and rounded as in a binary STL."""
    rotation, _ = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))
    rotation *= np.linalg.det(rotation)
    return (mesh[0] @ rotation).astype(np.float32).astype(float), mesh[1]


def shape_of(*meshes, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", MeshWarning)
        return Tessellation.from_arrays(*joined(*meshes), **options)


def volume_of(shape):
    return measure(shape.sample_interior(100, seed=0, dtype="float64"))


def area_of(shape, **options):
    return measure(on_host(shape.sample_boundary(100, seed=0, dtype="float64", **options)))

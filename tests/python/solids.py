"""Solids whose answers are known, and helpers for columns."""

from pathlib import Path

import numpy as np

from headrace.geometry import Tessellation

CHECKOUT = Path(__file__).resolve().parents[2]

LOW, HIGH = np.array([1.0, -1.0, 2.0]), np.array([3.0, 2.0, 3.0])
VOLUME, AREA = 6, 22
VERTICES = np.array([np.where([i & 1, i & 2, i & 4], HIGH, LOW) for i in range(8)])
QUADS = np.array(
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]]
)
FACES = QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
PARTS = ["inlet", "outlet", "wall.sides", "wall.lids"]


def box():
    """From LOW to HIGH, with the inlet and outlet across x."""
    face_parts = np.repeat([0, 1, 2, 2, 3, 3], 2)
    return Tessellation.from_arrays(VERTICES, FACES, parts=PARTS, face_parts=face_parts)


def box_distance(points):
    """The box's signed distance and its gradient, in closed form."""
    offsets = np.asarray(points, float) - (LOW + HIGH) / 2
    beyond = np.abs(offsets) - (HIGH - LOW) / 2
    gaps = np.maximum(beyond, 0)
    gap = np.linalg.norm(gaps, axis=1, keepdims=True)
    outward = np.where(gap > 0, gaps / np.maximum(gap, 1e-300), np.eye(3)[beyond.argmax(axis=1)])
    return -gap[:, 0] - np.minimum(beyond.max(axis=1), 0), -np.sign(offsets) * outward


def vectors(columns, prefix=""):
    return np.hstack([columns[prefix + axis] for axis in "xyz" if prefix + axis in columns])


def measure(columns):
    return columns["area"].sum()


def same_bits(first, second):
    return [(name, a.dtype, a.tobytes()) for name, a in first.items()] == [
        (name, a.dtype, a.tobytes()) for name, a in second.items()
    ]

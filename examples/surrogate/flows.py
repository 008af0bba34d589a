"""Potential flow along x past ellipsoids, written as a solver would write it.

The solution is that of Lamb's Hydrodynamics, section 114, for a speed of 1 far away.
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headrace.results import Result

Array = NDArray[Any]

SIDE, LAYERS = 16, 14
HEXAHEDRON = 12
SEMI_AXES = [0.6, 0.35, 0.35], [1.2, 0.8, 0.8]  # The least and the greatest.


def velocity(points: Array, semi_axes: Array) -> Array:
    squares = semi_axes**2
    # Each point lies on the confocal ellipsoid whose squared semi-axes are greater by `shell`.
    low, high = np.zeros(len(points)), (points**2).sum(1)
    for _ in range(50):
        shell = (low + high) / 2
        is_beyond = (points**2 / (squares + shell[:, None])).sum(1) > 1
        low, high = np.where(is_beyond, shell, low), np.where(is_beyond, high, shell)

    def integrand(shells: Array) -> Array:
        grown = squares + shells[..., None]
        return np.asarray(semi_axes.prod() / (grown[..., 0] * np.sqrt(grown.prod(-1))))

    def alpha(shells: Array) -> Array:
        """The integral from each shell to infinity, where u = shell + 1 / t^2 - 1."""
        nodes, weights = np.polynomial.legendre.leggauss(32)
        t = (nodes + 1) / 2
        return np.asarray(integrand(shells[:, None] + t**-2 - 1) @ (weights / t**3))

    outward = points / (squares + shell[:, None])
    shell_gradient = 2 * outward / (outward**2).sum(1, keepdims=True)
    disturbance = -(points[:, 0] * integrand(shell))[:, None] * shell_gradient
    disturbance[:, 0] += alpha(shell)
    return np.asarray([1, 0, 0] + disturbance / (2 - alpha(np.zeros(1))))


def cubed_sphere() -> tuple[Array, Array]:
    """Points on the unit sphere, and quadrilaterals that face outward."""
    u, v = np.meshgrid(*[np.tan(np.linspace(-1, 1, SIDE + 1) * np.pi / 4)] * 2, indexing="ij")
    top = np.stack([u, v, np.ones_like(u)], -1)
    sides = [np.roll(side, turn, -1) for side in (top, -top[::-1]) for turn in range(3)]
    points, numbers = np.unique(np.reshape(sides, (-1, 3)).round(9), axis=0, return_inverse=True)
    n = numbers.reshape(6, SIDE + 1, SIDE + 1)
    quads = np.stack([n[:, :-1, :-1], n[:, 1:, :-1], n[:, 1:, 1:], n[:, :-1, 1:]], -1)
    return points / np.linalg.norm(points, axis=1, keepdims=True), quads.reshape(-1, 4)


def mesh_of(points: Array, cells: Array) -> Result:
    """Of quadrilaterals or hexahedra, by way of VTK's plainest format."""
    is_surface = cells.shape[1] == 4
    with tempfile.NamedTemporaryFile("w", suffix=".vtk") as file:
        kind, section = ("POLYDATA", "POLYGONS") if is_surface else ("UNSTRUCTURED_GRID", "CELLS")
        file.write(f"# vtk DataFile Version 3.0\n\nASCII\nDATASET {kind}\n")
        coordinates = " ".join(f"{each:.8g}" for each in points.ravel().tolist())
        file.write(f"POINTS {len(points)} float\n{coordinates}\n")
        listed = np.insert(cells, 0, cells.shape[1], axis=1).ravel().tolist()
        file.write(f"{section} {len(cells)} {len(listed)}\n{' '.join(map(str, listed))}\n")
        if not is_surface:
            file.write(f"CELL_TYPES {len(cells)}\n" + f"{HEXAHEDRON}\n" * len(cells))
        file.flush()
        return Result.from_file(file.name)


def write_case(folder: Path, semi_axes: Array) -> None:
    directions, quads = cubed_sphere()
    heights = 2 * np.linspace(0, 1, LAYERS + 1) ** 2
    points = ((semi_axes + heights[:, None, None]) * directions).reshape(-1, 3)
    first_layer = np.hstack([quads, quads + len(directions)])
    hexahedra = np.vstack([first_layer + layer * len(directions) for layer in range(LAYERS)])
    folder.mkdir(parents=True, exist_ok=True)
    for name, mesh in (
        ("wall.vtp", mesh_of(semi_axes * directions, quads)),
        ("volume.vtu", mesh_of(points, hexahedra)),
    ):
        rows = mesh.rows(dtype="float64")
        flow = velocity(np.hstack([rows[axis] for axis in "xyz"]), semi_axes).astype("float32")
        mesh.save(folder / name, cell_data={"U": flow, "p": (1 - (flow**2).sum(1)) / 2})


def write_family(folder: Path, count: int) -> None:
    """Writes the cases that are not there yet, and designs.csv with each case's semi-axes."""
    designs = [np.random.default_rng(number).uniform(*SEMI_AXES) for number in range(count)]
    for number, semi_axes in enumerate(designs):
        case = folder / f"case_{number:03}"
        if not (case / "volume.vtu").exists():
            write_case(case, semi_axes)
    np.savetxt(folder / "designs.csv", designs, "%.6f", ",", header="a,b,c", comments="")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where to write them")
    parser.add_argument("--cases", type=int, default=30, help="how many to write")
    arguments = parser.parse_args()
    write_family(arguments.folder, arguments.cases)

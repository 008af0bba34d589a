"""Damaged copies of a mesh: how often the sign is wrong, and how fast they sample."""

import argparse
import warnings

import numpy as np

import headrace
from harness import meshes, table
from harness.meshes import Array, Mesh
from harness.timing import measure
from headrace.geometry import Tessellation

POINTS = 100_000
SHIFT = np.array([0.11, 0.07, 0.05], np.float32)  # Of the second copy, in diagonals.


def damaged_copies(mesh: Mesh, shift: Array) -> dict[str, Mesh]:
    vertices, faces = mesh
    chance = np.random.default_rng(0).random(len(faces))
    return {
        "clean": mesh,
        "5% of faces missing": Mesh.of(vertices, faces[chance > 0.05]),
        "all flipped": Mesh.of(vertices, faces[:, ::-1]),
        "a third flipped": Mesh.of(
            vertices, np.where(chance[:, None] < 1 / 3, faces[:, ::-1], faces)
        ),
        "doubled": Mesh.of(vertices, np.vstack([faces, faces])),
        "unwelded": Mesh.of(vertices[faces].reshape(-1, 3), np.arange(faces.size).reshape(-1, 3)),
        "two copies overlapping": Mesh.of(
            np.vstack([vertices, vertices + shift]), np.vstack([faces, faces + len(vertices)])
        ),
    }


def rate(shape: Tessellation, kind: str, seconds: float) -> float:
    """Thousand points a second, after one call that builds the index."""

    def draw(_: None) -> object:
        if kind == "surface":
            return shape.sample_boundary(POINTS, dtype="float32")
        return shape.sample_interior(POINTS, compute_sdf_derivatives=True, dtype="float32")

    draw(None)
    return POINTS / measure(lambda: None, draw, seconds)[0].wall / 1000


def main() -> None:
    makers = meshes.standard_meshes()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mesh", choices=makers, default=next(iter(makers)))
    parser.add_argument("--seconds", type=float, default=1.0, help="time for each measurement")
    options = parser.parse_args()
    headrace.set_num_threads(1)
    warnings.simplefilter("ignore", headrace.MeshWarning)

    mesh = makers[options.mesh]()
    low, high = mesh.bounds()
    shift = SHIFT * np.linalg.norm(high - low)
    probes = np.random.default_rng(1).uniform(low, high + shift, (POINTS, 3))
    clean = Tessellation.from_arrays(*mesh)
    second = Tessellation.from_arrays(mesh.vertices + shift, mesh.faces)

    rows = []
    clean_rates: dict[str, float] = {}
    for name, copy in damaged_copies(mesh, shift).items():
        shape = Tessellation.from_arrays(*copy)
        truth = clean.contains(probes) | (second.contains(probes) & name.startswith("two"))
        rows.append([name, f"{np.mean(shape.contains(probes) != truth):.3%}"])
        for kind in ("interior", "surface"):
            found = rate(shape, kind, options.seconds)
            rows[-1] += [
                table.figure(found),
                table.ratio(found / clean_rates.setdefault(kind, found)),
            ]
    print(table.describe_machine([]), end="\n\n")
    header = [options.mesh, "wrong signs", "interior", "of clean", "surface", "of clean"]
    print(table.markdown(header, rows))


if __name__ == "__main__":
    main()

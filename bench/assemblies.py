"""Uniting the overlapping shells of one mesh, beside Manifold."""

import argparse
import math
import sys
import warnings
from typing import Any

import manifold3d
import numpy as np

from harness import table
from harness.timing import in_own_process, measure
from headrace import MeshWarning
from headrace.geometry import Tessellation

KINDS = ("aligned boxes", "turned boxes", "balls")


def shells(kind: str, count: int) -> list[Any]:
    rng = np.random.default_rng(0)
    found = []
    for sides in rng.uniform(0.5, 1, (count, 3)):
        if kind == "balls":
            solid = manifold3d.Manifold.sphere(sides[0] / 2, 64)
        else:
            solid = manifold3d.Manifold.cube(sides, True)
        turn = rng.uniform(0, 90, 3) * (kind != "aligned boxes")
        found.append(solid.rotate(turn).translate(rng.random(3)).to_mesh64())
    return found


def race(kind: str, count: int, seconds: float) -> tuple[float, float, bool]:
    """The seconds of headrace and of Manifold, and whether they agree."""
    warnings.simplefilter("ignore", MeshWarning)
    meshes = shells(kind, count)
    vertices = np.vstack([mesh.vert_properties for mesh in meshes])
    step = len(vertices) // count
    faces = np.vstack([mesh.tri_verts + i * step for i, mesh in enumerate(meshes)])

    def own(_: None) -> tuple[Tessellation, float]:
        shape = Tessellation.from_arrays(vertices, faces)
        return shape, float(shape.sample_boundary(16, dtype="float64")["area"].sum())

    def peers(solids: list[Any]) -> tuple[Any, float]:
        union = manifold3d.Manifold.batch_boolean(solids, manifold3d.OpType.Add)
        return union, union.surface_area()

    time, (shape, area) = measure(lambda: None, own, seconds)
    their_time, (union, their_area) = measure(
        lambda: list(map(manifold3d.Manifold, meshes)), peers, seconds
    )
    pairs = (area, their_area), (shape.info()["volume"], union.volume())
    return time.wall, their_time.wall, all(math.isclose(*pair, rel_tol=1e-4) for pair in pairs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--counts", type=int, nargs="+", default=[100, 200, 400])
    parser.add_argument("--seconds", type=float, default=1, help="time for each measurement")
    options = parser.parse_args()
    print(table.describe_machine(["headrace", "manifold3d"]), end="\n\n")
    rows, faults = [], []
    for kind in KINDS:
        for count in options.counts:
            own, theirs, agree = in_own_process(race, kind, count, options.seconds)
            name = f"{count} {kind}"
            rows.append([name, table.figure(own), table.figure(theirs), table.ratio(theirs / own)])
            if not agree:
                faults.append(name)
    print(table.markdown(["Shells", "headrace, s", "Manifold, s", "Rate over it"], rows))
    for name in faults:
        print(f"- DISAGREEMENT: {name} have another area or volume.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

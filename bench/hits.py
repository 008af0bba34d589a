"""Closest points beside libigl, and the cost of extra columns, of moving a mesh and of a tunnel."""

import argparse
import importlib.util
import sys
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from harness import table
from harness.agreement import differing_rows
from harness.meshes import Mesh, open_meshes, standard_meshes
from harness.timing import in_own_process, take_turns
from headrace.geometry import Box, Tessellation

POINTS = 100_000
EXTRA = ["part", "face", "closest"]
TUNNEL_SIZES = [1.1, 10]
SAMPLERS = {
    "surface": ("sample_boundary", {"dtype": "float32"}),
    "surface, float64": ("sample_boundary", {}),
    "interior": ("sample_interior", {"dtype": "float32", "compute_sdf_derivatives": True}),
}


def race_closest(mesh: Mesh, seconds: float) -> tuple[list[str], list[str]]:
    """The table's cells, and any disagreement."""
    shape = Tessellation.from_arrays(mesh.vertices, mesh.faces)
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    points = np.random.default_rng(0).uniform(low, high, (POINTS, 3))
    calls: list[Callable[[], object]] = [partial(shape.closest_point, points)]
    faults = []
    if importlib.util.find_spec("igl"):
        import igl

        arrays = mesh.vertices.astype(np.float64), mesh.faces.astype(np.int64)
        tree = igl.AABB()
        tree.init(*arrays)
        calls.append(partial(tree.squared_distance, *arrays, points))
        theirs = tree.squared_distance(*arrays, points)[2]
        tolerance = 1e-6 * float(np.linalg.norm(high - low))
        faults = differing_rows("point", shape.closest_point(points)["point"], theirs, tolerance, 0)
    ours, *peer = take_turns(calls, seconds)
    rates = [POINTS / ours / 1000, POINTS / peer[0] / 1000 if peer else None]
    return [*map(table.figure, rates), table.ratio(peer[0] / ours if peer else None)], faults


def compare_samplers(mesh: Mesh, seconds: float) -> list[tuple[float, float]]:
    """For each sampler, the rates of the moved mesh and with extra columns, over the plain rate."""
    plain, other = (Tessellation.from_arrays(mesh.vertices, mesh.faces) for _ in range(2))
    moved = other.rotate(0.7, (1, 2, 3)).scale(1.5).translate((1, 2, 3))
    ratios = []
    for method, options in SAMPLERS.values():
        sample, sample_moved = (
            partial(getattr(s, method), POINTS, **options) for s in (plain, moved)
        )
        own, with_move = take_turns([sample, sample_moved], seconds)
        again, with_extra = take_turns([sample, partial(sample, extra=EXTRA)], seconds / 2)
        ratios.append((own / with_move, again / with_extra))
    return ratios


def compare_tunnels(mesh: Mesh, seconds: float) -> list[float]:
    """For each size of tunnel, the rate of boundary points of it less the mesh, over the mesh's."""
    warnings.simplefilter("ignore")
    body = Tessellation.from_arrays(mesh.vertices, mesh.faces)
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    centre, half = (low + high) / 2, (high - low) / 2
    tunnels = [Box(centre - size * half, centre + size * half) - body for size in TUNNEL_SIZES]
    calls: list[Callable[[], object]] = [
        partial(shape.sample_boundary, POINTS, dtype="float32") for shape in (body, *tunnels)
    ]
    alone, *others = take_turns(calls, seconds)
    return [alone / time for time in others]


def main() -> int:
    makers = standard_meshes()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meshes", nargs="+", choices=makers, default=list(makers))
    parser.add_argument("--seconds", type=float, default=2, help="to spend on each comparison")
    options = parser.parse_args()
    print(table.describe_machine(["headrace", "numpy", "libigl"]))

    closest, moved, extra, faults = [], [], [], []
    for name in options.meshes:
        mesh = makers[name]()
        cells, found = in_own_process(race_closest, mesh, options.seconds)
        closest.append([name, *cells])
        faults += [f"{name}: {fault}" for fault in found]
        ratios = in_own_process(compare_samplers, mesh, options.seconds)
        moved.append([name, *(f"{pair[0]:.2f}" for pair in ratios)])
        extra.append([name, *(f"{pair[1]:.2f}" for pair in ratios)])
    tunnels = [
        [name, *(f"{x:.2f}" for x in in_own_process(compare_tunnels, make(), options.seconds))]
        for name, make in open_meshes().items()
    ]
    for title, header, rows in (
        (
            "closest_point in float64, in thousand points/s",
            ["headrace", "libigl", "ratio"],
            closest,
        ),
        ("A turned, scaled and translated mesh's rate over the plain one's", SAMPLERS, moved),
        ("The rate with part, face and closest over that without", SAMPLERS, extra),
        (
            "The boundary rate of a box less an open mesh, over the mesh's",
            [f"{size} times its size" for size in TUNNEL_SIZES],
            tunnels,
        ),
    ):
        print(f"\n### {title}\n\n{table.markdown(['mesh', *header], rows)}")
    print(*faults, sep="\n", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

"""Sampling on a GPU: the CUDA back end beside Warp's, and beside the CPU and a copy."""

import argparse
import importlib
import importlib.metadata
import importlib.util
import itertools
import os
import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

import headrace
from harness import meshes, table
from harness.agreement import differing_means
from harness.race import summarise
from harness.timing import measure
from headrace.geometry import Box, Cylinder, Geometry, Sphere, Tessellation

ON_HOST = os.environ.get("HEADRACE_CUDA_ON_HOST") == "1"
WARM_UP_POINTS = 5_000_000
SMALL_CALL = 1 << 14

Draw = Callable[..., dict[str, Any]]


def rate_of(
    draw: Callable[[], object], options: argparse.Namespace, count: int, warm_ups: int = 1
) -> float:
    """In million points a second."""
    for _ in range(warm_ups):
        draw()
    timing, _ = measure(lambda: None, lambda _: draw(), options.seconds)
    return count / timing.wall / 1e6


def has_warp() -> bool:
    versions = [found.version for found in importlib.metadata.distributions(name="warp-lang")]
    return bool(versions) and tuple(map(int, versions[0].split(".")[:2])) >= (1, 20)


def cpu_and_copy(draw: Draw, options: argparse.Namespace, count: int) -> float | None:
    """The rate of the CPU back end with the copy to the GPU, if PyTorch is there to make it."""
    if not importlib.util.find_spec("torch"):
        return None
    torch = importlib.import_module("torch")
    if not torch.cuda.is_available():
        return None

    def draw_and_copy() -> None:
        for column in draw(count, backend="cpu").values():
            torch.from_numpy(column).pin_memory().cuda(non_blocking=True)
        torch.cuda.synchronize()

    return rate_of(draw_and_copy, options, count, 1 + WARM_UP_POINTS // count)


def drawing(sample: Draw, **options: Any) -> Draw:
    """Calls `sample` with a new seed each time."""
    seeds = itertools.count()
    options = {"dtype": "float32"} | options
    return lambda count, backend: sample(count, seed=next(seeds), backend=backend, **options)


def interior(shape: Geometry, **options: Any) -> Draw:
    return drawing(shape.sample_interior, compute_sdf_derivatives=True, **options)


def race(mesh: meshes.Mesh, options: argparse.Namespace, faults: list[str]) -> list[str]:
    draw, count = interior(Tessellation.from_arrays(*mesh)), options.points
    ours = rate_of(partial(draw, count, backend="cuda"), options, count)
    others = {"the CPU": draw(count, backend="cpu")}
    copied = cpu_and_copy(draw, options, count)
    warp = None
    if has_warp():
        module = importlib.import_module("contenders.with_warp_cuda")
        peer = module.DeviceSampler(mesh, count, "cpu" if ON_HOST else "cuda")
        warp = rate_of(peer.draw, options, count)
        others["Warp"] = peer.columns()

    means = summarise(
        {name: np.asarray(a) for name, a in draw(count, backend="cuda").items()}, mesh
    )
    for name, columns in others.items():
        faults += [f"against {name}: {d}" for d in differing_means(means, summarise(columns, mesh))]
    return [
        f"{len(mesh.faces):,}",
        table.figure(ours),
        table.figure(warp),
        table.figure(copied),
        table.ratio(warp and ours / warp),
        table.ratio(copied and ours / copied),
    ]


def other_jobs(
    mesh: meshes.Mesh, counts: list[int], options: argparse.Namespace
) -> Iterator[list[str]]:
    """Which jobs gain from the GPU, and from what size on."""
    shape = Tessellation.from_arrays(*mesh)
    low, high = mesh.bounds()
    block = Box((0, 0, 0), (2, 1, 1))
    drilled = block - Sphere((1, 0.5, 0.5), 0.3) - Cylinder((0.4, 0.5, 0.5), 0.2, 2)
    jobs = {
        "inside the mesh": interior(shape),
        "inside it, float64": interior(shape, dtype="float64"),
        "on it": drawing(shape.sample_boundary),
        "near it": drawing(shape.sample_near_surface, sigma=0.01 * float((high - low).max())),
        "in a tunnel around it": interior(Box(*map(tuple, mesh.wind_tunnel())) - shape),
        "inside a drilled block": interior(drilled),
        "on that block": drawing(drilled.sample_boundary),
        "inside a union with a seam": interior(block + Sphere((2, 0.5, 0.5), 0.7)),
    }
    for name, draw in jobs.items():
        row = [name]
        for count in counts:
            ours = rate_of(partial(draw, count, backend="cuda"), options, count)
            copied = cpu_and_copy(draw, options, count)
            row += [table.figure(ours), table.ratio(copied and ours / copied)]
        yield row


def main() -> int:
    makers = meshes.standard_meshes()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--meshes", nargs="+", choices=list(makers), default=list(makers))
    parser.add_argument("--points", type=int, default=1 << 22, help="in each call")
    parser.add_argument("--seconds", type=float, default=1.0, help="spent on each measurement")
    options = parser.parse_args()

    faults: list[str] = []
    rows = [[name, *race(makers[name](), options, faults)] for name in options.meshes]
    print(
        table.describe_machine(["warp-lang", "torch"]),
        f"{headrace.get_num_threads()} threads",
        sep=", ",
    )
    if ON_HOST:
        print("The host stood in for the GPU, so these figures mean nothing.")
    print(f"\n### {options.points:,} interior points with sdf and gradient, in million points/s\n")
    header = ["mesh", "triangles", "cuda", "warp", "cpu and copy"]
    print(table.markdown([*header, "over warp", "over cpu and copy"], rows))
    first = options.meshes[0]
    print(f"\n### Other jobs, with {first} as the mesh, in million points/s\n")
    counts = sorted({min(SMALL_CALL, options.points), options.points})
    header = [title for count in counts for title in (f"{count:,} a call", "over cpu and copy")]
    print(table.markdown(["points", *header], list(other_jobs(makers[first](), counts, options))))
    for fault in faults:
        print(f"- DISAGREEMENT {fault}.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

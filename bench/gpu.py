"""Interior points on a GPU: the CUDA back end beside Warp's, and beside the CPU and a copy."""

import argparse
import importlib
import importlib.metadata
import importlib.util
import itertools
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

import headrace
from harness import meshes, table
from harness.agreement import differing_means
from harness.race import summarise
from harness.timing import measure
from headrace.geometry import Tessellation

ON_HOST = os.environ.get("HEADRACE_CUDA_ON_HOST") == "1"
WARM_UP_POINTS = 5_000_000


def rate_of(draw: Callable[[], object], options: argparse.Namespace, warm_ups: int = 1) -> float:
    """In million points a second."""
    for _ in range(warm_ups):
        draw()
    timing, _ = measure(lambda: None, lambda _: draw(), options.seconds)
    return options.points / timing.wall / 1e6


def has_warp() -> bool:
    versions = [found.version for found in importlib.metadata.distributions(name="warp-lang")]
    return bool(versions) and tuple(map(int, versions[0].split(".")[:2])) >= (1, 20)


def race(mesh: meshes.Mesh, options: argparse.Namespace, faults: list[str]) -> list[str]:
    shape = Tessellation.from_arrays(*mesh)
    seeds = itertools.count()

    def draw(backend: str) -> dict[str, Any]:
        return shape.sample_interior(
            options.points,
            compute_sdf_derivatives=True,
            seed=next(seeds),
            dtype="float32",
            backend=backend,
        )

    ours = rate_of(lambda: draw("cuda"), options)
    others = {"the CPU": draw("cpu")}

    copied = warp = None
    if (
        importlib.util.find_spec("torch")
        and (torch := importlib.import_module("torch")).cuda.is_available()
    ):

        def draw_and_copy() -> None:
            for column in draw("cpu").values():
                torch.from_numpy(column).pin_memory().cuda(non_blocking=True)
            torch.cuda.synchronize()

        copied = rate_of(draw_and_copy, options, 1 + WARM_UP_POINTS // options.points)
    if has_warp():
        module = importlib.import_module("contenders.with_warp_cuda")
        peer = module.DeviceSampler(mesh, options.points, "cpu" if ON_HOST else "cuda")
        warp = rate_of(peer.draw, options)
        others["Warp"] = peer.columns()

    means = summarise({name: np.asarray(a) for name, a in draw("cuda").items()}, mesh)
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
    header = ["mesh", "triangles", "cuda (500 on small meshes)", "warp", "cpu and copy"]
    print(table.markdown([*header, "over warp", "over cpu and copy"], rows))
    for fault in faults:
        print(f"- DISAGREEMENT {fault}.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

"""Constructive geometry: headrace beside PhysicsNeMo Sym, and on shapes of thousands of pieces."""

import argparse
import math
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from contenders import Columns, with_sym
from harness import table
from harness.agreement import differing_rows
from harness.timing import Timing, in_own_process, measure
from headrace.geometry import primitives_3d

ORIGIN = (0, 0, 0)
MANY_POINTS = 100_000
#: How many times faster than Sym each call should be.
CALLS = [(kind, count) for kind in ("interior", "boundary") for count in (1000, MANY_POINTS)]


def drilled_ball(library: ModuleType) -> Any:
    drill = library.Cylinder(ORIGIN, 0.5, 2)
    drills = drill + drill.rotate(math.pi / 2, "x") + drill.rotate(math.pi / 2, "y")
    return (library.Box((-1, -1, -1), (1, 1, 1)) & library.Sphere(ORIGIN, 1.2)) - drills


def finned_sink(library: ModuleType) -> Any:
    """A base with 17 thin fins."""
    sink = library.Box((-0.75, -0.5, -0.4375), (-0.1, -0.45, 0.4375))
    for z in np.linspace(-0.4375, 0.43, 17).tolist():
        sink = sink + library.Box((-0.75, -0.45, z), (-0.1, 0.4125, z + 0.0075))
    return sink


def heat_sink(library: ModuleType) -> Any:
    return library.Channel((-2.5, -0.5, -0.5625), (2.5, 0.5, 0.5625)) - finned_sink(library)


def spheres() -> Any:
    first, *others = np.random.default_rng(0).random((5000, 3)).tolist()
    shape = primitives_3d.Sphere(first, 0.02)
    for center in others:
        shape = shape + primitives_3d.Sphere(center, 0.02)
    return shape


def lattice() -> Any:
    return primitives_3d.Sphere(ORIGIN, 0.3).repeat(1, ORIGIN, (19, 19, 19))


RACED = {"drilled ball": drilled_ball, "heat sink": heat_sink}
LARGE = {"5,000 spheres by +": spheres, "20 x 20 x 20 repeat": lattice}


@dataclass
class Outcome:
    timings: dict[tuple[str, int], Timing]
    #: At points that are the same for both libraries.
    sdf: np.ndarray
    volume: float


def sample(shape: Any, kind: str, count: int, **options: str) -> Columns:
    if kind == "interior":
        return shape.sample_interior(count, compute_sdf_derivatives=True, **options)
    return shape.sample_boundary(count, **options)


def run(name: str, sym: Path | None, seconds: float) -> Outcome:
    """Times Sym if given its source, and otherwise headrace."""
    np.random.seed(0)
    shape = RACED[name](with_sym.primitives_3d(sym) if sym else primitives_3d)
    options = {} if sym else {"dtype": "float32"}  # Sym has no such choice.
    timings, totals = {}, {}
    for kind, count in CALLS:
        call = partial(sample, kind=kind, count=count, **options)
        totals[kind] = call(shape)["area"].sum(dtype=np.float64)
        timings[kind, count], _ = measure(lambda: shape, call, seconds)
    probes = dict(zip("xyz", np.random.default_rng(0).uniform(-1, 1, (3, 2000, 1)), strict=True))
    return Outcome(timings, shape.sdf(probes, {})["sdf"], totals["interior"])


def run_large(name: str, clock: str) -> list[float]:
    """Seconds to build, and for a first and a second call of each kind."""
    now = time.perf_counter if clock == "wall" else time.process_time
    marks = [now()]
    shape = LARGE[name]()
    marks.append(now())
    for kind in ("interior", "interior", "boundary", "boundary"):
        sample(shape, kind, MANY_POINTS, dtype="float32")
        marks.append(now())
    return np.diff(marks).tolist()


def disagreements(ours: Outcome, syms: Outcome) -> list[str]:
    """Sym's boundary areas are wrong, and outside these shapes its sdf is only a bound."""
    inside = [np.maximum(each.sdf, 0) for each in (ours, syms)]
    found = differing_rows("sdf", *inside, tolerance=1e-6, allowed_share=0)
    if not math.isclose(ours.volume, syms.volume, rel_tol=0.02):
        found.append(f"the volume is {ours.volume:.4g} against {syms.volume:.4g}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sym", type=Path, help="Sym's unpacked source; see bench/README.md")
    parser.add_argument("--seconds", type=float, default=2, help="to spend repeating each call")
    parser.add_argument("--rounds", type=int, default=1, help="turns, of which the best counts")
    parser.add_argument(
        "--clock", choices=["wall", "cpu"], default="wall", help="cpu suits a busy machine"
    )
    options = parser.parse_args()
    if options.sym and not (options.sym / "physicsnemo/sym/geometry").is_dir():
        parser.error(f"{options.sym} does not hold physicsnemo/sym/geometry")
    print(table.describe_machine(["headrace", "numpy", "sympy", "symengine"]))

    rows, doubts, faults = [], [], []
    for name in RACED:
        libraries = {"headrace": None} | ({"Sym": options.sym} if options.sym else {})
        rounds = [
            {who: in_own_process(run, name, sym, options.seconds) for who, sym in libraries.items()}
            for _ in range(options.rounds)
        ]
        if options.sym:
            faults += [f"{name}: {fault}" for fault in disagreements(*rounds[0].values())]
        for kind, count in CALLS:
            label = f"{name}, {kind}, {count:,}"
            times = {
                who: min((each[who].timings[kind, count] for each in rounds), key=lambda t: t.wall)
                for who in libraries
            }
            doubts += [f"{who}, {label}: {why}" for who in times if (why := times[who].doubt(1))]
            ms = {who: 1000 * getattr(timing, options.clock) for who, timing in times.items()}
            ratio = ms["Sym"] / ms["headrace"] if options.sym else None
            figures = [table.figure(ms.get(who)) for who in ("headrace", "Sym")]
            rows.append([label, *figures, table.ratio(ratio)])
    print("\n### One call after a warm-up call, in ms\n")
    print(table.markdown(["Shape, call, points", "headrace", "Sym", "Ratio"], rows))

    rows = [
        [name, *map(table.figure, in_own_process(run_large, name, options.clock))] for name in LARGE
    ]
    print(f"\n### Large shapes, in seconds, with {MANY_POINTS:,} points a call\n")
    print(table.markdown(["Shape", "Build", "Interior", "Again", "Boundary", "Again"], rows), "\n")

    for doubt in doubts:
        print(f"- Doubtful time: {doubt}.")
    for fault in faults:
        print(f"- DISAGREEMENT: {fault}.")
    if options.sym and not faults:
        print("Signed distances and volumes agree.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

"""What the true distance after CSG costs, beside PhysicsNeMo Sym's CSG bound."""

import argparse
import math
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

import constructive
from constructive import ORIGIN
from contenders import with_sym
from harness import table
from harness.meshes import Mesh, standard_meshes
from harness.timing import in_own_process, measure, take_turns
from headrace.geometry import Tessellation, primitives_3d

POINTS = 100_000
ACROSS = math.pi / 2, "x"


def three_fins(library: ModuleType, top: Any = 0.1, parameters: Any = None) -> Any:
    """The heat sink of Sym's three-fin example."""
    sink = library.Box((-1, -0.5, -0.3), (0, -0.3, 0.3))
    for z in (-0.3, -0.05, 0.2):
        fin = (-1, -0.3, z), (0, top, z + 0.1)
        sink = sink + (library.Box(*fin, parameters) if parameters else library.Box(*fin))
    return sink


def pipes(library: ModuleType, radius: float, length: float, widest: float = 0.5) -> Any:
    other = library.Cylinder(ORIGIN, radius, length).rotate(*ACROSS)
    return library.Cylinder(ORIGIN, widest, length) + other


def family_of_pipes(library: ModuleType) -> Any:
    other = library.Cylinder(ORIGIN, "r", 3, {"r": (0.2, 0.5)}).rotate(*ACROSS)
    return library.Cylinder(ORIGIN, 0.5, 3) + other


def first_mesh() -> Mesh:
    return next(iter(standard_meshes().values()))()


def with_mesh(library: ModuleType, in_box: bool) -> Any:
    """In a box twice its size, or with a rod through its middle."""
    mesh = first_mesh()
    body = Tessellation.from_arrays(mesh.vertices, mesh.faces)
    low, high = mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)
    centre, diagonal = (low + high) / 2, float(np.linalg.norm(high - low))
    if in_box:
        return library.Box(2 * low - centre, 2 * high - centre) - body
    return body + library.Cylinder(ORIGIN, 0.08 * diagonal, diagonal).rotate(*ACROSS).translate(
        centre
    )


#: Each shape's maker, and whether Sym can run it.
SHAPES: dict[str, tuple[Callable[[ModuleType], Any], bool]] = {
    "drilled ball": (constructive.drilled_ball, False),
    "heat sink in its channel": (constructive.heat_sink, False),
    "box less a mesh": (partial(with_mesh, in_box=True), False),
    "heat sink of 17 fins": (constructive.finned_sink, True),
    "heat sink of 3 fins": (three_fins, True),
    "unequal pipes": (partial(pipes, radius=0.35, length=3), True),
    "equal pipes": (partial(pipes, radius=0.5, length=4), True),
    "short equal pipes": (partial(pipes, radius=0.5, length=2), True),
    "hollow pipes": (lambda lib: pipes(lib, 0.5, 4) - pipes(lib, 0.4, 4, 0.4), True),
    "mesh and cylinder": (partial(with_mesh, in_box=False), False),
    "5,000 spheres": (lambda _: constructive.spheres(), False),
    "3 fins, height by row": (partial(three_fins, top="h", parameters={"h": (0, 0.3)}), False),
    "pipes, radius by row": (family_of_pipes, False),
}


def run(name: str, sym: Path | None, seconds: float) -> tuple[float, float]:
    """The seconds of a call after the first, and the mean sdf."""
    np.random.seed(0)
    shape = SHAPES[name][0](with_sym.primitives_3d(sym) if sym else primitives_3d)
    options = {} if sym else {"dtype": "float32"}
    call = partial(constructive.sample, kind="interior", count=POINTS, **options)
    call(shape)
    timing, columns = measure(lambda: shape, call, seconds)
    return timing.wall, float(columns["sdf"].mean(dtype=np.float64))


def duct(around: int = 128, along: int = 200) -> Tessellation:
    """A quarter of a torus, with flat ends."""
    turn, bend = np.meshgrid(
        np.arange(around) / around * 2 * np.pi, np.linspace(0, np.pi / 2, along)
    )
    reach = 4 + np.cos(turn)
    wall = np.stack([reach * np.cos(bend), reach * np.sin(bend), np.sin(turn)], axis=-1)
    a = np.arange(around * along).reshape(along, around)
    b = np.roll(a, -1, axis=1)
    triangles = [(a[:-1], a[1:], b[1:]), (a[:-1], b[1:], b[:-1])]
    triangles += [
        (a[0], b[0], np.full(around, a.size)),
        (b[-1], a[-1], np.full(around, a.size + 1)),
    ]
    faces = [np.stack(corners, axis=-1).reshape(-1, 3) for corners in triangles]
    return Tessellation.from_arrays(
        np.vstack([wall.reshape(-1, 3), (4, 0, 0), (0, 4, 0)]),
        np.vstack(faces),
        parts=["wall", "inlet", "outlet"],
        face_parts=np.repeat([0, 0, 1, 2], [len(some) for some in faces]),
    )


def run_duct(seconds: float) -> list[float]:
    sample = partial(constructive.sample, kind="interior", count=POINTS, dtype="float32")
    return take_turns(
        [partial(sample, duct()), partial(sample, duct(), distance_to="wall")], seconds
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sym", type=Path, help="Sym's unpacked source")
    parser.add_argument("--seconds", type=float, default=1, help="to spend repeating each call")
    parser.add_argument("--rounds", type=int, default=1, help="turns, of which the best counts")
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=SHAPES, metavar="NAME")
    options = parser.parse_args()
    print(table.describe_machine(["headrace", "numpy", "sympy", "symengine"]))

    def race(name: str) -> dict[str, tuple[float, float]]:
        found = {"true": in_own_process(run, name, None, options.seconds)}
        if options.sym and SHAPES[name][1]:
            found["Sym"] = in_own_process(run, name, options.sym, options.seconds)
        return found

    rows, faults = [], []
    for name in options.shapes:
        rounds = [race(name) for _ in range(options.rounds)]
        best = {who: min(each[who] for each in rounds) for who in rounds[0]}
        (own, mean), (time, their_mean) = best["true"], best.get("Sym", (None, 0))
        if their_mean > 1.02 * mean:
            faults.append(f"{name}: the mean sdf is {mean:.4g}, below Sym's {their_mean:.4g}")
        cells = table.figure(time and 1000 * time), table.ratio(time and time / own)
        rows.append([name, table.figure(1000 * own), *cells])
    print(f"\n### {POINTS:,} interior points with gradients, in ms\n")
    print(table.markdown(["Shape", "headrace", "Sym", "Ratio"], rows))

    plain, to_wall = in_own_process(run_duct, 4 * options.seconds)
    cells = map(table.figure, (1000 * plain, 1000 * to_wall, plain / to_wall))
    print("\n### A meshed duct, in ms\n")
    print(table.markdown(["Plain sdf", "Wall distance", "Rate over it"], [list(cells)]))
    for fault in faults:
        print(f"- DISAGREEMENT: {fault}.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

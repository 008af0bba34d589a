"""Reading and welding a mesh file: headrace beside VTK, and headrace on ten times the triangles."""

import argparse
import importlib.util
import math
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import meshes, table
from harness.meshes import Array, Mesh
from harness.timing import Timing, in_own_process, measure, resident_bytes

FACET = (
    "facet normal 0 0 0\n outer loop\n" + "  vertex %.8e %.8e %.8e\n" * 3 + " endloop\nendfacet\n"
)

#: Reads a file, and gives what counts its triangles and vertices, which is not timed.
Reader = Callable[[Path], Callable[[], tuple[int, int]]]


def write_rows(path: Path, *sections: tuple[str, Array] | str) -> None:
    """Writes each section: plain text, or a template filled in with each row of an array."""
    with path.open("w") as file:
        for section in sections:
            if isinstance(section, str):
                file.write(section)
                continue
            template, rows = section
            for first in range(0, len(rows), 10_000):
                block = rows[first : first + 10_000]
                file.write(template * len(block) % tuple(block.ravel().tolist()))


def write_ascii_stl(mesh: Mesh, path: Path) -> None:
    write_rows(path, "solid ring\n", (FACET, mesh.vertices[mesh.faces]), "endsolid ring\n")


def write_obj(mesh: Mesh, path: Path) -> None:
    write_rows(path, ("v %.9g %.9g %.9g\n", mesh.vertices), ("f %d %d %d\n", mesh.faces + 1))


WRITERS = {"binary.stl": meshes.write_stl, "ascii.stl": write_ascii_stl, "text.obj": write_obj}


def headrace_reader() -> Reader:
    from headrace.geometry import Tessellation

    def read(path: Path) -> Callable[[], tuple[int, int]]:
        shape = Tessellation.from_file(path)
        return lambda: (shape.info()["triangles"], shape.info()["vertices"])

    return read


def vtk_reader() -> Reader:
    from vtkmodules.vtkIOGeometry import vtkOBJReader, vtkSTLReader

    def read(path: Path) -> Callable[[], tuple[int, int]]:
        # The STL reader welds as it reads. These OBJ files need no welding, and VTK does none.
        reader = vtkSTLReader() if path.suffix == ".stl" else vtkOBJReader()
        reader.SetFileName(str(path))
        reader.Update()
        surface = reader.GetOutput()
        return lambda: (surface.GetNumberOfPolys(), surface.GetNumberOfPoints())

    return read


READERS = {"headrace": headrace_reader, "vtk": vtk_reader}


@dataclass
class Outcome:
    timing: Timing
    peak_bytes: int
    counts: tuple[int, int]


def run_reader(name: str, path: Path, seconds: float) -> Outcome:
    """Runs in the reader's own process. The memory is that of its first reading."""
    read = READERS[name]()
    before = resident_bytes()
    counts = read(path)()
    peak_bytes = resident_bytes(peak=True) - before
    return Outcome(measure(lambda: path, read, seconds)[0], peak_bytes, counts)


def race(form: str, triangles: int, names: list[str], seconds: float) -> dict[str, Outcome]:
    across = math.isqrt(triangles // 8)
    mesh = meshes.fluted_ring(triangles // (2 * across), across)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, form)
        WRITERS[form](mesh, path)
        outcomes = {name: in_own_process(run_reader, name, path, seconds) for name in names}
    for name, outcome in outcomes.items():
        if outcome.counts != (len(mesh.faces), len(mesh.vertices)):
            sys.exit(f"DISAGREEMENT: {name} read {outcome.counts} triangles and vertices in {form}")
    return outcomes


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--forms", nargs="+", choices=WRITERS, default=list(WRITERS))
    parser.add_argument("--triangles", type=int, default=1_000_000, help="in the smaller mesh")
    parser.add_argument("--seconds", type=float, default=3.0, help="spent repeating each reading")
    parser.add_argument("--clock", choices=["wall", "cpu"], default="wall")
    options = parser.parse_args()
    if importlib.util.find_spec("vtkmodules") is None:
        parser.error("vtk is not installed; see bench/README.md")
    return options


def main() -> None:
    options = parse_options()
    print(table.describe_machine(READERS))
    rows, doubts = [], []
    for form in options.forms:
        outcomes = race(form, options.triangles, list(READERS), options.seconds)
        larger = race(form, 10 * options.triangles, ["headrace"], options.seconds)
        outcomes["larger"] = larger["headrace"]
        times = {name: getattr(found.timing, options.clock) for name, found in outcomes.items()}
        peaks = {name: found.peak_bytes for name, found in outcomes.items()}
        rows.append(
            {"file": form}
            | {f"{name}, s": table.figure(times[name]) for name in READERS}
            | {"over vtk": table.ratio(times["vtk"] / times["headrace"])}
            | {
                f"{n}, bytes a triangle": table.figure(peaks[n] / options.triangles)
                for n in READERS
            }
            | {"10x: time": table.ratio(times["larger"] / times["headrace"])}
            | {"10x: memory": table.ratio(peaks["larger"] / peaks["headrace"])}
        )
        for name, found in outcomes.items():
            if options.clock == "wall" and (doubt := found.timing.doubt(1)):
                doubts.append(f"- Doubtful time: {form}, {name}: {doubt}.")
    print(f"\n### Reading and welding {options.triangles:,} triangles\n")
    print(table.markdown(list(rows[0]), [list(row.values()) for row in rows]), end="\n\n")
    print(*doubts, "Both read the right numbers of triangles and vertices.", sep="\n")


if __name__ == "__main__":
    main()

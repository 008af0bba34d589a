"""From a mesh to training points: headrace beside FCPW, Open3D, libigl and Warp."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from contenders import CONTENDERS, PEERS, Columns, Contender, Sampler
from harness import meshes, table
from harness.agreement import Mean, differing_means, differing_rows
from harness.meshes import Array, Mesh
from harness.timing import Timing, in_own_process, measure, resident_bytes

INTERIOR_POINTS = 100_000
SURFACE_POINTS = 1_000_000
WARM_UP_POINTS = 16
PROBE_POINTS = 2000
LARGE_MESH_FACES = 1_000_000
MOST_BYTES_A_FACE = 400

TITLES = {
    "interior": "The first 100,000 interior points with sdf and gradient, in thousand points/s",
    "surface": "1,000,000 surface points with normals, in thousand points/s",
    "file": "Binary STL on disk to 100,000 interior points, in thousand points/s",
    "memory": "Peak memory from file to points, less the output, in bytes a triangle",
}


@dataclass(frozen=True)
class Case:
    """A mesh, and where it lies as a binary STL file."""

    name: str
    mesh: Mesh
    stl: Path

    @property
    def large(self) -> bool:
        return len(self.mesh.faces) >= LARGE_MESH_FACES


@dataclass
class Outcome:
    points: int
    timing: Timing
    peak_bytes: int
    means: dict[str, Mean]
    #: sdf and gradient at points that are the same for every contender.
    probe: tuple[Array, Array] | None = None


@dataclass
class Report:
    """Outcomes by job, mesh and contender, and what is wrong with any of them."""

    outcomes: dict[tuple[str, str, str], Outcome] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    disagreements: list[str] = field(default_factory=list)


def summarise(columns: Columns, mesh: Mesh) -> dict[str, Mean]:
    """The mean of each column, and of position dotted with the vector, which ties the two."""
    columns = {name: values.ravel() for name, values in columns.items() if name != "area"}
    prefix = "sdf__" if "sdf" in columns else "normal_"
    centre = np.mean(mesh.bounds(), axis=0)
    dots = [(columns[a] - c) * columns[prefix + a] for a, c in zip("xyz", centre, strict=True)]
    columns[f"position . {prefix}*"] = np.sum(dots, axis=0)
    return {name: Mean.of(values) for name, values in columns.items()}


def run_job(job: str, contender: Contender, mesh: Mesh, stl: Path, seconds: float) -> Outcome:
    """Runs in the contender's own process."""
    points = SURFACE_POINTS if job == "surface" else INTERIOR_POINTS

    def draw(sampler: Sampler, count: int = points) -> Columns:
        return sampler.surface(count) if job == "surface" else sampler.interior(count)

    def warmed_up() -> Sampler:
        sampler = contender.open(mesh)
        draw(sampler, WARM_UP_POINTS)
        return sampler

    def first_points(sampler: Sampler) -> tuple[Sampler, Columns]:
        return sampler, draw(sampler)

    draw(contender.open(meshes.lumpy_ball(1)), WARM_UP_POINTS)  # Loads and compiles the library.
    before = resident_bytes()
    if job in ("file", "memory"):
        timing, (sampler, columns) = measure(
            lambda: stl, lambda path: first_points(contender.open(path)), seconds * (job == "file")
        )
    else:
        timing, (sampler, columns) = measure(warmed_up, first_points, seconds)
    output_bytes = sum(values.nbytes for values in columns.values())
    peak_bytes = resident_bytes(peak=True) - before - output_bytes

    if any(len(values) != points for values in columns.values()):
        raise RuntimeError(f"{contender.library} did not return {points} points")
    outcome = Outcome(points, timing, peak_bytes, summarise(columns, mesh))
    if job != "surface":
        probes = np.random.default_rng(1).uniform(*mesh.bounds(), (PROBE_POINTS, 3))
        outcome.probe = sampler.signed_distance(probes.astype(np.float32))
    return outcome


def differences(first: Outcome, second: Outcome, mesh: Mesh) -> list[str]:
    found = differing_means(first.means, second.means)
    if first.probe and second.probe:
        low, high = mesh.bounds()
        tolerance = 1e-5 * float(np.linalg.norm(high - low))
        # A peer's ray may slip between two faces, and its gradient is noisy near the surface.
        found += differing_rows("sdf", first.probe[0], second.probe[0], tolerance, 0.001)
        found += differing_rows("the gradient", first.probe[1], second.probe[1], 0.02, 0.01)
    return found


def race(job: str, case: Case, options: argparse.Namespace, report: Report) -> None:
    """Runs one job on one mesh for every contender, and holds each to the first one's answers."""
    first = None
    for name in options.contenders:
        contender = CONTENDERS[name]
        if job == "surface" and not contender.samples_surfaces:
            continue
        arguments = (job, contender, case.mesh, case.stl, options.seconds)
        outcome = in_own_process(run_job, *arguments, threads=contender.threads)
        report.outcomes[job, case.name, name] = outcome

        label = f"{job}, {case.name}, {name}"
        wall, cpu = outcome.timing.wall, outcome.timing.cpu
        print(f"{label}: {wall:.4f} s, {cpu:.4f} s of CPU", file=sys.stderr)
        doubt = outcome.timing.doubt(contender.threads)
        if doubt and job != "memory" and options.clock == "wall":
            report.doubts.append(f"{label}: {doubt}")
        first = first or (name, outcome)
        for difference in differences(outcome, first[1], case.mesh):
            report.disagreements.append(f"{label} against {first[0]}: {difference}")


def verdicts(job: str, case: Case, scores: dict[str, float]) -> dict[str, str]:
    """The columns that set headrace's score against its targets."""
    ours = scores.get("headrace")
    if ours is None:
        return {}
    if job == "memory":
        return {f"under {MOST_BYTES_A_FACE}": "yes" if ours < MOST_BYTES_A_FACE else "missed"}

    def against(rivals: list[str], target: float) -> str:
        best = max((scores[name] for name in rivals if name in scores), default=None)
        return table.ratio(ours / best if best else None, target)

    if job == "interior":
        return {
            "over fastest peer (5x)": against(list(PEERS), 5),
            "over open3d (10x)": against(["open3d"], 10),
        }
    if job == "surface":
        return {"over fastest peer (8x)": against(list(PEERS), 8)}
    return {"over fastest peer (2x; largest 3x)": against(list(PEERS), 3 if case.large else 2)}


def tabulate(job: str, cases: list[Case], options: argparse.Namespace, report: Report) -> str:
    rows = []
    for case in cases:
        scores = {}
        for name in options.contenders:
            if outcome := report.outcomes.get((job, case.name, name)):
                rate = outcome.points / getattr(outcome.timing, options.clock) / 1000
                bytes_a_face = outcome.peak_bytes / len(case.mesh.faces)
                scores[name] = bytes_a_face if job == "memory" else rate
        rows.append(
            {"mesh": case.name, "triangles": f"{len(case.mesh.faces):,}"}
            | {name: table.figure(score) for name, score in scores.items()}
            | verdicts(job, case, scores)
        )
    return table.markdown(list(rows[0]), [list(row.values()) for row in rows])


def parse_options(makers: dict[str, Callable[[], Mesh]]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    for option, choices in {"meshes": makers, "jobs": TITLES, "contenders": CONTENDERS}.items():
        names = list(choices)
        text = f"any of {', '.join(names)} (default: all)"
        parser.add_argument(
            f"--{option}", nargs="+", choices=names, default=names, metavar="NAME", help=text
        )
    parser.add_argument(
        "--seconds", type=float, default=1.0, help="time spent repeating each measurement"
    )
    parser.add_argument(
        "--clock",
        choices=["wall", "cpu"],
        default="wall",
        help="cpu is steadier on a busy machine, but shows no gain from threads",
    )
    options = parser.parse_args()
    for name in options.contenders:
        contender = CONTENDERS[name]
        if not contender.installed():
            parser.error(f"{contender.distribution} is not installed; see bench/README.md")
        if contender.threads > len(os.sched_getaffinity(0)):
            parser.error(f"{name} needs more CPUs; leave it out with --contenders")
    return options


def main() -> int:
    makers = meshes.standard_meshes()
    options = parse_options(makers)
    print(table.describe_machine({CONTENDERS[n].distribution: 0 for n in options.contenders}))

    report = Report()
    with tempfile.TemporaryDirectory() as folder:
        cases = [Case(name, makers[name](), Path(folder, f"{name}.stl")) for name in options.meshes]
        for case in cases:
            meshes.write_stl(case.mesh, case.stl)
        for job in options.jobs:
            # On a small mesh, memory that does not grow with the triangles hides what does.
            chosen = [max(cases, key=lambda c: len(c.mesh.faces))] if job == "memory" else cases
            for case in chosen:
                race(job, case, options, report)
            print(f"\n### {TITLES[job]}\n\n{tabulate(job, chosen, options, report)}", flush=True)

    print()
    for doubt in report.doubts:
        print(f"- Doubtful time: {doubt}.")
    for disagreement in report.disagreements:
        print(f"- DISAGREEMENT: {disagreement}.")
    if len(options.contenders) > 1 and not report.disagreements:
        print("All contenders' answers agree.")
    return 1 if report.disagreements else 0


if __name__ == "__main__":
    sys.exit(main())

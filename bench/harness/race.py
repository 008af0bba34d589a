"""Runs jobs for every contender on every mesh, checks their answers, and prints the ratios."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import numpy as np

from contenders import CONTENDERS, PEERS, Columns, Contender, Sampler
from harness import meshes, table
from harness.agreement import Mean, differing_means, differing_rows
from harness.meshes import Array, Mesh
from harness.timing import Timing, in_own_process, measure, resident_bytes

WARM_UP_POINTS = 16
LONG_RUN_POINTS = 5_000_000
#: A long run is timed for no more points than this, so that it gets no warmer than it claims.
WARM_POINTS = 2_000_000
PROBE_POINTS = 2000

Makers = dict[str, Callable[[], Mesh]]
Scores = dict[str, float]


@dataclass(frozen=True)
class Ratio:
    """Of a contender's score to the best of its rivals'."""

    title: str = "over fastest peer"
    rivals: tuple[str, ...] = tuple(PEERS)
    contender: str = "headrace"


@dataclass(frozen=True)
class Job:
    """One method of a Sampler, called for a number of points."""

    title: str
    method: str
    points: int
    #: What the time starts from: a file, arrays, a new index, or five million points drawn.
    start: Literal["file", "arrays", "index", "long run"]
    ratios: tuple[Ratio, ...] = (Ratio(),)
    #: Scores are peak bytes a triangle, in place of thousand points a second.
    weighs_memory: bool = False
    #: The meshes that it runs on, in place of the standard ones.
    meshes: Makers | None = None
    #: How many times the usual disagreement is allowed.
    leniency: float = 1


@dataclass(frozen=True)
class Case:
    """A mesh, and where it lies as a binary STL file."""

    name: str
    mesh: Mesh
    stl: Path


@dataclass
class Outcome:
    timing: Timing
    peak_bytes: int
    means: dict[str, Mean]
    #: sdf and gradient at points that are the same for every contender.
    probe: tuple[Array, Array] | None = None


@dataclass
class Report:
    """What is wrong with any of the outcomes."""

    doubts: list[str] = field(default_factory=list)
    disagreements: list[str] = field(default_factory=list)


def summarise(columns: Columns, mesh: Mesh) -> dict[str, Mean]:
    """The mean of each column, and of position dotted with the vector, which ties the two."""
    columns = {name: values.ravel() for name, values in columns.items() if name != "area"}
    if list(columns) == ["sdf"]:
        return {"sdf": Mean.of(columns["sdf"])}
    prefix = "sdf__" if "sdf" in columns else "normal_"
    centre = np.mean(mesh.bounds(), axis=0)
    dots = [(columns[a] - c) * columns[prefix + a] for a, c in zip("xyz", centre, strict=True)]
    columns[f"position . {prefix}*"] = np.sum(dots, axis=0)
    return {name: Mean.of(values) for name, values in columns.items()}


def run_job(job: Job, contender: Contender, mesh: Mesh, stl: Path, seconds: float) -> Outcome:
    """Runs in the contender's own process."""

    def draw(sampler: Sampler, count: int = job.points) -> tuple[Sampler, Columns]:
        return sampler, getattr(sampler, job.method)(count)

    def indexed() -> Sampler:
        return draw(contender.open(mesh), WARM_UP_POINTS)[0]

    draw(contender.open(meshes.lumpy_ball(1)), WARM_UP_POINTS)  # Loads and compiles the library.
    before = resident_bytes()
    if job.start == "long run":
        warm = indexed()
        # The peers keep nothing from one query to the next, and would take minutes over this.
        for _ in range(LONG_RUN_POINTS // job.points if contender.library == "headrace" else 0):
            draw(warm)
        timing, (sampler, columns) = measure(lambda: warm, draw, seconds, WARM_POINTS // job.points)
    elif job.start == "index":
        timing, (sampler, columns) = measure(indexed, draw, seconds)
    else:
        timing, (sampler, columns) = measure(
            lambda: stl if job.start == "file" else mesh,
            lambda source: draw(contender.open(source)),
            0 if job.weighs_memory else seconds,
        )
    output_bytes = sum(values.nbytes for values in columns.values())
    peak_bytes = resident_bytes(peak=True) - before - output_bytes

    if any(values.size != job.points for values in columns.values()):
        raise RuntimeError(f"{contender.library} did not return {job.points} points")
    outcome = Outcome(timing, peak_bytes, summarise(columns, mesh))
    if job.method != "surface":
        probes = np.random.default_rng(1).uniform(*mesh.bounds(), (PROBE_POINTS, 3))
        outcome.probe = sampler.signed_distance(probes.astype(np.float32))
    return outcome


def differences(first: Outcome, second: Outcome, mesh: Mesh, leniency: float) -> list[str]:
    found = differing_means(first.means, second.means)
    if first.probe and second.probe:
        low, high = mesh.bounds()
        tolerance = leniency * 1e-5 * float(np.linalg.norm(high - low))
        # A peer's ray may slip between two faces, and its gradient is noisy near the surface.
        found += differing_rows("sdf", first.probe[0], second.probe[0], tolerance, 0.001)
        found += differing_rows(
            "the gradient", first.probe[1], second.probe[1], 0.02, leniency * 0.01
        )
    return found


def race(title: str, job: Job, case: Case, options: argparse.Namespace, report: Report) -> Scores:
    """Runs one job on one mesh for every contender, and holds each to the first one's answers."""
    first = None
    scores: Scores = {}
    for name in options.contenders * (1 if job.weighs_memory else options.rounds):
        contender = CONTENDERS[name]
        if job.method == "surface" and not contender.samples_surfaces:
            continue
        arguments = (replace(job, meshes=None), contender, case.mesh, case.stl, options.seconds)
        outcome = in_own_process(run_job, *arguments, threads=contender.threads)
        rate = job.points / getattr(outcome.timing, options.clock) / 1000
        score = outcome.peak_bytes / len(case.mesh.faces) if job.weighs_memory else rate
        scores[name] = max(score, scores.get(name, 0))

        label = f"{title}, {case.name}, {name}"
        wall, cpu = outcome.timing.wall, outcome.timing.cpu
        print(f"{label}: {wall:.4f} s, {cpu:.4f} s of CPU", file=sys.stderr)
        doubt = outcome.timing.doubt(contender.threads)
        if doubt and not job.weighs_memory and options.clock == "wall":
            report.doubts.append(f"{label}: {doubt}")
        first = first or (name, outcome)
        for difference in differences(outcome, first[1], case.mesh, job.leniency):
            report.disagreements.append(f"{label} against {first[0]}: {difference}")
    return scores


def row_of(job: Job, case: Case, scores: Scores) -> dict[str, str]:
    row = {"mesh": case.name, "triangles": f"{len(case.mesh.faces):,}"}
    row |= {name: table.figure(score) for name, score in scores.items()}
    for ratio in job.ratios:
        rivals = [scores[name] for name in ratio.rivals if name in scores]
        if rivals and ratio.contender in scores:
            row[ratio.title] = table.ratio(scores[ratio.contender] / max(rivals))
    return row


def parse_options(description: str, jobs: dict[str, Job], makers: Makers) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    for option, choices in {"meshes": makers, "jobs": jobs, "contenders": CONTENDERS}.items():
        names = list(choices)
        text = f"any of {', '.join(names)} (default: all)"
        parser.add_argument(
            f"--{option}", nargs="+", choices=names, default=names, metavar="NAME", help=text
        )
    parser.add_argument(
        "--seconds", type=float, default=1.0, help="time spent repeating each measurement"
    )
    parser.add_argument(
        "--rounds", type=int, default=1, help="turns for each contender, of which the best counts"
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


def main(description: str, jobs: dict[str, Job]) -> int:
    makers = meshes.standard_meshes()
    options = parse_options(description, jobs, makers)
    print(table.describe_machine({CONTENDERS[n].distribution: 0 for n in options.contenders}))

    report = Report()
    with tempfile.TemporaryDirectory() as folder:

        def case_of(name: str, mesh: Mesh) -> Case:
            meshes.write_stl(mesh, Path(folder, f"{name}.stl"))
            return Case(name, mesh, Path(folder, f"{name}.stl"))

        standard = [case_of(name, makers[name]()) for name in options.meshes]
        for name in options.jobs:
            job = jobs[name]
            cases = [case_of(n, make()) for n, make in (job.meshes or {}).items()] or standard
            if job.weighs_memory:
                # On a small mesh, memory that does not grow with the triangles hides what does.
                cases = [max(cases, key=lambda case: len(case.mesh.faces))]
            rows = [row_of(job, case, race(name, job, case, options, report)) for case in cases]
            text = table.markdown(list(rows[0]), [list(row.values()) for row in rows])
            print(f"\n### {job.title}\n\n{text}", flush=True)

    print()
    for doubt in report.doubts:
        print(f"- Doubtful time: {doubt}.")
    for disagreement in report.disagreements:
        print(f"- DISAGREEMENT: {disagreement}.")
    if len(options.contenders) > 1 and not report.disagreements:
        print("All contenders' answers agree.")
    return 1 if report.disagreements else 0

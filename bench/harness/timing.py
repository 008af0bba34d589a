"""Measures time and memory, each contender in a process of its own."""

import multiprocessing
import os
import re
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

State = TypeVar("State")
Result = TypeVar("Result")

THREAD_VARIABLES = (
    "HEADRACE_NUM_THREADS",
    "IGL_NUM_THREADS",
    "MKL_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


@dataclass(frozen=True)
class Timing:
    """Median seconds of one run."""

    wall: float
    cpu: float

    def doubt(self, threads: int) -> str | None:
        """Why this is not a fair figure for that many threads, if it is not."""
        busy = self.cpu / self.wall
        if busy < 0.85:
            return f"it ran for only {busy:.0%} of the time, so the machine was busy"
        if busy > 1.1 * threads:
            return f"it kept {busy:.1f} CPUs busy"
        return None


def measure(
    prepare: Callable[[], State], run: Callable[[State], Result], seconds: float, most_runs: int = 0
) -> tuple[Timing, Result]:
    """Times `run(prepare())`, less the preparing, at least once and until `seconds` have passed, or
    `most_runs` if that is set."""
    walls, cpus = [], []
    deadline = time.perf_counter() + seconds
    while True:
        state = prepare()
        wall, cpu = time.perf_counter(), time.process_time()
        result = run(state)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        if time.perf_counter() >= deadline or len(walls) == most_runs:
            return Timing(statistics.median(walls), statistics.median(cpus)), result
        del state, result


def take_turns(calls: list[Callable[[], object]], seconds: float) -> list[float]:
    """Each call's median time, after a warm-up. Turns keep drift out of the ratios."""
    for call in calls * 3:
        call()
    times: list[list[float]] = [[] for _ in calls]
    deadline = time.perf_counter() + seconds
    while not times[0] or time.perf_counter() < deadline:
        for own, call in zip(times, calls, strict=True):
            start = time.perf_counter()
            call()
            own.append(time.perf_counter() - start)
    return [statistics.median(own) for own in times]


def resident_bytes(*, peak: bool = False) -> int:
    """This process's memory now, or the most that it has held."""
    field = "VmHWM" if peak else "VmRSS"
    (kib,) = re.findall(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(kib) * 1024


def in_own_process(function: Callable[..., Result], *arguments: Any, threads: int = 1) -> Result:
    """Calls `function` in a new interpreter that may use only `threads` CPUs.

    The process is pinned as well as asked, because some peers have no setting for their threads.
    """
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, str(threads)))
    cpus = sorted(os.sched_getaffinity(0))[-threads:]
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, os.sched_setaffinity, (0, cpus)) as pool:
        return pool.submit(function, *arguments).result()

"""The loader beside the bare sampler, and beside a PyTorch DataLoader over the fastest peer.

See README.md for the method.
"""

import argparse
import importlib.util
import itertools
import statistics
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

import headrace
from contenders import PEERS, Columns
from harness import table
from harness.meshes import Mesh, standard_meshes
from harness.timing import in_own_process
from headrace.geometry import Tessellation

BATCH_SIZE = 8
ENDLESS = 10**9
ROUNDS = 5
WARM_UP = 3
LEAST_TIMED = 4
JOBS = [("volume", 4096), ("volume", 65_536), ("surface", 4096), ("surface", 65_536)]


def bare_items(shape: Tessellation, kind: str, count: int) -> Iterator[Columns]:
    for seed in itertools.count():
        if kind == "surface":
            yield shape.sample_boundary(count, seed=seed, dtype="float32")
        else:
            yield shape.sample_interior(
                count, compute_sdf_derivatives=True, seed=seed, dtype="float32"
            )


def loader_of(shape: Tessellation, kind: str, count: int, size: int) -> headrace.Loader:
    source = headrace.GeometrySource(shape, count, sample_type=kind).repeat(ENDLESS)
    return headrace.Loader(source, size, shuffle=True)


class PeerDataset:
    """Each worker builds the peer's index on first use."""

    def __init__(self, peer: str, mesh: Mesh, kind: str, count: int) -> None:
        self.peer, self.mesh, self.kind, self.count = peer, mesh, kind, count
        self.draw: Callable[[int], Columns] | None = None

    def __len__(self) -> int:
        return ENDLESS

    def __getitem__(self, index: int) -> Columns:
        if self.draw is None:
            sampler = PEERS[self.peer].open(self.mesh)
            self.draw = sampler.surface if self.kind == "surface" else sampler.interior
        return {name: np.asarray(column)[:, None] for name, column in self.draw(self.count).items()}


def peer_loader(dataset: PeerDataset, workers: int) -> Iterable[Any]:
    from torch.utils.data import DataLoader

    return DataLoader(dataset, BATCH_SIZE, num_workers=workers, multiprocessing_context="fork")


def seconds_each(stream: Iterable[Any], seconds: float) -> float:
    """The mean time between results, once what was made ahead has been used up."""
    results = iter(stream)
    for _ in range(WARM_UP):
        next(results)
    start, count = time.perf_counter(), 0
    while count < LEAST_TIMED or time.perf_counter() - start < seconds:
        next(results)
        count += 1
    return (time.perf_counter() - start) / count


def waiting_share(stream: Iterable[Any], step: float, seconds: float) -> float:
    """The step sleeps, as a process does while its GPU works."""
    batches = iter(stream)
    for _ in range(WARM_UP):
        next(batches)
        time.sleep(step)
    start, waited = time.perf_counter(), 0.0
    while waited == 0 or time.perf_counter() - start < seconds:
        asked = time.perf_counter()
        next(batches)
        waited += time.perf_counter() - asked
        time.sleep(step)
    return waited / (time.perf_counter() - start)


def race(mesh: Mesh, kind: str, count: int, seconds: float) -> list[float]:
    """Points a second: the bare sampler, and the loader with batches of one and of several."""
    shape = Tessellation.from_arrays(*mesh)
    streams = [
        (lambda: bare_items(shape, kind, count), 1),
        (lambda: loader_of(shape, kind, count, 1), 1),
        (lambda: loader_of(shape, kind, count, BATCH_SIZE), BATCH_SIZE),
    ]
    rounds = [
        [count * size / seconds_each(make(), seconds / ROUNDS) for make, size in streams]
        for _ in range(ROUNDS)
    ]
    return [statistics.median(rates) for rates in zip(*rounds, strict=True)]


def peer_rate(dataset: PeerDataset, workers: int, seconds: float) -> float:
    items = (dataset[i] for i in itertools.count())
    stream, size = (peer_loader(dataset, workers), BATCH_SIZE) if workers else (items, 1)
    return dataset.count * size / seconds_each(stream, seconds)


def tiny_costs(seconds: float, with_torch: bool) -> dict[str, float]:
    """Microseconds a batch."""
    rows = np.zeros((1_000_000, 3), np.float32)
    arrays = headrace.ArraySource({"x": rows}).repeat(ENDLESS)
    ball = headrace.geometry.Sphere((0, 0, 0), 1)
    points = headrace.GeometrySource(ball, 8).repeat(ENDLESS)
    streams: dict[str, Iterable[Any]] = {
        "Loader, 1 row of an array": headrace.Loader(arrays, 1, True),
        "Loader, 32 rows of an array": headrace.Loader(arrays, 32, True),
        "Loader, 8 points of a sphere": headrace.Loader(points, 1, True),
    }
    if with_torch:
        from torch import from_numpy
        from torch.utils.data import DataLoader, TensorDataset

        tensors = TensorDataset(from_numpy(rows))
        streams["Loader, 1 row, as tensors"] = headrace.Loader(arrays, 1, True, framework="torch")
        streams["DataLoader without workers, 1 row"] = DataLoader(tensors, 1, True)
        streams["DataLoader with a worker, 1 row"] = DataLoader(
            tensors, 1, True, num_workers=1, multiprocessing_context="fork"
        )
    return {name: 1e6 * seconds_each(stream, seconds) for name, stream in streams.items()}


def waits(mesh: Mesh, peer: PeerDataset | None, threads: int, seconds: float) -> list[float | None]:
    """The step's length, and the share of time that each loader leaves it waiting."""
    loader = loader_of(Tessellation.from_arrays(*mesh), *JOBS[0], BATCH_SIZE)
    step = 1.5 * seconds_each(loader, seconds / 2)
    ours = waiting_share(loader, step, seconds)
    del loader
    return [step, ours, waiting_share(peer_loader(peer, threads), step, seconds) if peer else None]


def fastest_peer(mesh: Mesh, kind: str, count: int, seconds: float) -> PeerDataset | None:
    datasets = [
        PeerDataset(name, mesh, kind, count)
        for name, peer in PEERS.items()
        if peer.installed() and (kind != "surface" or peer.samples_surfaces)
    ]
    return max(datasets, key=lambda d: in_own_process(peer_rate, d, 0, seconds / 4), default=None)


def share(value: float | None) -> str:
    return table.MISSING if value is None else f"{table.figure(100 * value)}%"


def main() -> int:
    meshes = standard_meshes()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mesh", choices=meshes, default=next(iter(meshes)))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seconds", type=float, default=2, help="for each figure")
    parser.add_argument("--no-peer", action="store_true", help="run headrace alone")
    options = parser.parse_args()
    mesh, threads, seconds = meshes[options.mesh](), options.threads, options.seconds
    with_torch = not options.no_peer and importlib.util.find_spec("torch") is not None
    print(table.describe_machine(["headrace", "torch", *(p.distribution for p in PEERS.values())]))

    kinds = dict(reversed(JOBS)) if with_torch else {}
    peers = {kind: fastest_peer(mesh, kind, count, seconds) for kind, count in kinds.items()}
    rows = []
    for kind, count in JOBS:
        bare, *ours = in_own_process(race, mesh, kind, count, seconds, threads=threads)
        row = [f"{kind}, {count:,}", table.figure(bare / 1e6)]
        row += [share(rate / bare) for rate in ours]
        if peer := peers.get(kind):
            dataset = PeerDataset(peer.peer, mesh, kind, count)
            theirs = in_own_process(peer_rate, dataset, threads, seconds, threads=threads)
            row += [f"{table.figure(theirs / 1e6)} ({peer.peer})", table.ratio(ours[-1] / theirs)]
        rows.append(row if peer else [*row, table.MISSING, table.MISSING])
    print(f"\n### Million points a second from {options.mesh}, on {threads} CPUs\n")
    header = ["Points an item", "Bare sampler", "Loader, batch 1", f"Loader, batch {BATCH_SIZE}"]
    print(table.markdown([*header, "DataLoader", "Ratio"], rows))

    costs = in_own_process(tiny_costs, seconds / 2, with_torch, threads=threads)
    rows = [[name, table.figure(costs[name])] for name in costs]
    print("\n### Tiny items\n")
    print(table.markdown(["Batch", "Microseconds"], rows))

    step, ours, theirs = in_own_process(
        waits, mesh, peers.get(JOBS[0][0]), threads, seconds, threads=threads
    )
    print(f"\n### Time spent waiting by a step of {1000 * step:.1f} ms\n")
    rows = [["headrace", share(ours)], ["DataLoader", share(theirs)]]
    print(table.markdown(["Loader", "Waiting"], rows))
    return 0


if __name__ == "__main__":
    sys.exit(main())

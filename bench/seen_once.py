"""Shapes that are each seen once: from a binary STL file to 4,096 points, beside the peers.

See README.md for the method.
"""

import argparse
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

import headrace
from contenders import CONTENDERS, PEERS, WINDING_PEERS, Columns, Contender, Sampler
from harness import meshes, table
from harness.agreement import differing_means, differing_rows
from harness.meshes import Array, Mesh
from harness.race import summarise
from harness.timing import in_own_process, measure

POINTS = 4096
#: Of the mesh's length.
NEAR = 0.025
BATCH_SIZE = 8

#: What each job asks of a sampler, given some points near the surface and the mesh's length.
CALLS: dict[str, Callable[[Sampler, Array, float], Columns]] = {
    "distances": lambda sampler, points, _: {"sdf": sampler.distances(points)},
    "interior": lambda sampler, points, _: sampler.interior(len(points)),
    "near": lambda sampler, points, length: sampler.just_outside(len(points), NEAR * length),
}
TABLES = {
    "distances": ("Signed distances", "distances", False),
    "interior": ("Interior points with sdf and gradient", "interior", False),
    "open": ("Signed distances to an open mesh", "distances", True),
    "near": ("Points in a tunnel, within 2.5% of an open mesh's length of it", "near", True),
}


def near_surface(mesh: Mesh) -> Array:
    """Uniform points of the surface, each moved by 1% of the diagonal or so."""
    random = np.random.default_rng(0)
    areas = np.linalg.norm(mesh.area_vectors(), axis=1).astype(np.float64)
    corners = mesh.vertices[mesh.faces[random.choice(len(areas), POINTS, p=areas / areas.sum())]]
    points = np.einsum("ij,ijk->ik", random.dirichlet(np.ones(3), POINTS), corners)
    spread = 0.01 * np.linalg.norm(np.subtract(*mesh.bounds()))
    return (points + spread * random.normal(size=points.shape)).astype(np.float32)


def first_call(
    contender: Contender, call: str, stl: Path, points: Array, length: float, seconds: float
) -> tuple[float, Columns]:
    """Runs in the contender's own process."""
    warnings.simplefilter("ignore")
    CALLS[call](contender.open(stl.with_name("warm-up.stl")), points[:16], 1)
    timing, columns = measure(
        lambda: stl, lambda path: CALLS[call](contender.open(path), points, length), seconds
    )
    return timing.wall, {name: np.asarray(values).ravel() for name, values in columns.items()}


def disagreements(
    call: str, mesh: Mesh, is_open: bool, ours: Columns, theirs: Columns
) -> list[str]:
    """The peers take an open mesh as it is wound, so there only the magnitudes must agree."""
    low, high = mesh.bounds()
    if call == "interior":
        return differing_means(summarise(ours, mesh), summarise(theirs, mesh))
    if call == "near":
        reach = NEAR * (high - low).max() * (1 + 1e-5)
        is_near = all(((c["sdf"] <= 0) & (c["sdf"] >= -reach)).all() for c in (ours, theirs))
        return [] if is_near else ["some points are not just outside"]
    first, second = (np.abs(c["sdf"]) if is_open else c["sdf"] for c in (ours, theirs))
    return differing_rows("sdf", first, second, 1e-5 * float(np.linalg.norm(high - low)), 0.002)


def race(
    job: str, name: str, mesh: Mesh, folder: Path, options: argparse.Namespace, faults: list[str]
) -> dict[str, str]:
    _, call, is_open = TABLES[job]
    stl = folder / "mesh.stl"
    meshes.write_stl(mesh, stl)
    peers = {} if options.no_peer else WINDING_PEERS if is_open else PEERS
    contenders = {"headrace": CONTENDERS["headrace"], **peers}
    arguments = (call, stl, near_surface(mesh), float(np.ptp(mesh.bounds(), axis=0).max()))
    times: dict[str, float] = {}
    for _ in range(options.rounds):
        answers = {}
        for who, contender in contenders.items():
            wall, answers[who] = in_own_process(first_call, contender, *arguments, options.seconds)
            times[who] = min(wall, times.get(who, wall))
    for who in peers:
        found = disagreements(call, mesh, is_open, answers["headrace"], answers[who])
        faults += [f"{job}, {name}, {who}: {difference}" for difference in found]
    fastest = min((times[who] for who in peers), default=None)
    return {
        "mesh": name,
        "triangles": f"{len(mesh.faces):,}",
        **{who: table.figure(1000 * wall) for who, wall in times.items()},
        "over fastest peer": table.ratio(fastest and fastest / times["headrace"]),
    }


def write_collection(folder: Path, count: int) -> list[Path]:
    """Stretched and turned copies of several meshes. Every third has holes, and says so."""
    makers = [*meshes.standard_meshes().values()][:-1]
    bases = [make() for make in makers] + [
        meshes.lumpy_ball(4),
        meshes.lumpy_ball(6),
        meshes.fluted_ring(120, 40),
        meshes.drilled_block(128),
    ]
    random = np.random.default_rng(0)
    paths = []
    for i in range(count):
        mesh = bases[i // 3 % len(bases)]
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
        stretch = np.linalg.det(turn) * turn * random.uniform(0.7, 1.4, 3)
        mesh = Mesh.of(mesh.vertices @ stretch, mesh.faces)
        paths.append(folder / f"{i}-{'open' if i % 3 == 0 else 'closed'}.stl")
        meshes.write_stl(meshes.with_holes(mesh, random) if i % 3 == 0 else mesh, paths[-1])
    return paths


class PeerFiles:
    """A PyTorch dataset, with one peer for the closed files and one for the open ones."""

    def __init__(self, paths: list[Path], closed: Contender, opened: Contender) -> None:
        self.paths, self.closed, self.opened = paths, closed, opened

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> Columns:
        path = self.paths[index]
        peer = self.opened if path.stem.endswith("open") else self.closed
        columns = peer.open(path).interior(POINTS)
        return {name: np.asarray(values, np.float32) for name, values in columns.items()}


def epoch_seconds(paths: list[Path], peers: PeerFiles | None, workers: int) -> float:
    """Of headrace's Loader, or of a DataLoader over the peers."""
    warnings.simplefilter("ignore")
    if peers is None:
        source = headrace.GeometrySource(paths, POINTS, sample_type="volume", cache_bytes=0)
        loader = headrace.Loader(source, BATCH_SIZE, shuffle=True, num_workers=workers)
    else:
        from torch.utils.data import DataLoader

        _ = peers[0], peers[1]  # Loads and compiles the libraries, which the workers inherit.
        context = "fork" if workers else None
        loader = DataLoader(
            peers, BATCH_SIZE, True, num_workers=workers, multiprocessing_context=context
        )
    start = time.perf_counter()
    counts = (len(batch["sdf"]) if peers else batch["mask"].sum() for batch in loader)
    if sum(counts) != len(paths):
        raise RuntimeError("the epoch lost items")
    return time.perf_counter() - start


def fastest_on(paths: list[Path], peers: dict[str, Contender]) -> str:
    def seconds(name: str) -> float:
        return in_own_process(epoch_seconds, paths, PeerFiles(paths, peers[name], peers[name]), 0)

    return min(peers, key=seconds)


def epochs(folder: Path, options: argparse.Namespace) -> str:
    paths = write_collection(folder, options.files)
    datasets: dict[str, PeerFiles | None] = {"headrace's Loader": None}
    if not options.no_peer:
        closed, opened = fastest_on(paths[1:24:3], PEERS), fastest_on(paths[:24:3], WINDING_PEERS)
        label = f"DataLoader over {closed} and {opened}"
        datasets[label] = PeerFiles(paths, PEERS[closed], WINDING_PEERS[opened])
    rounds = [
        [in_own_process(epoch_seconds, paths, peers, 2, threads=2) for peers in datasets.values()]
        for _ in range(options.rounds)
    ]
    best = np.min(rounds, axis=0)
    rows = [
        [n, table.figure(s), table.ratio(s / best[0])] for n, s in zip(datasets, best, strict=True)
    ]
    return table.markdown(["Loader", "Seconds", "Over headrace's"], rows)


def main() -> int:
    closed, opened = meshes.standard_meshes(), meshes.open_meshes()
    jobs = [*TABLES, "epoch"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    parser.add_argument(
        "--meshes", nargs="+", choices=[*closed, *opened], default=[*closed, *opened]
    )
    parser.add_argument("--seconds", type=float, default=0.5, help="spent repeating each call")
    parser.add_argument("--rounds", type=int, default=1, help="turns, of which the best counts")
    parser.add_argument("--files", type=int, default=200, help="in the epoch")
    parser.add_argument("--no-peer", action="store_true", help="run headrace alone")
    options = parser.parse_args()
    distributions = [peer.distribution for peer in PEERS.values()]
    print(table.describe_machine(["headrace", "pyvista-stl", "torch", *distributions]))

    faults: list[str] = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        meshes.write_stl(meshes.lumpy_ball(1), folder / "warm-up.stl")
        for job in (job for job in options.jobs if job in TABLES):
            title, _, is_open = TABLES[job]
            makers = {
                n: m for n, m in (opened if is_open else closed).items() if n in options.meshes
            }
            rows = [race(job, n, make(), folder, options, faults) for n, make in makers.items()]
            if rows:
                text = table.markdown(list(rows[0]), [list(row.values()) for row in rows])
                print(f"\n### {title}, in ms\n\n{text}", flush=True)
        if "epoch" in options.jobs:
            print(f"\n### An epoch of {options.files} files on 2 CPUs\n\n{epochs(folder, options)}")
    print("", *(f"- DISAGREEMENT: {fault}." for fault in faults), sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())

"""Neighbours, transforms and a surrogate's whole sample, beside their peers. Run with --help."""

import argparse
import importlib.util
import itertools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pyvista as pv
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from contenders import PEERS
from harness import meshes
from harness.table import describe_machine, figure, markdown, ratio
from harness.timing import in_own_process, measure, take_turns
from headrace import GeometrySource, Source, graphs, side_by_side
from headrace.results import ResultSource, prepare
from results import pyvista_rows, write_flow

Columns = dict[str, meshes.Array]
DRAWN, GRID = 8192, (128, 64, 64)


def stacked(item: Columns, prefix: str = "") -> meshes.Array:
    return np.hstack([item[prefix + axis] for axis in "xyz"])


def row(job: str, ours: float, theirs: float | None) -> list[str]:
    return [
        job,
        figure(ours * 1e3),
        figure(theirs and theirs * 1e3),
        ratio(theirs and theirs / ours),
    ]


def neighbor_peers(
    points: meshes.Array, queries: meshes.Array, radius: float, few: int
) -> list[Any]:
    """For each job, the peer's calls, of which the fastest counts. Their answers are checked."""
    import fpsample
    import napf
    import vesin

    def knn(of: meshes.Array, k: int, leaf_size: int) -> Any:
        return napf.KDT(points, metric=2, leaf_size=leaf_size, nthread=1).knn_search(of, k, 1)

    def pairs() -> Any:
        search = vesin.NeighborList(cutoff=radius, full_list=True, n_threads=1)
        return search.compute(wide, np.zeros((3, 3)), False, "ij")

    def farthest(height: int) -> Any:
        return fpsample.bucket_fps_kdline_sampling(points, few, height, start_idx=0)

    wide = points.astype(float)
    np.testing.assert_allclose(
        graphs.nearest(points, queries, 8)[1] ** 2, knn(queries, 8, 10)[0], 1e-4
    )
    assert graphs.radius_graph(points, radius).shape[1] == len(pairs()[0])
    gaps = [
        graphs.nearest(points[own], points, 1)[1].max()
        for own in (farthest(7), graphs.farthest_points(points, few))
    ]
    np.testing.assert_allclose(*gaps, 0.02)
    return [
        [lambda size=size: knn(queries, 8, size) for size in (10, 32)],
        [lambda size=size: knn(points, 9, size) for size in (10, 32)],
        [pairs],
        [pairs],
        [lambda height=height: farthest(height) for height in (6, 7, 8)],
    ]


def neighbors(body: Path, count: int, seconds: float, with_peers: bool) -> str:
    source = GeometrySource(body, count)
    points, queries = (stacked(source.fetch(0, seed)) for seed in range(2))
    radius = float(np.sqrt(16 * source[0]["area"][0, 0] / np.pi))
    few = min(16_384, count // 8)
    jobs = {
        "nearest, k = 8, beside napf": lambda: graphs.nearest(points, queries, 8),
        "knn_graph, k = 8, beside napf": lambda: graphs.knn_graph(points, 8),
        "within, 16 each, beside vesin": lambda: graphs.within(points, points, radius),
        "radius_graph, beside vesin": lambda: graphs.radius_graph(points, radius),
        f"farthest_points, {few:,}, beside fpsample": lambda: graphs.farthest_points(points, few),
    }
    peers = neighbor_peers(points, queries, radius, few) if with_peers else [[]] * len(jobs)
    rows = []
    for (job, call), others in zip(jobs.items(), peers, strict=True):
        ours, *theirs = take_turns([call, *others], seconds)
        rows.append(row(job, ours, min(theirs, default=None)))
    return markdown(["Neighbours", "headrace, ms", "Peer, ms", "Ratio"], rows)


def numpy_augment(item: Columns, random: np.random.Generator) -> Columns:
    turn = Rotation.random(None, random).as_matrix().astype("float32")
    scale, shift = (
        np.float32(random.uniform(0.8, 1.2)),
        random.uniform(-1, 1, (3, 1)).astype("float32"),
    )
    moved = item | {"area": item["area"] * (scale**2 if "normal_x" in item else scale**3)}
    for prefix in ("", "normal_", "sdf__"):
        if prefix + "x" in item:
            rows = np.stack([item[prefix + axis][:, 0] for axis in "xyz"])
            rows = (turn if prefix else scale * turn) @ rows
            if not prefix:
                rows += shift
            moved |= {prefix + axis: own[:, None] for axis, own in zip("xyz", rows, strict=True)}
    if "sdf" in item:
        moved |= {"sdf": item["sdf"] * scale, "U": item["U"] @ turn.T}
    return moved


def transforms(name: str, source: Source, columns: list[str], seconds: float) -> list[list[str]]:
    """A transform's time is that of a cached item with it, less that of the cached item alone."""
    item, random, stats = source[0], np.random.default_rng(0), source.statistics(columns)
    numbers = {n: [np.float32(own[key]) for key in ("mean", "std")] for n, own in stats.items()}
    cached, epochs = source.cache(), itertools.count()

    def time_of(call: Callable[[], object]) -> float:
        return take_turns([call], seconds / 4)[0]

    draw, copy, *ours = (
        time_of(lambda own=own: own.fetch(0, 0, next(epochs)))
        for own in (
            source,
            cached,
            cached.augment(True, (0.8, 1.2), translate=1),
            cached.standardize(stats),
        )
    )
    theirs = {
        "augment": time_of(lambda: numpy_augment(item, random)),
        "standardize": time_of(
            lambda: {n: (item[n] - mean) / std for n, (mean, std) in numbers.items()}
        ),
    }
    return [
        [*row(f"{job}, {name}", own - copy, other), f"{(own - copy) / draw:.0%}"]
        for own, (job, other) in zip(ours, theirs.items(), strict=True)
    ]


def time_transforms(folder: Path, count: int, seconds: float) -> str:
    surface = GeometrySource(folder / "body.stl", count)
    volume = ResultSource(folder / "volume", count)
    rows = transforms("a shape's surface", surface, ["x", "y", "z"], seconds)
    rows += transforms("a store's rows", volume, ["p", "U", "sdf"], seconds)
    return markdown(["Transform", "headrace, ms", "NumPy, ms", "Ratio", "Of the draw"], rows)


def our_domino(folder: Path, boxes: list[meshes.Array]) -> Callable[[], Columns]:
    """Opens the case, and returns the function that makes a sample."""
    sides = {
        "surface": ResultSource(folder / "surface", DRAWN, weighted=True),
        "volume": ResultSource(folder / "volume", DRAWN),
    }
    for i, box in enumerate(boxes):
        bounds = dict(zip("xyz", box.T, strict=True))
        sides[f"grid{i}"] = GeometrySource(
            folder / "body.stl", sample_type="grid", resolution=GRID, bounds=bounds
        )
    source, epochs = side_by_side(sides), itertools.count()
    centres = stacked(ResultSource(folder / "surface", None, [])[0])

    def sample() -> Columns:
        item = source.fetch(0, 0, next(epochs))
        around = graphs.nearest(centres, stacked(item, "surface/"), 7)[0][:, 1:]
        closest = stacked(item, "volume/") - item["volume/sdf"] * stacked(item, "volume/sdf__")
        return item | {"neighbors": centres[around], "closest": closest}

    return sample


def peer_domino(folder: Path, boxes: list[meshes.Array], peer: str) -> Callable[[], Columns]:
    wall = pv.read(folder / "wall.vtp").compute_normals(point_normals=False)
    surface = {"xyz": wall.cell_centers().points, **wall.cell_data}
    areas = wall.compute_cell_sizes(length=False, volume=False)["Area"]
    tree, volume = KDTree(surface["xyz"], balanced_tree=False), pyvista_rows(folder / "volume.vtu")
    body, random = PEERS[peer].open(folder / "body.stl"), np.random.default_rng(0)
    lines = [
        [np.linspace(*ends, n, dtype="float32") for ends, n in zip(box.T, GRID, strict=True)]
        for box in boxes
    ]
    grids = [np.stack(np.meshgrid(*own, indexing="ij"), -1).reshape(-1, 3) for own in lines]

    def sample() -> Columns:
        cells = random.choice(len(areas), DRAWN, p=areas / areas.sum())
        item = {f"surface/{name}": column[cells] for name, column in surface.items()}
        item["neighbors"] = surface["xyz"][tree.query(item["surface/xyz"], 7)[1][:, 1:]]
        cells = random.choice(len(volume["xyz"]), DRAWN, replace=False)
        item |= {f"volume/{name}": column[cells] for name, column in volume.items()}
        sdf, gradient = body.signed_distance(item["volume/xyz"].astype("float32"))
        item["closest"] = item["volume/xyz"] - sdf.reshape(-1, 1) * gradient
        return item | {f"grid{i}/sdf": body.distances(own) for i, own in enumerate(grids)}

    return sample


def time_domino(
    folder: Path, boxes: list[meshes.Array], peer: str | None, seconds: float
) -> list[float]:
    """A sample of a case that is opened for it, and of one that is open."""

    def open_case() -> Callable[[], Columns]:
        return peer_domino(folder, boxes, peer) if peer else our_domino(folder, boxes)

    if peer == "warp":
        open_case()()  # It compiles its kernels.
    first, _ = measure(lambda: None, lambda _: open_case()(), seconds)
    sample = open_case()
    item = sample()
    later, _ = measure(lambda: None, lambda _: sample(), seconds)
    due = our_domino(folder, boxes)()["grid0/sdf"].ravel()
    np.testing.assert_allclose(abs(item["grid0/sdf"].ravel()), abs(due), atol=1e-3 * abs(due).max())
    return [first.wall, later.wall]


def write_case(folder: Path, body: meshes.Mesh, cells: int) -> None:
    meshes.write_stl(body, folder / "body.stl")
    wall = pv.read(folder / "body.stl")
    wall.cell_data["p"] = np.sin(wall.cell_centers().points[:, 0]).astype("float32")
    wall.save(folder / "wall.vtp", compression=None)
    prepare(folder / "wall.vtp", folder / "surface")
    prepare(
        write_flow(folder / "volume.vtu", cells, body, codec=0),
        folder / "volume",
        distance_to="body.stl",
    )


def main() -> None:
    jobs = ["neighbors", "transforms", "domino"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--points", type=int, default=200_000)
    parser.add_argument("--jobs", nargs="+", default=jobs, choices=jobs)
    parser.add_argument("--no-peer", action="store_true")
    options = parser.parse_args()
    count, seconds = options.points, options.seconds
    searches = ["napf", "vesin", "fpsample"]
    with_peers = not options.no_peer and all(map(importlib.util.find_spec, searches))
    peers = [name for name, peer in PEERS.items() if peer.installed() and not options.no_peer]
    print(
        describe_machine(
            ["numpy", "scipy", "pyvista", *searches, *(PEERS[p].distribution for p in peers)]
        )
    )
    makers = meshes.standard_meshes()
    body = makers.get("nefertiti", makers.get("ball"))()

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_case(folder, body, 5 * count)
        if "neighbors" in options.jobs:
            print(
                "",
                in_own_process(neighbors, folder / "body.stl", count, seconds, with_peers),
                sep="\n",
            )
        if "transforms" in options.jobs:
            print("", in_own_process(time_transforms, folder, count, seconds), sep="\n")
        if "domino" in options.jobs:
            box = np.array(body.bounds(), float)
            boxes = [box.mean(0) + factor * (box - box.mean(0)) for factor in (1.1, 3)]
            ours = in_own_process(time_domino, folder, boxes, None, seconds)
            rows = [["headrace", figure(ours[0]), "", figure(ours[1]), ""]]
            for peer in peers:
                first, later = in_own_process(time_domino, folder, boxes, peer, seconds)
                rows.append(
                    [
                        f"PyVista, SciPy, {peer}",
                        figure(first),
                        ratio(first / ours[0]),
                        figure(later),
                        ratio(later / ours[1]),
                    ]
                )
            header = ["DoMINO's sample", "Case opened, s", "Over ours", "Case open, s", "Over ours"]
            print("", markdown(header, rows), sep="\n")


if __name__ == "__main__":
    main()

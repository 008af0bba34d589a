"""Simulation results: reading them, preparing a store, and drawing from it. Run with --help."""

import argparse
import os
import re
import shutil
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyvista as pv
import vtk
import zarr

from contenders import PEERS
from harness import meshes
from harness.table import describe_machine, figure, markdown, ratio
from harness.timing import in_own_process, measure, take_turns
from headrace.results import Result, ResultSource, prepare

DRAWN = 8192


def write_flow(path: Path, cells: int, body: meshes.Mesh, codec: int = 1, extra: int = 0) -> Path:
    """Warped hexahedra that fill three times the body's box, finer toward it, with p and U."""
    side = round(cells ** (1 / 3))
    line = (
        1.5 * np.sinh(np.linspace(-1.5, 1.5, side + 1, dtype="float32")) / np.sinh(np.float32(1.5))
    )
    x, y, z = np.meshgrid(line, line, line, indexing="ij")
    grid = pv.StructuredGrid(x + np.sin(5 * y + 3 * z) / 50, y + np.sin(4 * x + z) / 50, z)
    centres = grid.cell_centers().points.astype("float32")
    low, high = body.bounds()
    grid.points = grid.points * (high - low) + (low + high) / 2
    grid.cell_data["p"] = np.sin(9 * centres[:, 0] + centres[:, 2])
    for name in ["U", *(f"U{i}" for i in range(extra))]:
        grid.cell_data[name] = np.cos(5 * centres)
    writer = vtk.vtkXMLUnstructuredGridWriter(file_name=str(path), compressor_type=codec)
    writer.SetInputData(grid.cast_to_unstructured_grid())
    writer.EncodeAppendedDataOff()
    writer.SetHeaderTypeToUInt64()
    writer.Write()
    return path


def pyvista_rows(path: Path) -> dict[str, meshes.Array]:
    mesh = pv.read(path)
    sizes = mesh.compute_cell_sizes(length=False, area=False)["Volume"]
    centres = mesh.cell_centers(vertex=False, pass_cell_data=False).points
    return {"xyz": centres, "area": sizes, **mesh.cell_data}


def time_reading(path: Path, seconds: float) -> list[float]:
    ours, theirs = Result.from_file(path).rows(), pyvista_rows(path)
    np.testing.assert_array_equal(ours["U"], theirs["U"])
    np.testing.assert_allclose(ours["area"].sum(), theirs["area"].sum(), 1e-3)
    return take_turns([lambda: Result.from_file(path).rows(), lambda: pyvista_rows(path)], seconds)


def peer_prepare(path: Path, store: Path, peer: str) -> None:
    """Large uncompressed chunks, which zarr-python writes fastest. It keeps no statistics."""
    rows = pyvista_rows(path)
    points = np.asarray(rows["xyz"], "float32")
    rows["sdf"], rows["gradient"] = (
        PEERS[peer].open(path.with_name("body.stl")).signed_distance(points)
    )
    order = np.random.default_rng(0).permutation(len(points))
    group = zarr.open_group(store, mode="w")
    group.create_array("row", data=order, chunks=(1 << 17,), compressors=zarr.codecs.Crc32cCodec())
    for name, column in rows.items():
        data = np.asarray(column, "float32").take(order, axis=0)
        group.create_array(
            name,
            data=data,
            chunks=(1 << 17, *data.shape[1:]),
            compressors=zarr.codecs.Crc32cCodec(),
        )


def time_prepare(path: Path, peer: str | None, seconds: float) -> float:
    store = path.with_suffix(f".{peer or 'store'}")

    def run(_: None) -> None:
        if peer:
            peer_prepare(path, store, peer)
        else:
            prepare(path, store, distance_to="body.stl")

    if peer == "warp":
        run(None)  # It compiles its kernels.
    timing, _ = measure(lambda: shutil.rmtree(store, ignore_errors=True), run, seconds)
    if peer:
        ours = zarr.open_group(path.with_suffix(".store"), mode="r")["000000/sdf"][:]
        theirs = zarr.open_group(store, mode="r")["sdf"][:]
        np.testing.assert_allclose(abs(ours).mean(), abs(theirs).mean(), 1e-3)
    return timing.wall


def counter(file: str, name: str) -> int:
    return int(re.findall(rf"{name}:\s*(\d+)", Path("/proc/self", file).read_text())[0])


def peak_anonymous_bytes(work: Callable[[], object]) -> int:
    """The growth of the memory that is no file's, polled every millisecond."""
    before, seen = counter("status", "RssAnon"), [0]
    thread = threading.Thread(target=work)
    thread.start()
    while thread.is_alive():
        seen.append(counter("status", "RssAnon"))
        time.sleep(0.001)
    return 1024 * (max(seen) - before)


def prepare_memory(path: Path) -> int:
    return peak_anonymous_bytes(
        lambda: prepare(path, path.with_suffix(".memory"), distance_to="body.stl")
    )


def time_draws(store: Path, seconds: float) -> tuple[list[float], float]:
    """Ours, NumPy's from columns, and NumPy's from one array; and bytes read for each returned."""
    source, random = ResultSource(store, DRAWN), np.random.default_rng(0)
    table = ResultSource(store, None)[0]
    matrix = np.hstack(list(table.values()), dtype="float32")

    def chosen() -> meshes.Array:
        return random.choice(len(matrix), DRAWN, replace=False)

    def from_columns() -> object:
        rows = chosen()
        return {name: column.take(rows, axis=0) for name, column in table.items()}

    epochs = iter(range(10**9))
    times = take_turns(
        [
            lambda: source.fetch(0, 0, next(epochs)),
            from_columns,
            lambda: matrix.take(chosen(), axis=0),
        ],
        seconds,
    )
    before = counter("io", "rchar")
    returned = sum(column.nbytes for column in source.fetch(0).values())
    return times, (counter("io", "rchar") - before) / returned


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3)
    parser.add_argument("--cells", type=int, default=1_000_000)
    parser.add_argument(
        "--jobs",
        nargs="+",
        default=["read", "prepare", "memory"],
        choices=["read", "prepare", "memory"],
    )
    options = parser.parse_args()
    cells, seconds = options.cells, options.seconds
    makers = meshes.standard_meshes()
    body = makers.get("nefertiti", makers.get("ball"))()
    peers = [name for name, peer in PEERS.items() if peer.installed() and seconds > 0]
    print(
        describe_machine(
            ["pyvista", "vtk", "zarr", "numpy", *(PEERS[p].distribution for p in peers)]
        )
    )

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        meshes.write_stl(body, folder / "body.stl")
        small = write_flow(folder / "small.vtu", cells, body)
        if "read" in options.jobs:
            files = {"zlib": small, "raw": write_flow(folder / "raw.vtu", cells, body, codec=0)}
            if corpus := os.environ.get("HEADRACE_CORPUS"):
                files["motorbike"] = Path(corpus, "results/motorbike/case_120/internal.vtu")
            times = {
                kind: in_own_process(time_reading, path, seconds) for kind, path in files.items()
            }
            rows = [
                [k, figure(a * 1e3), figure(b * 1e3), ratio(b / a)] for k, (a, b) in times.items()
            ]
            print(
                markdown(["File to rows", "headrace, ms", "PyVista, ms", "Ratio"], rows), end="\n\n"
            )

        if "prepare" in options.jobs:
            large = write_flow(folder / "large.vtu", 10 * cells, body)
            ours = [
                in_own_process(time_prepare, path, None, 2 * seconds) for path in (small, large)
            ]
            rows = [
                ["headrace", figure(ours[0]), ""],
                ["headrace, 10x the cells", figure(ours[1]), ratio(ours[1] / ours[0])],
            ]
            for peer in peers:
                theirs = in_own_process(time_prepare, small, peer, seconds)
                rows.append([f"PyVista, {peer}, zarr", figure(theirs), ratio(theirs / ours[0])])
            print(markdown(["prepare", "Seconds", "Over ours"], rows), end="\n\n")
            rows = []
            for size, path in ((cells, small), (10 * cells, large)):
                spent, read = in_own_process(time_draws, path.with_suffix(".store"), seconds)
                rows.append([f"{size:,}", *(figure(each * 1e6) for each in spent), f"{read:.2f}x"])
            print(
                markdown(
                    [
                        "Draw from cells",
                        "headrace, µs",
                        "NumPy columns",
                        "NumPy matrix",
                        "Bytes read",
                    ],
                    rows,
                ),
                end="\n\n",
            )

        if "memory" in options.jobs:
            rows = []
            for size, extra in ((20 * cells, 0), (2 * cells, 0), (2 * cells, 30)):
                path = write_flow(folder / f"{size}-{extra}.vtu", size, body, extra=extra)
                rows.append(
                    [
                        f"{size:,}",
                        str(2 + extra),
                        figure(in_own_process(prepare_memory, path) / size),
                    ]
                )
            print(markdown(["prepare on cells", "Fields", "Peak bytes a cell"], rows))


if __name__ == "__main__":
    main()

"""Graph batches beside PyTorch Geometric and NumPy, and packing beside its lower bound.

See README.md for the method.
"""

import argparse
import importlib.util
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from harness import table
from harness.timing import in_own_process, measure
from headrace import Loader, Source, graphs

BATCH_SIZE = 256
ATOMS, BONDS = [119, 5, 12, 12, 10, 6, 6, 2, 2], [5, 6, 2]
LIMITS = [
    (247, 511, 15),
    (256, 550, 10),
    (256, 552, 11),
    (260, 2048, 64),
    (512, 1024, 32),
    (1024, 2200, 40),
    (4096, 8822, 256),
]


def seconds_of(run: Callable[[], Any], seconds: float) -> float:
    timing, _ = measure(lambda: None, lambda _: run(), seconds)
    if doubt := timing.doubt(1):
        print(f"A timing is in doubt: {doubt}", file=sys.stderr)
    return timing.wall


def rate(epoch: Iterable[Any], count: int, seconds: float) -> float:
    """Graphs a second."""
    next(iter(epoch))
    return count / seconds_of(lambda: sum(1 for _ in epoch), seconds)


def molecules(folder: Path | None) -> Source:
    if folder is not None:
        return graphs.GraphDataset.from_ogb(folder)
    sizes = {(nodes, 2 * nodes + 4): 1 for nodes in range(10, 42)}
    arrays = graphs.to_arrays(graphs.SyntheticGraphs(4096, sizes=sizes))
    return graphs.GraphDataset.from_arrays(**{n: a.astype(np.int64) for n, a in arrays.items()})


def pyg_rate(dataset: Source, seconds: float) -> float:
    """The faster of its two ways to hold graphs in memory."""
    import torch

    # PyG 2.8 calls it on import, for two classes of its pooling layers. PyTorch 2.16 has none.
    vars(torch.jit).setdefault("script", lambda scripted: scripted)
    from torch_geometric.data import Batch, Data, InMemoryDataset
    from torch_geometric.loader import DataLoader

    listed = [Data(**{n: torch.from_numpy(a) for n, a in graph.items()}) for graph in dataset]
    ours = next(iter(Loader(dataset, BATCH_SIZE, shuffle=True)))
    for name, tensor in Batch.from_data_list([listed[i] for i in ours["index"]]):
        np.testing.assert_array_equal(ours[name], tensor.numpy(), strict=True)
    collated = InMemoryDataset()
    collated.data, collated.slices = collated.collate(listed)
    list(collated)  # Fills its cache of graphs.
    loaders = [DataLoader(held, BATCH_SIZE, shuffle=True) for held in (listed, collated)]
    return max(rate(loader, len(listed), seconds) for loader in loaders)


def numpy_graph(random: np.random.Generator, off_chain: Any) -> tuple[Any, ...]:
    chain = np.stack([np.arange(23), np.arange(1, 24)], axis=1)
    pairs = np.vstack([chain, off_chain[random.choice(len(off_chain), 2, replace=False)]])
    return (
        random.integers(0, ATOMS, (24, 9), np.int32),
        np.hstack([pairs, pairs[:, ::-1]]).reshape(50, 2).T,
        random.integers(0, BONDS, (25, 3), np.int32).repeat(2, axis=0),
        random.integers(0, 2),
    )


def loading(folder: Path | None, seconds: float, with_peer: bool) -> str:
    def ours(source: Source, size: int, count: int) -> float:
        return rate(Loader(source, size, shuffle=True, prefetch=0), count, seconds)

    def plain() -> None:
        for index in range(1024):
            numpy_graph(np.random.default_rng([23, index]), off_chain)

    dataset = molecules(folder)
    count = len(dataset)
    off_chain = np.stack(np.triu_indices(24, 2), axis=1)
    packed = graphs.PackedGraphs(dataset, 248, 512, 16)
    synthetic = graphs.SyntheticGraphs(65_536)
    rows = [
        [
            "Shuffled batches of 256, beside PyG",
            ours(dataset, BATCH_SIZE, count),
            pyg_rate(dataset, seconds) if with_peer else None,
        ],
        [
            "Synthetic graphs, beside NumPy",
            ours(synthetic, BATCH_SIZE, len(synthetic)),
            1024 / seconds_of(plain, seconds),
        ],
        ["Packs of 248, 512, 16, in batches of 32", ours(packed, 32, count), None],
    ]
    return table.markdown(
        ["Graphs a second", "headrace", "Peer", "Ratio"],
        [
            [
                name,
                table.figure(own),
                table.figure(peer),
                table.ratio(peer and own / peer),
            ]
            for name, own, peer in rows
        ],
    )


def packing(folder: Path | None, seconds: float) -> str:
    counts = graphs.counts(molecules(folder))

    def row(limits: tuple[int, int, int], times: int) -> list[str]:
        nodes, edges = (np.tile(sizes, times) for sizes in counts)
        timing, numbers = measure(int, lambda _: graphs.pack(nodes, edges, *limits), seconds / 4)
        packs, bound = numbers.max() + 1, 0
        for sizes, limit in zip((nodes, edges, np.ones_like(nodes)), limits, strict=True):
            assert np.bincount(numbers, sizes).max() <= limit
            bound = max(bound, -(-sizes.sum() // limit))
        name = ", ".join(map(str, limits))
        return [
            name,
            *(f"{n:,}" for n in (len(nodes), packs, bound)),
            f"{packs / bound - 1:.2%}",
            table.figure(timing.wall),
        ]

    return table.markdown(
        ["Nodes, edges, graphs", "Graphs", "Packs", "Lower bound", "Over", "Seconds"],
        [*(row(limits, 1) for limits in LIMITS), row(LIMITS[0], 100)],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1, help="to spend on each timing")
    parser.add_argument("--no-peer", action="store_true", help="leave PyTorch Geometric out")
    options = parser.parse_args()
    corpus = os.environ.get("HEADRACE_CORPUS")
    folder = Path(corpus, "molhiv") if corpus else None
    with_peer = not options.no_peer and importlib.util.find_spec("torch_geometric") is not None
    print(table.describe_machine(["numpy", "torch", "torch_geometric"]))
    print("On molhiv." if folder else "On synthetic graphs, since HEADRACE_CORPUS is not set.")
    print(f"\n{in_own_process(loading, folder, options.seconds, with_peer)}")
    print(f"\n{in_own_process(packing, folder, options.seconds)}")


if __name__ == "__main__":
    main()

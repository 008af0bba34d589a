"""Writes tensors in the formats of `save_filetypes`."""

import contextlib
import fcntl
import math
import os
import re
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
import torch

from headrace import _torch_fields, io
from headrace._arguments import Columns
from headrace.chunking._trees import leaves
from headrace.train._log import LOG_NAME


@contextlib.contextmanager
def atomic_file(path: Path) -> Iterator[IO[bytes]]:
    """Opens a temporary file, which replaces `path` once it is complete and synced to disk."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextlib.contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Locks the folder's log, so that two runs cannot overwrite each other's checkpoints."""
    with (folder / LOG_NAME).open("a") as file, contextlib.ExitStack() as undo:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            message = f"another run is training in {folder}; choose another network_dir"
            raise ValueError(message) from None
        except OSError:  # The file system has no locks.
            pass
        else:
            undo.callback(fcntl.flock, file, fcntl.LOCK_UN)  # A forked child may outlive the run.
        yield


def write_results(tree: Any, folder: Path, name: str, suffixes: Collection[str]) -> None:
    """Writes a file for each set of points, and a .npz if requested or any array is left."""
    if not suffixes:
        return
    folder.mkdir(exist_ok=True)
    arrays = _named_arrays(tree)
    unwritten = arrays.keys() - {"index", "mask"}
    for prefix, table in _tables(arrays):
        stem = re.sub(r"[/\0]", "_", f"{name}_{prefix[:-1]}") if prefix else name
        for suffix in set(suffixes) - {".npz"}:
            io.save(table, folder / f"{stem}{suffix}")
            unwritten -= {prefix + column for column in table}
    if unwritten or ".npz" in suffixes:
        with atomic_file(folder / f"{name}.npz") as file, zipfile.ZipFile(file, "w") as archive:
            for key, array in arrays.items():
                with archive.open(f"{key}.npy", "w", force_zip64=True) as member:
                    np.save(member, array)


def _named_arrays(tree: Any) -> Columns:
    arrays = {}
    for path, leaf in leaves(tree).items():
        if isinstance(leaf, torch.Tensor):
            leaf = _torch_fields.to_numpy(leaf.detach().to_dense())
        if isinstance(leaf, np.ndarray | np.generic | int | float):
            arrays["/".join(map(str, path)) or "array"] = np.asarray(leaf)
    return arrays


def _tables(arrays: Mapping[str, Any]) -> Iterator[tuple[str, Columns]]:
    """For each prefix such as "wall/" that has an x, its columns with a row for each point."""
    groups: dict[str, Columns] = defaultdict(dict)
    for name, array in arrays.items():
        cut = name.rfind("/") + 1
        groups[name[:cut]][name[cut:]] = array
    for prefix, group in groups.items():
        x = group.get("x")
        if x is None or x.size == 0 or not (x.ndim == 1 or x.shape[-1:] == (1,)):
            continue
        if any(group[axis].shape != x.shape for axis in "yz" if axis in group):
            continue  # The shapes differ, so x and y are a model's inputs and targets.
        points = x.shape[: max(1, x.ndim - 1)]
        yield (
            prefix,
            {
                name: array.reshape(math.prod(points), -1)
                for name, array in group.items()
                if array.shape[: len(points)] == points
                and array.size
                and array.dtype.kind in "biuf"
            },
        )

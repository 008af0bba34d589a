"""Graphs from files and arrays, and back."""

import functools
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from headrace import _arguments, _core
from headrace._arguments import Columns, PathLike
from headrace._source import Source, _rebuild, columns, native


class GraphDataset(Source):
    """A source of graphs that are held in memory. Make one with `from_ogb` or `from_arrays`.

    Attributes:
        splits: The indices in the split files, as in `splits["scaffold"]["train"]`.

    Examples:
        >>> from headrace import Loader
        >>> from headrace.graphs import GraphDataset
        >>> graphs = GraphDataset.from_arrays([2, 3], [1, 2], [[0, 0, 1], [1, 1, 2]])
        >>> next(iter(Loader(graphs, batch_size=2)))["edge_index"].tolist()
        [[0, 2, 3], [1, 3, 4]]
    """

    splits: dict[str, Columns]

    def __init__(self) -> None:
        raise TypeError("use GraphDataset.from_ogb or GraphDataset.from_arrays")

    @classmethod
    def from_ogb(cls, folder: PathLike, *, add_reverse_edges: bool = True) -> "GraphDataset":
        """Reads a dataset in the raw layout of the Open Graph Benchmark, gzipped or not.

        A file of integers gives int64, and any other float32. A missing label is NaN.

        Args:
            folder: The folder that holds raw/, and perhaps split/.
            add_reverse_edges: Follows each edge with its reverse, as OGB does for molecules. Pass
                False for directed graphs, and for files that list both directions.

        Raises:
            OSError: A file cannot be read.
            ValueError: Counts disagree, or an index is out of range.
        """
        path, reverse = _arguments.path(folder), bool(add_reverse_edges)
        dataset = object.__new__(cls)
        dataset._source, splits = _core.read_ogb(path, reverse)
        make = functools.partial(cls.from_ogb, add_reverse_edges=reverse)
        dataset._recipe = make, (Path(path).absolute(),)
        dataset.splits = {}
        for name, indices in splits.items():
            scheme, part = name.split("/")
            dataset.splits.setdefault(scheme, {})[part] = indices
        return dataset

    @classmethod
    def from_arrays(
        cls,
        node_counts: ArrayLike,
        edge_counts: ArrayLike,
        edge_index: ArrayLike,
        x: ArrayLike | None = None,
        edge_attr: ArrayLike | None = None,
        y: ArrayLike | None = None,
    ) -> "GraphDataset":
        """Copies graphs that lie end to end in arrays. Types are kept, as by `ArraySource`.

        Args:
            node_counts: The number of nodes in each graph.
            edge_counts: The number of directed edges in each graph. No reverse edge is added.
            edge_index: (2, edges): senders, then receivers, with each graph's nodes numbered from
                0.
            x: Features, with a row for each node.
            edge_attr: Features, with a row for each edge.
            y: Labels, with a row for each graph.
        """
        whole = {"node_counts": node_counts, "edge_counts": edge_counts, "edge_index": edge_index}
        arrays = {name: _arguments.numbers(array, name, "iu") for name, array in whole.items()}
        others = {"x": x, "edge_attr": edge_attr, "y": y}
        given = {name: array for name, array in others.items() if array is not None}
        dataset = object.__new__(cls)
        dataset._source = _core.graphs_from_arrays(
            {name: _arguments.dense(array, "int64") for name, array in arrays.items()}
            | columns(given, "the arrays")
        )
        dataset.splits = {}
        return dataset

    def get_idx_split(self, split_type: str | None = None) -> Columns:
        """Returns the indices of "train", "valid" and "test" by name, for `select`.

        Args:
            split_type: The name of a split, such as "scaffold". A lone split needs none.

        Raises:
            ValueError: The dataset has no such split.
        """
        if split_type is None and len(self.splits) == 1:
            (split_type,) = self.splits
        if not self.splits:
            raise ValueError("the dataset has no split files; make parts with split(0.8, 0.1, 0.1)")
        if split_type not in self.splits:
            raise ValueError(f"split_type is {split_type!r}; name one of {', '.join(self.splits)}")
        return {part: indices.copy() for part, indices in self.splits[split_type].items()}

    def __reduce__(self) -> tuple[Any, ...]:
        if hasattr(self, "_recipe"):
            return super().__reduce__()
        # The arrays are built only when pickling, so that they are not held twice.
        arrays = to_arrays(self) if len(self) > 0 else _NO_GRAPHS
        make = functools.partial(type(self).from_arrays, **arrays)
        return _rebuild, (_arguments.PICKLE_VERSION, make, ())


_NO_GRAPHS: dict[str, Any] = {"node_counts": [], "edge_counts": [], "edge_index": [[], []]}


def to_arrays(graphs: Source) -> Columns:
    """Returns any source's graphs end to end, as a dict of arrays.

    The keys are the arguments of `GraphDataset.from_arrays`, and any further columns, such as
    `pos`.
    """
    return _core.graphs_to_arrays(native(graphs, "graphs"))


def save(graphs: Source, path: PathLike) -> None:
    """Writes any source's graphs.

    Args:
        path: A .npz file, which gets the arrays of `to_arrays`, or else a folder, which gets OGB's
            raw layout without splits.
    """
    _core.save_graphs(native(graphs, "graphs"), _arguments.path(path))

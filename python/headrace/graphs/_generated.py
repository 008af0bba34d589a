"""Synthetic packs behind the interface of Graphcore's benchmark class."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from headrace import _arguments, _frameworks
from headrace._arguments import Array, Columns
from headrace._loader import Loader
from headrace.graphs._synthetic import SyntheticGraphs, SyntheticPacks

Outputs: TypeAlias = tuple[tuple[Array, ...], Array, Array]

_FIELDS = ("nodes", "edges", "edge_idx", "ground_truth")
# An epoch takes packs from the start, and get_random_edge_idx from the end.
_SPARE_PACKS = 2**30


class GeneratedGraphData:
    """Batches of synthetic graphs, with the interface of Graphcore's benchmark class of this name.

    Iterating gives `batches_per_epoch` tuples, the same in every epoch and on every rank. Each is
    `(inputs, ground_truth, sample_weights)`, where `inputs` is
    `(nodes, edges, receivers, senders, node_graph_idx, edge_graph_idx)`. All are int32, unless they
    are one-hot. The arguments are kept as attributes.

    Args:
        micro_batch_size: The number of packs in a batch.
        latent_size: Has no effect.
        dtype: The type of one-hot output.
        edges_per_graph: Counts both directions.
        n_graphs_per_pack: The number of graphs in a pack, which has no padding.
        n_node_feats: The number of node features, as for `SyntheticGraphs`.
        n_edge_feats: The number of edge features.
        dense: Makes `receivers`, `senders` and `node_graph_idx` one-hot.

    Attributes:
        n_graphs_per_epoch: The number of graphs in all batches of an epoch.
        label_dtype: The type of the labels, int32.
    """

    label_dtype = np.int32

    def __init__(
        self,
        micro_batch_size: int,
        latent_size: int = 256,
        dtype: DTypeLike = np.float16,
        nodes_per_graph: int = 24,
        edges_per_graph: int = 50,
        n_graphs_per_pack: int = 1,
        n_node_feats: int = 9,
        n_edge_feats: int = 3,
        batches_per_epoch: int = 2048,
        *,
        dense: bool = False,
        seed: int = 23,
    ) -> None:
        self.micro_batch_size = _positive(micro_batch_size, "micro_batch_size")
        self.latent_size = latent_size
        self.dtype = dtype
        self.nodes_per_graph = nodes_per_graph
        self.edges_per_graph = edges_per_graph
        self.n_graphs_per_pack = _positive(n_graphs_per_pack, "n_graphs_per_pack")
        self.n_node_feats = n_node_feats
        self.n_edge_feats = n_edge_feats
        self.batches_per_epoch = _positive(batches_per_epoch, "batches_per_epoch")
        self.dense = dense
        self.seed = seed
        packs = self.batches_per_epoch * self.micro_batch_size
        self.n_graphs_per_epoch = packs * self.n_graphs_per_pack

        self._one_hot_type = np.dtype(getattr(dtype, "as_numpy_dtype", dtype))
        graphs = SyntheticGraphs(
            (packs + _SPARE_PACKS) * self.n_graphs_per_pack,
            nodes_per_graph,
            edges_per_graph,
            seed,
            n_node_feats=n_node_feats,
            n_edge_feats=n_edge_feats,
        )
        self._packs = SyntheticPacks(graphs, self.n_graphs_per_pack)
        self._draws = 0

    def __len__(self) -> int:
        return self.batches_per_epoch

    def __iter__(self) -> Iterator[Outputs]:
        return map(self._outputs, self._loader())

    def get_random_edge_idx(self) -> Array:
        """Returns another pack's edges at each call, as rows of (receiver, sender)."""
        self._draws += 1
        pack = self._packs[-self._draws]
        return np.stack([pack["receivers"], pack["senders"]], axis=-1)

    def get_ground_truth_and_masks(self) -> tuple[Array, Array]:
        """Returns the labels, and which of them count, with a row for each pack of the epoch."""
        # The native loader gives the whole epoch even in a DataLoader's worker.
        batches = iter(self._loader()._loader.next_epoch().next, None)
        pairs = [(batch["ground_truth"], batch["label_mask"]) for batch in batches]
        labels, masks = (np.concatenate(parts)[..., 0] for parts in zip(*pairs, strict=True))
        return labels, masks

    def batch_to_outputs(self, batch: Mapping[str, ArrayLike]) -> Outputs:
        """Turns a batch of your own into a tuple like those that iterating gives.

        Args:
            batch: The arrays "nodes", "edges", "edge_idx" and "ground_truth". "edge_idx" has
                (receiver, sender) on its last axis. A label of -1 becomes 0 with weight 0.

        Raises:
            ValueError: A field is missing or has the wrong shape, or an edge names no node.
        """
        if set(batch) != set(_FIELDS):
            raise ValueError(f"the batch must have the fields {list(_FIELDS)}, not {list(batch)}")
        graphs = self.n_graphs_per_pack
        nodes, edges = graphs * self.nodes_per_graph, graphs * self.edges_per_graph
        ends = self._field(batch, "edge_idx", (edges, 2), "iu")
        for row in np.argwhere((ends < 0) | (ends >= nodes))[:1]:
            place = ", ".join(map(str, row))
            raise ValueError(f"edge_idx[{place}] is {ends[tuple(row)]}; a pack has {nodes} nodes")
        labels = self._field(batch, "ground_truth", (graphs, 1))
        known = labels != -1
        numbers = np.tile(np.arange(graphs, dtype=np.int32), (self.micro_batch_size, 1))
        return self._outputs(
            {
                "nodes": self._field(batch, "nodes", (nodes, self.n_node_feats)),
                "edges": self._field(batch, "edges", (edges, self.n_edge_feats)),
                "receivers": ends[..., 0],
                "senders": ends[..., 1],
                "node_graph_idx": numbers.repeat(self.nodes_per_graph, axis=1),
                "edge_graph_idx": numbers.repeat(self.edges_per_graph, axis=1),
                "ground_truth": np.where(known, labels, np.zeros_like(labels)),
                "sample_weights": known[..., 0].astype(self.label_dtype),
            }
        )

    def get_tf_dataset(self) -> Any:
        """Returns one epoch as a `tf.data.Dataset` with static shapes. It needs TensorFlow.

        Call `repeat()` on it for more epochs.
        """
        tf = _frameworks.require("tensorflow", "get_tf_dataset")
        signature = tf.nest.map_structure(
            lambda array: tf.TensorSpec(array.shape, tf.as_dtype(array.dtype)), next(iter(self))
        )
        dataset = tf.data.Dataset.from_generator(self.__iter__, output_signature=signature)
        return dataset.apply(tf.data.experimental.assert_cardinality(len(self)))

    def _loader(self) -> Loader:
        epoch = self._packs.take(self.batches_per_epoch * self.micro_batch_size)
        return Loader(epoch, self.micro_batch_size, rank=0, world_size=1)

    def _field(
        self, batch: Mapping[str, ArrayLike], name: str, pack: tuple[int, int], kinds: str = "biuf"
    ) -> Array:
        array = _arguments.numbers(batch[name], name, kinds)
        shape = (self.micro_batch_size, *pack)
        # Packs may come split into graphs, or run together, but no axes may be swapped.
        if array.size != np.prod(shape) or (pack[1] > 1 and array.shape[-1] != pack[1]):
            raise ValueError(f"{name} has the shape {array.shape}; it must be {shape}")
        return array.reshape(shape)

    def _outputs(self, packs: Columns) -> Outputs:
        nodes = packs["nodes"].shape[1]
        inputs = (
            packs["nodes"],
            packs["edges"],
            self._encoded(packs["receivers"], nodes),
            self._encoded(packs["senders"], nodes),
            self._encoded(packs["node_graph_idx"], self.n_graphs_per_pack),
            packs["edge_graph_idx"],
        )
        return inputs, packs["ground_truth"], packs["sample_weights"]

    def _encoded(self, numbers: Array, depth: int) -> Array:
        """One-hot output is made here, since it may be of any of NumPy's types."""
        if not self.dense:
            return numbers
        one_hot = np.zeros((*numbers.shape, depth), self._one_hot_type)
        np.put_along_axis(one_hot, numbers[..., None], 1, axis=-1)
        return one_hot


def _positive(value: int, name: str) -> int:
    number = _arguments.integer(value, name, bits=31)
    if number < 1:
        raise ValueError(f"{name} is {number}; it must be at least 1")
    return number

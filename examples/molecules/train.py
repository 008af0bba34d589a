"""Classifies molecules with a small graph network, on packs of one fixed shape."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from network import GraphNetwork
from torch import Tensor, nn

import headrace
from headrace import train
from headrace.config import Config
from headrace.graphs import GraphDataset, PackedGraphs, SyntheticGraphs, to_arrays
from headrace.lightning import DataModule

Columns = Mapping[str, Tensor]


def synthetic_molecules(count: int) -> GraphDataset:
    """Their own labels are random, so these ask instead: are two atoms of one kind bonded?"""
    arrays = to_arrays(SyntheticGraphs(count))
    nodes, edges = arrays["node_counts"], arrays["edge_counts"]
    graph_of_edge = np.repeat(np.arange(count), edges)
    ends = arrays["edge_index"] + (np.cumsum(nodes) - nodes)[graph_of_edge]
    is_match = (arrays["x"][ends, 1] == 0).all(axis=0)
    matches = np.bincount(graph_of_edge, is_match, count)
    return GraphDataset.from_arrays(**arrays | {"y": (matches[:, None] > 0).astype(np.int32)})


def make_model(graphs: GraphDataset, cfg: Config) -> nn.Module:
    arrays: dict[str, Any] = to_arrays(graphs)
    if not all(name in arrays for name in ("edge_attr", "y")) or arrays["x"].dtype.kind != "i":
        raise SystemExit("this network needs labels, and integer features for nodes and edges")
    atoms, bonds = ((arrays[name].max(axis=0) + 1).tolist() for name in ("x", "edge_attr"))
    torch.manual_seed(cfg.seed)
    sizes = cfg.custom
    return GraphNetwork(atoms, bonds, arrays["y"].shape[1], sizes.width, sizes.depth, sizes.dropout)


def make_data(graphs: GraphDataset, cfg: Config) -> DataModule:
    parts = graphs.split(0.8, 0.1, 0.1, seed=cfg.seed)
    fit, val, test = (PackedGraphs(part, **cfg.custom.pack) for part in parts)
    size = cfg.batch_size
    return DataModule(fit, size, True, val, size, False, test, size, seed=cfg.seed)


def losses(model: nn.Module, batch: Columns) -> Columns:
    known = batch["label_mask"].float()
    total = nn.functional.binary_cross_entropy_with_logits(
        model(batch), batch["ground_truth"].float(), known, reduction="sum"
    )
    return {"cross_entropy": total / known.sum().clamp(min=1)}


def predict(model: nn.Module, batch: Columns) -> Columns:
    columns = {"logit": model(batch), "label": batch["ground_truth"], "known": batch["label_mask"]}
    return {name: column[batch["graph_mask"]] for name, column in columns.items()}


def roc_auc(logits: Tensor, labels: Tensor) -> Tensor:
    """The chance that a positive outranks a negative, with ties as halves. NaN without both."""
    positives, negatives = logits[labels == 1], logits[labels == 0].sort().values
    beaten = sum(torch.searchsorted(negatives, positives, side=side) for side in ("left", "right"))
    return torch.as_tensor(beaten).double().mean() / (2 * len(negatives))


def score(columns: Columns) -> Columns:
    tasks = zip(columns["logit"].T, columns["label"].T, columns["known"].T, strict=True)
    areas = [roc_auc(logits[known], labels[known]) for logits, labels, known in tasks]
    return {"roc_auc": torch.stack(areas).nanmean()}


@headrace.main(config_path="conf", config_name="config")
def main(cfg: Config) -> None:
    """Classifies molecules: synthetic ones, or with custom.ogb=FOLDER those of an OGB dataset."""
    if cfg.custom.ogb is None:
        graphs = synthetic_molecules(cfg.custom.synthetic_graphs)
    else:
        graphs = GraphDataset.from_ogb(cfg.custom.ogb)
    model, data = make_model(graphs, cfg), make_data(graphs, cfg)
    result = train.run(cfg, losses, model, data=data, validator=train.Validator(predict, score))
    if result.rank == 0:
        print(f"test ROC-AUC: {result.metrics['test/roc_auc']:.4f}")
        if result.seconds > 0:
            print(f"waiting for data: {result.seconds_waiting / result.seconds:.2%} of the time")


if __name__ == "__main__":
    main()

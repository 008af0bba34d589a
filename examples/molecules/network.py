"""A graph isomorphism network (Xu et al., 2019) for batches of packs."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn


class Categories(nn.Module):
    """Embeds each integer feature, and sums."""

    def __init__(self, counts: Sequence[int], width: int) -> None:
        super().__init__()
        self.table = nn.EmbeddingBag(sum(counts), width, mode="sum")
        nn.init.normal_(self.table.weight, std=0.05)
        self.register_buffer("first_rows", torch.tensor([0, *counts[:-1]]).cumsum(0))

    def forward(self, features: Tensor) -> Tensor:
        return self.table(features.flatten(0, 1) + self.first_rows)


class GraphNetwork(nn.Module):
    """Gives (packs, graphs, tasks) logits. Padding is a graph of its own, so it needs no mask."""

    def __init__(
        self,
        atom_counts: Sequence[int],
        bond_counts: Sequence[int],
        tasks: int,
        width: int,
        depth: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.atoms, self.bonds = Categories(atom_counts, width), Categories(bond_counts, width)
        self.updates = nn.ModuleList(perceptron(width, width) for _ in range(depth))
        self.readout = nn.Sequential(nn.Dropout(dropout), perceptron(width, tasks))

    def forward(self, batch: Mapping[str, Tensor]) -> Tensor:
        packs, nodes = batch["node_mask"].shape
        _, graphs = batch["graph_mask"].shape
        senders, receivers = joined(batch["senders"], nodes), joined(batch["receivers"], nodes)

        state, bonds = self.atoms(batch["nodes"]), self.bonds(batch["edges"])
        for update in self.updates:
            messages = torch.relu(state.index_select(0, senders) + bonds)
            state = state + update(state.index_add(0, receivers, messages))

        pooled = state.new_zeros(packs * graphs, state.shape[1])
        pooled = pooled.index_add(0, joined(batch["node_graph_idx"], graphs), state)
        return self.readout(pooled).unflatten(0, (packs, graphs))


def perceptron(width: int, outputs: int) -> nn.Module:
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, outputs)
    )


def joined(indices: Tensor, per_pack: int) -> Tensor:
    """Turns numbers within each pack into numbers within the batch."""
    firsts = per_pack * torch.arange(len(indices), device=indices.device)
    return (indices + firsts[:, None]).flatten()

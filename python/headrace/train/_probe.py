"""A few numbers that tell one dataset's items from another's.

A loader's state knows a Python dataset only by its class and length, and the function of a `map`
only by its name.
"""

import math
from typing import Any

import numpy as np
import torch

from headrace.chunking._trees import leaves
from headrace.train._stream import seed_generators


def probe(dataset: Any) -> list[float] | None:
    """Checksums of the first, middle and last item. None if an item fails or is not repeatable."""
    try:
        first, again = (_sums(dataset) for _ in range(2))
    except Exception:  # A faulty item is reported, or skipped, at its turn in training.
        return None
    return first if agree(first, again) else None


def agree(first: list[float], second: list[float]) -> bool:
    """Whether two probes match, allowing for rounding on another processor."""
    pairs = zip(first, second, strict=False)
    return len(first) == len(second) and all(math.isclose(*pair, rel_tol=1e-4) for pair in pairs)


def _sums(dataset: Any) -> list[float]:
    seed_generators(0)
    sums = []
    for index in (0, len(dataset) // 2, len(dataset) - 1):
        for leaf in leaves(dataset[index]).values():
            if isinstance(leaf, torch.Tensor):
                leaf = leaf.detach().to_dense().double().numpy(force=True)
            values = np.asarray(leaf)
            if values.dtype.kind in "biuf":
                finite = values[np.isfinite(values)].astype(float)
                # The signs are summed apart, since cancellation would leave only rounding error.
                sums += [values.size, finite[finite > 0].sum(), finite[finite < 0].sum()]
    return list(map(float, sums))

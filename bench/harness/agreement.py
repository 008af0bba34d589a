"""Checks that contenders give the same answers, so that their times can be compared."""

from dataclasses import dataclass

import numpy as np

from harness.meshes import Array


@dataclass(frozen=True)
class Mean:
    """The mean of a random sample, and its standard error."""

    value: float
    error: float

    @classmethod
    def of(cls, values: Array) -> "Mean":
        values = values.astype(np.float64)
        return cls(values.mean(), values.std() / np.sqrt(values.size))


def differing_means(first: dict[str, Mean], second: dict[str, Mean]) -> list[str]:
    """A sentence for each statistic that shows the samples to be of different distributions."""
    return [
        f"the mean of {name} is {a.value:.6g} against {b.value:.6g}"
        for name, a in first.items()
        for b in [second[name]]
        if not abs(a.value - b.value) <= 5 * np.hypot(a.error, b.error)
    ]


def differing_rows(
    name: str, first: Array, second: Array, tolerance: float, allowed_share: float
) -> list[str]:
    """A sentence if more than the allowed share of rows differ by more than the tolerance."""
    close = np.abs(first - second).reshape(len(first), -1).max(axis=1) <= tolerance
    share = 1 - close.mean()
    return [f"{name} differs at {share:.2%} of the points"] if share > allowed_share else []

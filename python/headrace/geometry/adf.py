"""Approximate distance functions (ADFs) in x and y, as PhysicsNeMo Sym offers them.

The formulas are those of Sukumar and Srivastava, "Exact imposition of boundary conditions with
distance functions in physics-informed deep neural networks" (2022). This module imports PyTorch.
"""

import math
from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from headrace import _arguments, _frameworks

if TYPE_CHECKING:
    import torch
else:
    torch = _frameworks.require("torch", "headrace.geometry.adf")

__all__ = ["ADF"]

#: An x and a y. Each is a number, or a tensor where it differs from row to row.
Pair: TypeAlias = Sequence[Any]


class ADF(torch.nn.Module):
    """A base for modules that meet Dirichlet conditions exactly, whatever a network gives.

    A subclass's `forward` returns `g + omega * network_output`. There `omega` joins the ADFs of the
    boundary's pieces by `r_equivalence`, and `g` blends the pieces' values with the weights of
    `transfinite_interpolation`. An ADF is 0 on its piece, and leaves it with a slope of 1.
    `Geometry.boundary_factor` makes such an `omega` from a shape.

    In each method, `points` is a pair of tensors (x, y), and the result has their shape.

    Attributes:
        mu: For a subclass to use: the power of the ADFs that it gives as `bases`.
        m: For a subclass to pass to `r_equivalence`.
        eps: For a subclass to pass to `transfinite_interpolation`.
    """

    def __init__(self) -> None:
        super().__init__()
        self.mu = 2.0
        self.m = 2.0
        self.eps = 1e-8

    def forward(self, invar: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        """Maps the coordinates and the network's outputs to the solution. A subclass defines it."""
        raise NotImplementedError(f"{type(self).__name__} has no forward; define one in a subclass")

    @staticmethod
    def infinite_line_adf(points: Pair, point_1: Pair, point_2: Pair) -> torch.Tensor:
        """Returns the signed distance to the line through two points.

        It is positive to the right of the way from `point_1` to `point_2`.
        """
        across_x, across_y = point_2[1] - point_1[1], point_1[0] - point_2[0]
        offset = (points[0] - point_1[0]) * across_x + (points[1] - point_1[1]) * across_y
        return offset / _length(point_1, point_2)

    @staticmethod
    def circle_adf(points: Pair, radius: Any, center: Pair) -> torch.Tensor:
        """Returns the ADF of a circle, positive inside it and negative outside."""
        if isinstance(radius, Real) and not float(radius) > 0:
            raise ValueError(f"radius must be positive, not {radius}")
        return (radius**2 - _squared_distance(points, center)) / (2 * radius)

    @staticmethod
    def line_segment_adf(points: Pair, point_1: Pair, point_2: Pair) -> torch.Tensor:
        """Returns the ADF of the segment between two points, positive everywhere off it."""
        middle = [(point_1[axis] + point_2[axis]) / 2 for axis in (0, 1)]
        disc = ADF.circle_adf(points, _length(point_1, point_2) / 2, middle)
        return _trimmed(ADF.infinite_line_adf(points, point_1, point_2), disc)

    @staticmethod
    def trimmed_circle_adf(
        points: Pair, point_1: Pair, point_2: Pair, sign: int, radius: Any, center: Pair
    ) -> torch.Tensor:
        """Returns the ADF of the arc that a line cuts off a circle, positive off the arc.

        Args:
            sign: 1 keeps the arc to the right of the way from `point_1` to `point_2`, and -1 the
                other.
        """
        if not (sign > 0 or sign < 0):
            raise ValueError(f"sign must be 1 or -1, for the right or the left arc, not {sign}")
        side = ADF.infinite_line_adf(points, point_1, point_2)
        return _trimmed(ADF.circle_adf(points, radius, center), side if sign > 0 else -side)

    @staticmethod
    def r_equivalence(omegas: Sequence[torch.Tensor], m: float = 2.0) -> torch.Tensor:
        """Joins ADFs into one that is 0 wherever any of them is.

        Args:
            omegas: The ADFs of the boundary's pieces.
            m: The larger it is, the closer the result is to the least of `omegas`.
        """
        if len(omegas) == 0:
            raise ValueError("omegas is empty; give the ADF of at least one piece")
        if not m > 0:
            raise ValueError(f"m must be positive, not {m}")
        return sum(omega**-m for omega in omegas) ** (-1 / m)

    @staticmethod
    def transfinite_interpolation(
        bases: Sequence[torch.Tensor], indx: int, eps: float = 1e-8
    ) -> torch.Tensor:
        """Returns the weight of one piece, which is 1 on that piece and 0 on the others.

        Args:
            bases: The pieces' ADFs, usually raised to the power `mu`.
            indx: The piece's index in `bases`.
            eps: Is added to the denominator, which is 0 where two pieces meet.
        """
        chosen = _arguments.integer(indx, "indx")
        if not 0 <= chosen < len(bases):
            raise ValueError(f"indx is {chosen}; it must be at least 0 and below {len(bases)}")
        # These products are in proportion to 1 / base, and stay finite where a base is 0.
        one = torch.ones_like(bases[0])
        products = [math.prod([*bases[:i], *bases[i + 1 :]], start=one) for i in range(len(bases))]
        return products[chosen] / (sum(products) + eps)


def _squared_distance(a: Pair, b: Pair) -> Any:
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2


def _length(point_1: Pair, point_2: Pair) -> Any:
    length = _squared_distance(point_1, point_2) ** 0.5
    if isinstance(length, Real) and not float(length) > 0:
        raise ValueError(f"point_1 and point_2 must be two points, not {point_1} and {point_2}")
    return length


def _trimmed(curve: torch.Tensor, keep: torch.Tensor) -> torch.Tensor:
    """The ADF of the part of a curve where `keep` is not negative."""
    overshoot = (torch.sqrt(keep**2 + curve**4) - keep) / 2
    return torch.sqrt(curve**2 + overshoot**2)

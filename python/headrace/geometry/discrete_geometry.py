"""A choice among shapes."""

from collections.abc import Iterable

import numpy as np

from headrace import _arguments, _core
from headrace.geometry.geometry import Geometry
from headrace.geometry.parameterization import Parameterization, Parameters, as_parameterization

__all__ = ["DiscreteGeometry"]


class DiscreteGeometry(Geometry):
    """A family of designs: each row of a sample comes from one of several shapes.

    Args:
        geometries: The K shapes.
        parameterization: Labels that tell the shapes apart, and become columns of a sample. Each is
            a (K, 1) array whose row i belongs to shape i.
        interior_epsilon: Has no effect. PhysicsNeMo Sym's scripts pass it.
    """

    def __init__(
        self,
        geometries: Iterable[Geometry],
        parameterization: Parameters = None,
        interior_epsilon: float = 1e-6,
    ) -> None:
        shapes = list(geometries)
        inherited = Parameterization()
        for shape in shapes:
            if not isinstance(shape, Geometry):
                raise _arguments.wrong_type("each of geometries", "a Geometry", shape)
            inherited = inherited.union(shape._parameterization)
        labels = as_parameterization(parameterization).copy()
        if labels._has_functions():
            raise ValueError("a label must be an array with a row for each shape, not a function")
        choice = _core.discrete([shape._shape for shape in shapes], labels._resolve())
        if len(labels.param_ranges) > 1:
            table = np.column_stack(list(labels.param_ranges.values()))
            labels.param_ranges.data = {tuple(labels.parameters): table}
        super().__init__(choice, inherited.union(labels))

"""Shapes, and points on, inside and around them.

A shape is a primitive, a `Tessellation` of a mesh, or a combination of those. Signed distance is
positive inside, normals point outward, and angles are in radians. Any size or coordinate of a
primitive may be a [formula](../expressions.md) in parameters, whose ranges go in the argument
`parameterization`. See [Shapes](../shapes.md) and [Sampling](../sampling.md).

Examples:
    >>> from headrace.geometry import Box, Cylinder
    >>> plate = Box((-1, -1, 0), (1, 1, 0.2)) - Cylinder((0, 0, 0), 0.4, 1).named("bore")
    >>> wall = plate.sample_boundary(1000, part="bore", seed=0)
    >>> wall["normal_x"].shape
    (1000, 1)
"""

import importlib
from typing import TYPE_CHECKING

from headrace.geometry import parameterization
from headrace.geometry.discrete_geometry import DiscreteGeometry
from headrace.geometry.geometry import Geometry
from headrace.geometry.geometry_dataloader import GeometryDatapipe
from headrace.geometry.parameterization import Bounds, OrderedParameterization, Parameterization
from headrace.geometry.primitives_1d import Line1D, Point1D
from headrace.geometry.primitives_2d import (
    Channel2D,
    Circle,
    Ellipse,
    Line,
    Polygon,
    Rectangle,
    Triangle,
)
from headrace.geometry.primitives_3d import (
    Box,
    Channel,
    Cone,
    Cylinder,
    ElliCylinder,
    IsoTriangularPrism,
    Plane,
    Sphere,
    Tetrahedron,
    Torus,
    TriangularPrism,
    VectorizedBoxes,
)
from headrace.geometry.tessellation import Tessellation

if TYPE_CHECKING:
    from headrace.geometry._parameter import Parameter

__all__ = [
    "Bounds",
    "Box",
    "Channel",
    "Channel2D",
    "Circle",
    "Cone",
    "Cylinder",
    "DiscreteGeometry",
    "ElliCylinder",
    "Ellipse",
    "Geometry",
    "GeometryDatapipe",
    "IsoTriangularPrism",
    "Line",
    "Line1D",
    "OrderedParameterization",
    "Parameter",
    "Parameterization",
    "Plane",
    "Point1D",
    "Polygon",
    "Rectangle",
    "Sphere",
    "Tessellation",
    "Tetrahedron",
    "Torus",
    "Triangle",
    "TriangularPrism",
    "VectorizedBoxes",
]


def __getattr__(name: str) -> object:
    if name == "adf":  # It imports PyTorch.
        return importlib.import_module(f"{__name__}.adf")
    if name != "Parameter":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return parameterization.Parameter

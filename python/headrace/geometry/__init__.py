"""Shapes, and points on, inside and around them. Signed distance is positive inside."""

from headrace.geometry.geometry import Geometry
from headrace.geometry.parameterization import Bounds
from headrace.geometry.tessellation import Tessellation

__all__ = ["Bounds", "Geometry", "Tessellation"]

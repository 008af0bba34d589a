"""Shapes as geometries of DeepXDE. It needs the extra `deepxde`.

See [DeepXDE](../deepxde.md).
"""

from headrace.deepxde._geometry import Geometry

__all__ = ["Geometry"]

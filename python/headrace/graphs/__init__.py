"""Graphs as sources, and exact searches for neighbours.

An item is a graph in PyTorch Geometric's form: `x`, `edge_index`, and any of `edge_attr` and `y`. A
`Loader` joins its graphs into one, and adds `batch` and `ptr`. See [Graphs](../graphs.md).
"""

from headrace.graphs._dataset import GraphDataset, save, to_arrays
from headrace.graphs._generated import GeneratedGraphData
from headrace.graphs._neighbors import farthest_points, knn_graph, nearest, radius_graph, within
from headrace.graphs._packing import PackedGraphs, counts, pack
from headrace.graphs._points import MeshGraphs, PointGraphs
from headrace.graphs._synthetic import SyntheticGraphs

__all__ = [
    "GeneratedGraphData",
    "GraphDataset",
    "MeshGraphs",
    "PackedGraphs",
    "PointGraphs",
    "SyntheticGraphs",
    "counts",
    "farthest_points",
    "knn_graph",
    "nearest",
    "pack",
    "radius_graph",
    "save",
    "to_arrays",
    "within",
]

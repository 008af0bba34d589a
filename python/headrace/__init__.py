"""A data engine for scientific machine learning.

A shape of `headrace.geometry` gives points and distances. A `Source` is a numbered set of items,
made from shapes, simulation results, graphs or arrays. A `Loader` turns a source into batches for
NumPy, PyTorch or JAX.

The modules `deepxde`, `lightning` and `train` need optional packages, and load on first use.

Examples:
    >>> import headrace
    >>> from headrace.geometry import Sphere
    >>> balls = [Sphere((0, 0, 0), radius) for radius in (1, 2, 3, 4)]
    >>> source = headrace.GeometrySource(balls, num_points=512, sample_type="volume")
    >>> for batch in headrace.Loader(source, batch_size=2, shuffle=True):
    ...     print(batch["sdf"].shape)
    (2, 512, 1)
    (2, 512, 1)
"""

import importlib

from headrace import _core, chunking, config, geometry, graphs, io, results
from headrace._errors import MeshWarning, SamplingError, SkippedItemWarning
from headrace._geometry_source import GeometrySource
from headrace._gpu_array import GpuArray
from headrace._loader import Loader
from headrace._runtime import (
    get_index_budget,
    get_num_threads,
    instruction_set,
    set_index_budget,
    set_num_threads,
)
from headrace._source import ArraySource, Source, concatenate, side_by_side
from headrace._transforms import unstandardize
from headrace.config import StoredSource, main
from headrace.geometry.geometry_dataloader import GeometryDatapipe

__version__: str = _core.version()

__all__ = [
    "ArraySource",
    "GeometryDatapipe",
    "GeometrySource",
    "GpuArray",
    "Loader",
    "MeshWarning",
    "SamplingError",
    "SkippedItemWarning",
    "Source",
    "StoredSource",
    "__version__",
    "chunking",
    "concatenate",
    "config",
    "geometry",
    "get_index_budget",
    "get_num_threads",
    "graphs",
    "instruction_set",
    "io",
    "main",
    "results",
    "set_index_budget",
    "set_num_threads",
    "side_by_side",
    "unstandardize",
]


def __getattr__(name: str) -> object:
    if name not in ("deepxde", "lightning", "train"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"headrace.{name}")

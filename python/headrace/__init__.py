"""A data engine for scientific machine learning."""

from headrace import _core, geometry, io
from headrace._errors import MeshWarning, SamplingError
from headrace._runtime import get_num_threads, instruction_set, set_num_threads

__version__: str = _core.version()

__all__ = [
    "MeshWarning",
    "SamplingError",
    "__version__",
    "geometry",
    "get_num_threads",
    "instruction_set",
    "io",
    "set_num_threads",
]

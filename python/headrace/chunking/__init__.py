"""Evaluation of a function on more rows than fit in memory, for NumPy, PyTorch and JAX.

The names are those of OpenFold's utilities. A tree is any nesting of dicts, lists and tuples. See
[Chunking](../chunking.md).
"""

from headrace.chunking._layer import chunk_layer
from headrace.chunking._rows import chunk_slice, minimal_slices
from headrace.chunking._tensors import add, flatten_final_dims, is_fp16_enabled, permute_final_dims
from headrace.chunking._trees import dict_map, tensor_tree_map, tree_map

__all__ = [
    "add",
    "chunk_layer",
    "chunk_slice",
    "dict_map",
    "flatten_final_dims",
    "is_fp16_enabled",
    "minimal_slices",
    "permute_final_dims",
    "tensor_tree_map",
    "tree_map",
]

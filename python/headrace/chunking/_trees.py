"""Trees: any nesting of dicts, lists and tuples."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from headrace import _arguments
from headrace.chunking._libraries import library_of

Path: TypeAlias = tuple[Any, ...]
LeafType: TypeAlias = type | tuple[type, ...]


def tree_map(fn: Callable[[Any], Any], tree: Any, leaf_type: LeafType) -> Any:
    """Returns a tree of the same form, with `fn(leaf)` for each leaf.

    Raises:
        TypeError: A leaf is no instance of `leaf_type`.
    """

    def checked(path: Path, leaf: Any) -> Any:
        if not isinstance(leaf, leaf_type):
            wanted = f"a dict, list, tuple or {getattr(leaf_type, '__name__', leaf_type)}"
            raise _arguments.wrong_type(name_of("tree", path), wanted, leaf)
        return fn(leaf)

    return map_with_paths(checked, tree)


def dict_map(
    fn: Callable[[Any], Any], dic: Mapping[Any, Any], leaf_type: LeafType
) -> dict[Any, Any]:
    """Applies `tree_map` to a dict, and returns a dict."""
    if not isinstance(dic, Mapping):
        raise _arguments.wrong_type("dic", "a dict", dic)
    return dict(tree_map(fn, dic, leaf_type))


def tensor_tree_map(fn: Callable[[Any], Any], tree: Any) -> Any:
    """Applies `tree_map` to a tree whose leaves are arrays of NumPy, PyTorch or JAX."""

    def checked(path: Path, leaf: Any) -> Any:
        library_of(leaf, name_of("tree", path))
        return fn(leaf)

    return map_with_paths(checked, tree)


def map_with_paths(fn: Callable[[Path, Any], Any], tree: Any, path: Path = ()) -> Any:
    """Maps `fn(path, leaf)`. Named tuples keep their type; other containers become plain ones."""
    if isinstance(tree, Mapping):
        return {key: map_with_paths(fn, child, (*path, key)) for key, child in tree.items()}
    if not isinstance(tree, list | tuple):
        return fn(path, tree)
    children = [map_with_paths(fn, child, (*path, i)) for i, child in enumerate(tree)]
    if isinstance(tree, list):
        return children
    return getattr(tree, "_make", tuple)(children)


def leaves(tree: Any) -> dict[Path, Any]:
    """The leaves that are not None, by their paths."""
    found: dict[Path, Any] = {}
    map_with_paths(found.__setitem__, tree)
    return {path: leaf for path, leaf in found.items() if leaf is not None}


def name_of(root: str, path: Path) -> str:
    return root + "".join(f"[{key!r}]" for key in path)

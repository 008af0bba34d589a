"""Turns users' arguments into the exact types that the extension takes.

Only what is peculiar to Python is checked here. The C++ library checks the values.
"""

import operator
import os
from collections.abc import Iterable
from typing import Any, SupportsFloat, SupportsIndex, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from headrace import _core, _gpu_array

Array: TypeAlias = NDArray[Any]
Columns: TypeAlias = dict[str, Array]
PathLike: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]

PICKLE_VERSION = 1

_KEPT_TYPES = tuple(map(np.dtype, ("bool", "int32", "int64", "float32", "float64")))


def wrong_type(name: str, wanted: str, value: object) -> TypeError:
    return TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


def no_gpu(device: object, framework: str, found: int) -> ValueError:
    return ValueError(
        f"device {str(device)!r} needs a CUDA GPU, and {framework} finds {found or 'none'}; pass "
        "device='cpu'"
    )


def integer(value: SupportsIndex, name: str, bits: int = 63) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise wrong_type(name, "an integer", value) from None
    if number.bit_length() > bits:
        raise ValueError(f"{name} is {number}, which is far out of range")
    return number


def optional_integer(value: SupportsIndex | None, name: str, bits: int = 63) -> int | None:
    return None if value is None else integer(value, name, bits)


def unsigned(value: SupportsIndex, name: str) -> int:
    number = integer(value, name, bits=64)
    if number < 0:
        raise ValueError(f"{name} is {number}; it cannot be negative")
    return number


def real(value: SupportsFloat, name: str) -> float:
    if not hasattr(value, "__float__"):
        raise wrong_type(name, "a number", value)
    try:
        return float(value)
    except TypeError:
        raise wrong_type(name, "a number", value) from None


def text(value: object, name: str) -> str:
    if not isinstance(value, str):
        raise wrong_type(name, "a string", value)
    value.encode()  # A lone surrogate raises UnicodeEncodeError, which is a ValueError.
    return value


def texts(values: str | Iterable[str], name: str) -> list[str]:
    """One string or several, as a list. A set is sorted, since its order differs between runs."""
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [text(values, name)]
    found = [text(value, f"each item of {name}") for value in values]
    return sorted(found) if isinstance(values, set | frozenset) else found


def reals(values: Any, name: str) -> list[float]:
    """One number or several, as a list."""
    return [real(value, name) for value in _one_or_more(values, name)]


def integers(values: Any, name: str) -> list[int]:
    return [integer(value, name) for value in _one_or_more(values, name)]


def _one_or_more(values: Any, name: str) -> list[Any]:
    found = list(values) if np.iterable(values) and not isinstance(values, str) else [values]
    if not found:
        raise ValueError(f"{name} is empty; give at least one number")
    return found


def path(value: PathLike) -> str:
    name = os.fsdecode(value)
    if b"\0" in os.fsencode(name):
        raise ValueError(f"the path {name!r} holds a null character")
    return name


def absolute_path(value: PathLike) -> str:
    """For a pickle, which may be opened in another folder. An empty path stays, to be refused."""
    name = path(value)
    return name and os.path.join(os.getcwd(), name)  # noqa: PTH109, PTH118


def numbers(values: ArrayLike, name: str, kinds: str = "iuf") -> Array:
    """`values` as an array whose dtype is of one of NumPy's `kinds`."""
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} is not a regular array: {error}") from None
    if array.dtype.kind not in kinds and array.size > 0:
        wanted = "real numbers" if "f" in kinds else "integers"
        raise TypeError(f"{name} must hold {wanted}, not {array.dtype}")
    return array


def dense(array: Array, dtype: DTypeLike) -> Array:
    """The array as C++ can read it: aligned, in row order and in this machine's byte order."""
    array = np.asarray(array, dtype, order="C")
    return array if array.flags.aligned else array.copy()


def column(values: ArrayLike, name: str, may_be_on_gpu: bool = False) -> Any:
    """The values in the narrowest of the library's types that is of their kind and holds them."""
    if may_be_on_gpu and (shared := _gpu_array.on_gpu(values, repr(name))) is not None:
        return shared
    array = numbers(values, repr(name), "biuf")
    for dtype in _KEPT_TYPES:
        if np.can_cast(array.dtype, dtype) and (array.dtype.kind == "f") == (dtype.kind == "f"):
            return dense(array, dtype)
    raise TypeError(f"{name!r} is {array.dtype}; convert it to int64 or float64")


def points(values: ArrayLike, backend: str = "cpu", name: str = "points") -> Any:
    """float32 and narrower floats become float32, and everything else float64."""
    if backend != "cpu" and (shared := _gpu_array.on_gpu(values, name)) is not None:
        return shared
    array = numbers(values, name)
    single = array.dtype.kind == "f" and array.itemsize <= 4
    return dense(array, np.float32 if single else np.float64)


def check_pickle_version(found: int) -> None:
    if found != PICKLE_VERSION:
        raise ValueError(f"this pickle is of version {found}; upgrade headrace to load it")


def request(
    nr_points: SupportsIndex,
    seed: SupportsIndex | None,
    sequence: str | None,
    quasirandom: bool,
    dtype: DTypeLike,
    backend: str = "cpu",
    sample_type: str = "surface",
) -> _core.Request:
    """A request with the arguments that every sampler has."""
    if sequence is not None:
        text(sequence, "sequence")
        if quasirandom:
            raise ValueError("pass quasirandom=True or sequence=, not both")
    # random() is ten times faster than randint().
    seed = int(np.random.random() * 2**53) if seed is None else unsigned(seed, "seed")
    count = integer(nr_points, "nr_points")
    return _core.Request(
        sample_type,
        count,
        seed,
        sequence,
        bool(quasirandom),
        dtype_name(dtype),
        text(backend, "backend"),
    )


def dtype_name(dtype: DTypeLike) -> str:
    if isinstance(dtype, str) and dtype in ("float32", "float64"):
        return dtype  # NumPy takes microseconds to say so.
    try:
        return str(np.dtype(dtype).name)
    except TypeError:
        error = ValueError if isinstance(dtype, str) else TypeError
        raise error(f"dtype must be 'float32' or 'float64', not {dtype!r}") from None


def mesh_options(repair: bool, nested: str | None, keep_winding: bool = False) -> _core.MeshOptions:
    reading = None if nested is None else text(nested, "nested")
    return _core.MeshOptions(bool(repair), reading, keep_winding)

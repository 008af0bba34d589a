"""Threads, memory and vector instructions."""

from headrace import _arguments, _core


def set_num_threads(count: int) -> None:
    """Sets how many threads one call may use. Results never depend on the count."""
    _core.set_num_threads(_arguments.integer(count, "the number of threads", bits=31))


def get_num_threads() -> int:
    """The count that was set, else HEADRACE_NUM_THREADS, else this rank's share of the CPUs."""
    return _core.get_num_threads()


def set_index_budget(size: int) -> None:
    """Sets how many bytes all meshes together may take for caches that speed up a long run.

    The caches grow with use, and results never depend on them. A cache stays until its mesh is
    freed.
    """
    _core.set_index_budget(_arguments.integer(size, "the index budget", bits=63))


def get_index_budget() -> int:
    """The budget that was set, else HEADRACE_INDEX_BUDGET, else 512 MiB, in bytes."""
    return _core.get_index_budget()


def instruction_set() -> str:
    """The SIMD instruction set in use: "avx512", "avx2" or "baseline"."""
    return _core.instruction_set()

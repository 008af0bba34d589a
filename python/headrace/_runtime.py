"""Threads, memory and vector instructions."""

from headrace import _arguments, _core


def set_num_threads(count: int) -> None:
    """Sets how many threads one call may use. Results never depend on the count.

    Raises:
        ValueError: The count is less than 1, or too large.
    """
    _core.set_num_threads(_arguments.integer(count, "the number of threads", bits=31))


def get_num_threads() -> int:
    """Returns how many threads one call may use.

    That is the count that was set, else the variable `HEADRACE_NUM_THREADS`, else this rank's share
    of the CPUs.
    """
    return _core.get_num_threads()


def set_index_budget(size: int) -> None:
    """Sets how much memory all meshes together may take for caches that speed up a long run.

    The caches grow with use, and results never depend on them. A cache stays until its mesh is
    freed.

    Args:
        size: The budget in bytes.
    """
    _core.set_index_budget(_arguments.integer(size, "the index budget", bits=63))


def get_index_budget() -> int:
    """Returns the bytes that the meshes' caches may take.

    That is the budget that was set, else the variable `HEADRACE_INDEX_BUDGET`, else 512 MiB.
    """
    return _core.get_index_budget()


def instruction_set() -> str:
    """Returns the name of the SIMD instruction set in use: "avx512", "avx2" or "baseline".

    It is the best that the processor has, unless the variable `HEADRACE_SIMD` names a lesser one.
    """
    return _core.instruction_set()

"""Threads and vector instructions."""

from headrace import _arguments, _core


def set_num_threads(count: int) -> None:
    """Sets how many threads one call may use. Results never depend on it."""
    _core.set_num_threads(_arguments.integer(count, "the number of threads", bits=31))


def get_num_threads() -> int:
    """The count that was set, else HEADRACE_NUM_THREADS, else this rank's share of the CPUs."""
    return _core.get_num_threads()


def instruction_set() -> str:
    """The vector instructions in use: "avx512", "avx2" or "baseline"."""
    return _core.instruction_set()

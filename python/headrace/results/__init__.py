"""Simulation results as training rows: from a solver's files, or from a prepared store.

See [Simulation results](../results.md).

Examples:
    >>> import headrace
    >>> from headrace.results import ResultSource, prepare
    >>> prepare("runs/*/volume.vtu", "store", distance_to="wall.vtp")
    >>> source = ResultSource("store", num_points=64, fields=["p", "U"])
    >>> batch = next(iter(headrace.Loader(source, batch_size=2, shuffle=True)))
    >>> batch["sdf"].shape, batch["U"].shape
    ((2, 64, 1), (2, 64, 3))
"""

from headrace.results._result import Result
from headrace.results._store import ResultSource, prepare

__all__ = ["Result", "ResultSource", "prepare"]

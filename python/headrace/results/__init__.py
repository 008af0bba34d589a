"""Simulation results as training rows: from a solver's files, or from a prepared store."""

from headrace.results._result import Result
from headrace.results._store import ResultSource, prepare

__all__ = ["Result", "ResultSource", "prepare"]

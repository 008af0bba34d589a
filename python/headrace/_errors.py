"""The package's own exception and warnings."""

import sys
import warnings


class SamplingError(RuntimeError):
    """The region to be sampled is empty, or too small to be found.

    Criteria that select nothing, bounds that miss the solid and a part that has been cut away are
    the usual causes.
    """

    __module__ = "headrace"


class MeshWarning(UserWarning):
    """A mesh was repaired, or may not be what its author meant."""

    __module__ = "headrace"


class SkippedItemWarning(UserWarning):
    """An item failed, and a loader with `skip_errors` continued without it."""

    __module__ = "headrace"


def warn(message: str, category: type[Warning]) -> None:
    """Warns as if from the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("headrace."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_of_item(message: str, skipped: bool) -> None:
    warn(message, SkippedItemWarning if skipped else MeshWarning)


def with_label(error: Exception, label: str) -> Exception:
    """Prefixes the error's message with an item's name, or failing that adds the name as a note."""
    if isinstance(error, StopIteration):  # Unwrapped, it would end the epoch silently.
        cause, error = error, RuntimeError("StopIteration was raised while making it")
        error.__cause__ = cause
    if isinstance(error, OSError) and error.strerror:
        error.strerror = f"{label}: {error.strerror}"
        error.args = (error.errno, error.strerror)
    elif error.args in ((), (str(error),)):
        error.args = (f"{label}: {error}" if error.args else label,)
    else:
        vars(error).setdefault("__notes__", []).append(f"It came from {label}.")
    return error

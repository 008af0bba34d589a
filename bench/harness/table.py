"""Formats results as Markdown."""

import platform
import re
from collections.abc import Iterable, Sequence
from importlib import metadata
from pathlib import Path

MISSING = "-"


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose first column is aligned left and the others right."""
    lines = [header, *rows]
    first, *others = (max(3, *map(len, column)) for column in zip(*lines, strict=True))
    lines.insert(1, ["-" * first, *("-" * (width - 1) + ":" for width in others)])
    return "\n".join(
        "| " + " | ".join([line[0].ljust(first), *map(str.rjust, line[1:], others)]) + " |"
        for line in lines
    )


def figure(value: float | None) -> str:
    """Two significant digits, which is as much as a timing repeats to."""
    return MISSING if value is None else f"{float(f'{value:.2g}'):,.12g}"


def ratio(value: float | None) -> str:
    return MISSING if value is None else f"{figure(value)}x"


def describe_machine(distributions: Iterable[str]) -> str:
    """The processor, and the version of each distribution that is installed."""
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    facts = [models[0] if models else platform.machine(), f"Python {platform.python_version()}"]
    for name in distributions:
        facts += [f"{name} {found.version}" for found in metadata.distributions(name=name)][:1]
    return ", ".join(facts)

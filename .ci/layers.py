"""Checks that includes run one way, by the layers that src/CMakeLists.txt declares."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = (".cpp", ".hpp", ".cu")


def allowed_layers() -> dict[str, set[str]]:
    """For each layer, itself and all that it may include. A layer names only earlier ones."""
    allowed: dict[str, set[str]] = {}
    declarations = (ROOT / "src/CMakeLists.txt").read_text()
    for line in re.findall(r"^headrace_layer\((.*)\)$", declarations, re.M):
        name, *used = line.split()
        allowed[name] = {name}.union(*(allowed[each] for each in used))
    return allowed


def sources_in(folder: str) -> Iterator[tuple[str, str]]:
    for file in sorted((ROOT / folder).rglob("*")):
        if file.suffix in SOURCES:
            yield str(file.relative_to(ROOT)), file.read_text()


def includes_of(text: str) -> list[str]:
    return re.findall(r'^#include "(\w+/.*)"', text, re.M)


def faults() -> Iterator[str]:
    allowed = allowed_layers()
    for name, text in sources_in("src"):
        layer = name.split("/")[1]
        for included in includes_of(text):
            if included.split("/")[0] not in allowed[layer] | {"headrace"}:
                yield f"{name} includes {included}, which the layer {layer} may not use"
            elif name.startswith("src/backend/cpu/") and included.startswith("backend/cuda/"):
                yield f"{name} includes the other back end's {included}"
        is_above_back_ends = layer == "shape" or "backend" in allowed[layer] - {layer}
        if is_above_back_ends and "cuda" in text.lower():
            yield f"{name} names CUDA, which only the back ends may"
    for folder in ("include", "cli", "python/bindings"):
        for name, text in sources_in(folder):
            for included in includes_of(text):
                if not included.startswith("headrace/"):
                    yield f"{name} includes {included}, which is not public"


if __name__ == "__main__":
    found = list(faults())
    print("\n".join(found) or "The includes run one way.")
    sys.exit(bool(found))

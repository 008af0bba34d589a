"""The cost of `chunk_layer`, beside a plain slicing loop. See README.md for the method."""

import argparse
import contextlib
import importlib
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.table import describe_machine, figure, markdown
from harness.timing import in_own_process, measure, resident_bytes
from headrace.chunking import chunk_layer

SIDE, WIDTH, CHUNK = 512, 256, 1000
CASES = {"flat": [(64_000,), (64_000,)], "broadcast": [(250, 1), (1, 256)]}


def by_headrace(module: Any, layer: Callable[..., Any], a: Any, b: Any, size: int) -> Any:
    return chunk_layer(layer, {"a": a, "b": b}, size, a.ndim - 1)


def by_loop(module: Any, layer: Callable[..., Any], a: Any, b: Any, size: int) -> Any:
    """Broadcasts, flattens and slices, as OpenFold does by default."""
    shape = module.broadcast_shapes(a.shape, b.shape)
    a, b = (module.broadcast_to(each, shape).reshape(-1, shape[-1]) for each in (a, b))
    out = module.empty(len(a), dtype=a.dtype)
    for start in range(0, len(a), size):
        out[start : start + size] = layer(a=a[start : start + size], b=b[start : start + size])
    return out.reshape(shape[:-1])


def dot(a: Any, b: Any) -> Any:
    return (a * b).sum(-1)


def counting(module: Any, *shape: int) -> Any:
    return module.asarray(module.arange(math.prod(shape)) % 7, dtype=module.float32).reshape(shape)


def microseconds_a_chunk(library: str, way: Any, case: str, seconds: float) -> float:
    """With a layer that does next to nothing, on chunks of 100 rows."""
    module = importlib.import_module(library)
    a, b = (counting(module, *dims, 1) for dims in CASES[case])
    timing, result = measure(
        lambda: None, lambda _: way(module, lambda a, b: b[:, 0], a, b, 100), seconds
    )
    if not (result == b[..., 0]).all():
        raise SystemExit("the results differ")
    return timing.wall * 1e6 / 640


def extra_mebibytes(library: str, way: Any) -> float:
    """The rise in the process's peak, with the result."""
    module = importlib.import_module(library)
    a, b = counting(module, SIDE, 1, WIDTH), counting(module, 1, SIDE, WIDTH)
    way(module, dot, a[:2], b[:, :2], 3)  # Pages the code in.
    with contextlib.suppress(OSError):
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident_bytes()
    result = way(module, dot, a, b, CHUNK)
    extra = resident_bytes(peak=True) - before
    if not (result == a[:, 0] @ b[0].T).all():
        raise SystemExit("the results differ")
    return extra / 2**20


def contend(library: str, way: Any, seconds: float) -> list[float]:
    memory = extra_mebibytes(library, way)
    return [*(microseconds_a_chunk(library, way, case, seconds) for case in CASES), memory]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=1, help="for each timing")
    parser.add_argument("--libraries", nargs="+", choices=["numpy", "torch"])
    line = parser.parse_args()
    rows = [
        [f"{library}, {name}", *map(figure, in_own_process(contend, library, way, line.seconds))]
        for library in line.libraries or ["numpy", "torch"]
        for name, way in (("chunk_layer", by_headrace), ("plain loop", by_loop))
    ]
    print(describe_machine(["numpy", "torch"]), end="\n\n")
    print(markdown(["", *(f"µs a chunk, {case}" for case in CASES), "Extra MiB"], rows))


if __name__ == "__main__":
    main()

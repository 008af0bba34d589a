"""The bar that the extension shows during a long call."""

import importlib
import importlib.util
import sys
from typing import Any


class Bar:
    """It shows only in a terminal or a notebook, and where tqdm is installed."""

    def __init__(self) -> None:
        self._wanted = _is_watched() and importlib.util.find_spec("tqdm") is not None
        self._bar: Any = None

    def show(self, stage: str, done: float) -> None:
        if not self._wanted:
            return
        percent = 100 * min(max(done, 0), 1)
        if self._bar is None:
            self._bar = importlib.import_module("tqdm.auto").tqdm(
                desc=f"headrace: {stage}",
                total=100,
                initial=percent,
                leave=False,
                bar_format="{l_bar}{bar}| {elapsed}",
            )
        self._bar.n = percent
        self._bar.set_description(f"headrace: {stage}")

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _is_watched() -> bool:
    ipython = sys.modules.get("IPython")
    if ipython is not None and getattr(ipython.get_ipython(), "kernel", None) is not None:
        return True
    return sys.stderr is not None and sys.stderr.isatty()

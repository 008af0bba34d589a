"""Where a run's messages go."""

import contextlib
import logging
import warnings
from collections.abc import Iterator
from pathlib import Path

LOG_NAME = "train.log"

log = logging.getLogger("headrace.train")


@contextlib.contextmanager
def logging_to(folder: Path, is_main: bool, debug: bool) -> Iterator[None]:
    """Logs to train.log, and to standard error unless the program has set up logging itself."""
    handlers: list[logging.Handler] = [] if log.hasHandlers() else [logging.StreamHandler()]
    if is_main:
        handlers.append(logging.FileHandler(folder / LOG_NAME, encoding="utf-8"))
    levels = {log: (logging.DEBUG if debug else logging.INFO) if is_main else logging.WARNING}
    if not debug:  # Lightning's advice is about a Trainer that the user never sees.
        levels |= {
            logging.getLogger(f"lightning.{n}"): logging.WARNING for n in ("pytorch", "fabric")
        }

    with contextlib.ExitStack() as undo, warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"lightning\.pytorch\.utilities\._pytree")
        for logger, level in levels.items():
            undo.callback(logger.setLevel, logger.level)
            logger.setLevel(level)
        for handler in handlers:
            handler.setFormatter(logging.Formatter("[%(asctime)s] %(message)s", "%H:%M:%S"))
            log.addHandler(handler)
            undo.callback(handler.close)
            undo.callback(log.removeHandler, handler)
        yield

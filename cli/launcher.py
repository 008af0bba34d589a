"""The entry point of a manylinux wheel's `headrace` script.

It is installed beside the package, since importing that would take many times longer.
"""

import os
import signal
import sys


def main() -> None:
    """Becomes the native command."""
    # Python ignores these, and a program inherits that. `headrace ... | head` must end quietly.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(__file__.rpartition("/")[0] + "/headrace/bin/headrace", sys.argv)

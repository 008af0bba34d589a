#!/usr/bin/env python3
"""The `headrace` script of a manylinux wheel. It becomes the native command in the package."""

import importlib.util
import os
import signal
import sys

# Importing the package would take many times longer than finding it.
package = importlib.util.find_spec("headrace")
if package is None or package.origin is None:
    sys.exit(f"headrace: {sys.executable} cannot find the package; check PYTHONPATH")

# Python ignores these, and a program inherits that. `headrace ... | head` must end quietly.
for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
    signal.signal(ignored, signal.SIG_DFL)
os.execv(package.origin.removesuffix("__init__.py") + "bin/headrace", sys.argv)

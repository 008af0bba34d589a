"""PhysicsNeMo Sym's geometry, run from its unpacked source package."""

import importlib
import sys
from pathlib import Path
from types import ModuleType


def primitives_3d(source: Path) -> ModuleType:
    """Imports the module unchanged, past the packages above it, which need PyTorch."""

    def stand_in(name: str) -> ModuleType:
        module = sys.modules[name] = ModuleType(name)
        module.__path__ = [str(source.joinpath(*name.split(".")))]
        return module

    for name in ("physicsnemo", "physicsnemo.sym", "physicsnemo.sym.utils"):
        stand_in(name)
    stand_in("physicsnemo.sym.constants").diff_str = "__"
    printers = stand_in("physicsnemo.sym.utils.sympy")
    printers.np_lambdify = importlib.import_module(f"{printers.__name__}.numpy_printer").np_lambdify
    return importlib.import_module("physicsnemo.sym.geometry.primitives_3d")

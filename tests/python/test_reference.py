"""Every public name has a docstring and an entry in docs/reference, and the examples hold."""

import contextlib
import doctest
import importlib
import inspect
import re
from pathlib import Path

import pytest

import deepxde_package
import headrace
import solids
import vtk_files

PACKAGE = Path(headrace.__file__).parent
# The optional package that each of these imports.
NEEDS = {
    "headrace.geometry.adf": "torch",
    "headrace.lightning": "lightning",
    "headrace.train": "lightning",
}


def public_modules():
    for path in sorted(PACKAGE.rglob("*.py")):
        parts = path.relative_to(PACKAGE.parent).with_suffix("").parts
        name = ".".join(parts).removesuffix(".__init__")
        if "._" not in name:
            yield name


@pytest.fixture(params=list(public_modules()))
def module(request):
    name = request.param
    if name in NEEDS:
        pytest.importorskip(NEEDS[name])
    with deepxde_package.loaded() if name == "headrace.deepxde" else contextlib.nullcontext():
        yield importlib.import_module(name)


def exported(module):
    """The classes and functions in `__all__`, by name."""
    values = {name: getattr(module, name) for name in module.__all__}
    return {name: value for name, value in values.items() if callable(value)}


def members(cls):
    """The public names that a class of ours defines, or inherits from a private one of ours."""
    for owner in cls.__mro__ if inspect.isclass(cls) else ():
        if owner is cls or re.match(r"headrace.*\._", owner.__module__):
            yield from ((owner, name, v) for name, v in vars(owner).items() if name[0] != "_")


def is_described(owner, name, value):
    if f"{name}: " in (owner.__doc__ or "").partition("Attributes:")[2]:
        return True
    if inspect.isroutine(value) or isinstance(value, property):
        return bool(value.__doc__)
    return hasattr(owner.__base__, name)  # SymPy sets attributes on each subclass of Symbol.


def test_every_public_name_has_a_docstring(module):
    assert module.__doc__
    lacking = []
    for name, value in exported(module).items():
        # A dataclass without a docstring is given its signature for one.
        if not value.__doc__ or value.__doc__.startswith(f"{name}("):
            lacking.append(name)
        lacking += [f"{name}.{each[1]}" for each in members(value) if not is_described(*each)]
    assert not lacking


def test_every_public_name_is_in_the_reference(module):
    pages = "".join(page.read_text() for page in (solids.CHECKOUT / "docs/reference").glob("*.md"))
    entries = re.findall(r"^::: (\S+)", pages, re.M)
    assert module.__name__ in entries or module.__name__.startswith("headrace.geometry.")

    # A name that several modules export needs one entry, under any of them.
    homes = [module, headrace, headrace.config, headrace.geometry]
    listed = [
        value
        for home in homes
        for name, value in exported(home).items()
        if f"{home.__name__}.{name}" in entries
    ]
    assert not [name for name, value in exported(module).items() if value not in listed]


@pytest.fixture(scope="module")
def already_run():
    return set()


@pytest.mark.filterwarnings("ignore")
def test_the_examples_hold(module, already_run, tmp_path, monkeypatch):
    solids.write_box(tmp_path / "pump.stl")
    vtk_files.write_runs(tmp_path / "runs", 2)
    monkeypatch.chdir(tmp_path)

    documented = {module.__name__: module}
    for name, value in exported(module).items():
        documented[name] = value
        documented |= {f"{name}.{member}": each for _, member, each in members(value)}
    parser, runner, report = doctest.DocTestParser(), doctest.DocTestRunner(verbose=False), []
    for name, value in documented.items():
        text = value.__doc__ or ""
        if "Examples:" in text and text not in already_run:
            already_run.add(text)
            names = {"__name__": "__main__"}
            runner.run(parser.get_doctest(text, names, name, None, 0), out=report.append)
    assert not report, "".join(report)

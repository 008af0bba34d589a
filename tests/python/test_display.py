"""The progress bar, and a shape's picture in a notebook."""

import io
import sys
import time

import numpy as np
import pytest
from PIL import Image

import headrace
from headrace.geometry import Circle, Line1D, Parameter, Sphere


class Terminal(io.StringIO):
    def isatty(self):
        return True


def slow_source():
    def wait(item):
        time.sleep(0.15)
        return item

    return headrace.ArraySource({"u": np.arange(6.0)}).map(wait)


def test_a_long_call_shows_a_bar_in_a_terminal_and_erases_it(monkeypatch):
    pytest.importorskip("tqdm")
    monkeypatch.setattr(sys, "stderr", Terminal())
    slow_source().statistics("u")
    shown = sys.stderr.getvalue()
    assert "headrace: statistics:  83%" in shown
    assert shown.endswith(" \r")


@pytest.mark.parametrize("case", ["no terminal", "no tqdm", "a loader"])
def test_no_bar_shows_otherwise(monkeypatch, case):
    monkeypatch.setattr(sys, "stderr", io.StringIO() if case == "no terminal" else Terminal())
    if case == "no tqdm":
        monkeypatch.setitem(sys.modules, "tqdm", None)
    if case == "a loader":
        assert len(list(headrace.Loader(slow_source(), 6))) == 1
    else:
        assert slow_source().statistics("u")["u"]["max"] == [5]
    assert sys.stderr.getvalue() == ""


def test_a_shape_displays_as_its_picture(box):
    growing = Sphere((0, 0, 0), Parameter("r"), parameterization={"r": (1, 2)})
    state = np.random.get_state()[2]
    pictures = [shape._repr_png_() for shape in (box, growing, Circle((0, 0), 1), Line1D(0, 1))]
    assert np.random.get_state()[2] == state
    assert len(set(pictures)) == 4
    for picture in pictures:
        assert np.asarray(Image.open(io.BytesIO(picture)).convert("L")).std() > 10
    assert (box - box.scale(1))._repr_png_() is None
    assert Sphere((0, 0, 0), Parameter("r"))._repr_png_() is None

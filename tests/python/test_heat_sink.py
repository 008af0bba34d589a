"""The example's measures, against their closed forms."""

import runpy

import pytest

from solids import CHECKOUT


def test_the_heat_sink_example(tmp_path, capsys):
    runpy.run_path(str(CHECKOUT / "examples/heat_sink.py"))["write_points"](tmp_path)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    height, length, thickness = 0.4, 0.75, 0.04
    expected = {
        "inlet": 1,
        "outlet": 1,
        "walls": 20 - 0.6,
        "sink": 0.6 + 0.2 * 3.2 + 5 * 2 * height * (length + thickness),
        "air": 5 - 0.12 - 5 * height * length * thickness,
        "wake": 0.2 + height,
    }
    assert {words[0]: float(words[-1]) for words in lines} == pytest.approx(expected, rel=5e-3)
    assert {path.stem for path in tmp_path.glob("*.vtp")} == set(expected)

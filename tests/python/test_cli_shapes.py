"""The `headrace` command on shapes in YAML."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import solids

EXAMPLES = solids.CHECKOUT / "examples/shapes"
DISC = "parameters: {r: [1, 2]}\ncircle: {center: [0, 0], radius: r}\nname: rim\n"
WEDGE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\nf 1 4 2\nf 1 3 4\nf 2 4 3\n"  # Inside out.


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_disc(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("disc.yaml").write_text(DISC)


@pytest.fixture
def info(run):
    def info_of(text):
        Path("a.YML").write_text(text)
        return json.loads(run("info a.YML --json").stdout)

    return info_of


def test_info_gives_means_over_the_parameters(run, info):
    assert info(DISC) == {
        "dims": 2,
        "area": pytest.approx(3 * math.pi, rel=0.005),
        "volume": pytest.approx(7 / 3 * math.pi, rel=0.005),
        "parts": ["rim"],
        "bounds": {"x": [-2, 2], "y": [-2, 2]},
        "parameters": {"r": [1, 2]},
    }
    assert "parameters r from 1 to 2" in run("info disc.yaml").stdout


def test_info_gives_parameters_as_the_file_does(info):
    parameters = {"a": 1, "b": {"values": [1, 2]}, "c, d": {"values": [[1, 2], [3, 4]]}}
    text = json.dumps({"parameters": parameters, "point_1d": {"point": "b"}})
    assert info(text)["parameters"] == parameters


def test_info_gives_null_for_what_is_not_there(info):
    plane = info("plane: {point_1: [0, 0, 0], point_2: [0, 2, 3]}")
    assert (plane["area"], plane["volume"]) == (6, None)
    nothing = info("difference: [&a {circle: {center: [0, 0], radius: 1}}, *a]")
    assert (nothing["area"], nothing["volume"]) == (None, None)


def test_the_heat_sink_has_its_volume(info):
    volume = info((EXAMPLES / "heat_sink.yaml").read_text())["volume"]
    assert volume == pytest.approx(2.4 - 0.068 - 5 * 0.04 * 0.45, rel=0.005)


def test_where_and_bounds_in_two_dimensions(run):
    run(
        "sample --bounds -.5 -3 3 3 disc.yaml --interior 2000 -o a.npz --where", "y > 0 and r < 1.5"
    )
    with np.load("a.npz") as loaded:
        x, y, r, sdf = (loaded[name] for name in ("x", "y", "r", "sdf"))
    assert_allclose([x.min(), y.min(), r.max()], [-0.5, 0, 1.5], atol=0.02)
    assert_allclose(sdf, r - np.hypot(x, y), atol=1e-12)
    result = run("sample disc.yaml --interior 5 --bounds 0 1 -o a.npz", status=1)
    assert "XMIN YMIN XMAX YMAX" in result.stderr


def test_bounds_in_one_dimension(run):
    run("sample --exterior 100 --bounds 1 3 -o a.npz", EXAMPLES / "rod.yaml")
    with np.load("a.npz") as loaded:
        assert np.all(np.abs(loaded["x"] - 2) <= 0.2)


def test_meshes_are_found_beside_the_file_and_warned_of_once(run):
    Path("pièces").mkdir()
    Path("pièces/楔.obj").write_text(WEDGE)
    text = "union:\n- mesh: 楔.obj\n- mesh: {file: 楔.obj}\n  translate: [2, 0, 0]\n"
    Path("pièces/é.yaml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    result = run("info pièces/é.yaml --json")
    assert json.loads(result.stdout)["volume"] == pytest.approx(1 / 3, rel=0.005)
    assert result.stderr.count("warning") == result.stderr.count("楔.obj") == 1
    assert "repaired" not in run("info pièces/é.yaml --no-repair").stderr


def test_a_mesh_may_be_an_open_patch_and_is_never_overwritten(run, info):
    Path("wedge.ply").write_text(WEDGE)
    assert info("mesh: {file: wedge.ply, airtight: false}")["volume"] is None
    assert "overwrite the input" in run("sample a.YML --surface 5 -o wedge.ply", status=1).stderr
    assert Path("wedge.ply").read_text() == WEDGE


def test_an_error_names_the_file_and_line_once(run):
    Path("disc.yaml").write_text(DISC.replace("radius", "raduis"))
    assert run("sample disc.yaml --surface 5 -o a.npz", status=1).stderr == (
        "headrace: error: 'disc.yaml', line 2: unknown key 'raduis' in 'circle'; "
        "did you mean 'radius'?\n"
    )


def test_a_varying_shape_is_drawn_with_a_field(run):
    run("sample disc.yaml --interior 500 -o a.png")
    red, _, blue = np.asarray(Image.open("a.png").convert("RGB"), int)[100:620, 620:].T
    assert np.mean(blue > red + 20) > 0.2  # Only the field shows the outside.


def test_points_that_parameters_lift_are_drawn(run):
    Path("a.yaml").write_text("parameters: {y: [0, 1]}\npoint_1d: {point: 1}")
    run("sample a.yaml --surface 50 -o a.png")
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_example_has_a_volume(info, path):
    assert info(path.read_text())["volume"] > 0

"""Patches in several files that make one mesh."""

import json
from pathlib import Path

import numpy as np
import pytest

from headrace import GeometrySource
from headrace.geometry import Tessellation
from meshes import area_of, block, inverted, joined, panels, volume_of

pytestmark = pytest.mark.filterwarnings("ignore::headrace.MeshWarning")


def write(name, **groups):
    vertices, faces = joined(*groups.values())
    lines = [f"v {x} {y} {z}" for x, y, z in vertices]
    rows = iter(faces + 1)
    for group, (_, own) in groups.items():
        lines += [f"g {group}", *("f {} {} {}".format(*next(rows)) for _ in own)]
    Path(name).write_text("\n".join(lines) + "\n")


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_duct(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inlet, outlet, *walls = panels([0, 0, 0], [2, 1, 1])
    write("in.obj", patch=inlet)
    write("out.obj", patch=inverted(outlet))
    write("wall.obj", sides=joined(*walls[:2]), lids=joined(*walls[2:]))
    write("hollow.obj", both=joined(block([0] * 3, [3] * 3), block([1] * 3, [2] * 3)))


def test_patches_make_one_solid_with_named_parts():
    duct = Tessellation.from_files({"inlet": "in.obj", "outlet": Path("out.obj"), "w": "wall.obj"})
    assert duct.info()["closed"]
    assert list(duct.parts) == ["inlet", "outlet", "w.sides", "w.lids"]
    assert (
        volume_of(duct),
        area_of(duct, part="w"),
        area_of(duct, part="outlet"),
    ) == pytest.approx((2, 8, 1))
    outlet = duct.sample_boundary(100, part="outlet", extra=["face"], seed=0)
    assert (outlet["normal_x"] == 1).all()
    assert np.unique(outlet["face"]).tolist() == [2, 3]


def test_a_list_names_the_parts_after_the_files():
    assert list(Tessellation.from_files(["in.obj", "out.obj"]).parts) == ["in", "out"]


@pytest.mark.parametrize(
    ("files", "error", "cause"),
    [
        ([], ValueError, "no files"),
        ("in.obj", TypeError, "a dict or a list of paths"),
        ({"": "in.obj"}, ValueError, "name in files is empty"),
        (["in.obj", "absent.obj"], FileNotFoundError, "absent.obj"),
    ],
)
def test_bad_lists_are_refused(files, error, cause):
    with pytest.raises(error, match=cause):
        Tessellation.from_files(files)


@pytest.mark.parametrize(
    ("mesh", "volume", "part"),
    [
        ("[in.obj, out.obj, wall.obj]", 2, "in"),
        ("{files: {inlet: in.obj, outlet: out.obj, wall: wall.obj}}", 2, "inlet"),
        ("{file: hollow.obj, nested: cavity}", 26, "both"),
    ],
)
def test_shape_files_join_patches_and_choose_cavities(run, mesh, volume, part):
    Path("shape.yaml").write_text(f"mesh: {mesh}")
    info = json.loads(run("info shape.yaml --json").stdout)
    assert (info["volume"], info["parts"][0]) == (pytest.approx(volume), part)


def test_the_command_and_sources_choose_cavities(run):
    assert "cavity" in run("info hollow.obj").stderr
    assert json.loads(run("info hollow.obj --json --nested cavity").stdout)[
        "volume"
    ] == pytest.approx(26)
    for nested, volume in (("cavity", 26), ("solid", 27)):
        source = GeometrySource(["hollow.obj"], 100, sample_type="volume", nested=nested)
        assert source.fetch(0)["area"].sum() == pytest.approx(volume, rel=1e-5)

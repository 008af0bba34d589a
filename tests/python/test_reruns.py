"""A second run takes nothing for finished that is another's, stale or damaged."""

import base64
import json
import os
import random
import shutil
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest

from headrace import GeometrySource, Loader, StoredSource
from solids import FACES, VERTICES, same_bits, write_box

DATA = Path(__file__).parent / "data"
PADDING = "# padding\n" * 20_000


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_padded(scale):
    """Its size, its ends and its date are the same for every scale."""
    path = write_box(Path("a.obj"), scale)
    path.write_text(PADDING + path.read_text().ljust(999) + PADDING)
    os.utime(path, (0, 0))
    return path


def write_gltf_in_a_shape_file(scale):
    corners = (VERTICES * scale)[FACES].astype("<f4").tobytes()
    Path("corners.bin").write_bytes(corners)
    unused = "data:application/octet-stream;base64," + base64.b64encode(b"0000").decode()
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "corners.bin", "byteLength": 432}, {"uri": unused, "byteLength": 4}],
        "bufferViews": [{"buffer": 0, "byteLength": 432}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    Path("mesh.gltf").write_text(json.dumps(document))
    Path("a.yaml").write_text("mesh: mesh.gltf")
    return Path("a.yaml")


def write_config(train, name="c.yaml", folder="d", **data):
    config = {"network_dir": folder, "save_filetypes": "np", "data": {"train": train} | data}
    Path(name).write_text(json.dumps(config))


@pytest.mark.parametrize("write", [write_padded, write_gltf_in_a_shape_file])
def test_any_edit_of_an_input_is_seen(run, write):
    path = write(1)
    line = f"sample {path} {write_box(Path('b.obj'))} --surface 9 -o out"
    write_config({"shapes": str(path), "repeat": 2})
    run(line)
    run("run c.yaml")
    area, state = np.load("out/a.npz")["area"].sum(), Loader(GeometrySource(path)).state_dict()
    Loader(GeometrySource(write(1))).load_state_dict(state)
    assert "skipped 2 of 2" in run(line).stderr

    write(2)
    assert "skipped 1 of 2" in run(line).stderr
    assert np.load("out/a.npz")["area"].sum() == pytest.approx(4 * area)
    assert "changed" in run("run c.yaml", status=1).stderr
    with pytest.raises(ValueError, match="contents"):
        Loader(GeometrySource(path)).load_state_dict(state)
    del state["contents"]
    Loader(GeometrySource(path)).load_state_dict(state)


def test_an_output_is_finished_only_by_its_own_record(run):
    for name in "abcd":
        write_box(Path(f"{name}.obj"))
    line = "sample a.obj b.obj c.obj d.obj --surface 9 -o"
    run(f"{line} first")
    shutil.copytree("first", "out", copy_function=shutil.copyfile)
    assert "skipped 4 of 4" in run(f"{line} out").stderr
    run("sample a.obj --interior 9 -o out/a.npz")
    Path("out/b.npz").write_bytes(Path("out/b.npz").read_bytes()[:-1])
    Path("out/.headrace/c.npz.record").unlink()
    assert "skipped 1 of 4" in run(f"{line} out").stderr
    assert {path.read_bytes() for path in Path("out").glob("*.npz")} == {
        Path("first/a.npz").read_bytes()
    }


def test_of_runs_that_start_together_one_gets_the_folder(command):
    write_box(Path("a.obj"))
    for attempt in range(10):
        for points in (3, 4, 5):
            train = {"shapes": "a.obj", "repeat": 20, "num_points": points}
            write_config(train, f"{points}.yaml", f"d{attempt}")
        runs = {
            points: subprocess.Popen([command, "run", f"{points}.yaml"], stderr=subprocess.DEVNULL)
            for points in (3, 4, 5)
        }
        (winner,) = [points for points, process in runs.items() if process.wait(60) == 0]
        assert [len(item["x"]) for item in StoredSource(f"d{attempt}")] == [winner] * 20


def test_a_broken_link_among_the_matches_is_not_passed_over(run):
    write_box(Path("a.obj"))
    Path("b.obj").symlink_to("unmounted/b.obj")
    write_config({"shapes": "*.obj", "batch_size": 2})
    assert "b.obj" in run("run c.yaml", status=1).stderr


def test_no_damage_to_a_batch_is_given_as_data(run):
    write_config({"shapes": str(write_box(Path("a.obj"))), "repeat": 3, "batch_size": 3})
    run("run c.yaml +data.train.num_points=5")
    path, opened = Path("d/train/000000.npz"), StoredSource("d")
    sound, items = path.read_bytes(), list(opened)
    refused = 0
    for at in random.Random(0).sample(range(len(sound)), 600):
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 4]) + sound[at + 1 :])
        for make in (lambda: StoredSource("d"), lambda: opened):
            try:
                assert all(same_bits(a, b) for a, b in zip(make(), items, strict=True))
            except ValueError as error:
                refused += "000000.npz" in str(error)
    assert refused > 500

    for damaged in (b"", sound[:200] + bytes(9) + sound[209:]):
        path.write_bytes(damaged)
        run("run c.yaml +data.train.num_points=5")
        assert path.read_bytes() == sound
    assert zipfile.ZipFile(path).testzip() is None
    np.savez_compressed(path, **dict(np.load(path)))
    assert all(same_bits(a, b) for a, b in zip(StoredSource("d"), items, strict=True))


def areas_by_part(source):
    return [{round(item["area"].sum()) for item in part} for part in source.split(0.67, 0.33)]


def test_a_split_of_a_written_dataset_keeps_copies_together(run):
    for scale in (1, 2, 3):
        write_box(Path(f"{scale}.obj"), scale)
    write_config({"shapes": ["*.obj", "1.obj"], "repeat": 2, "shuffle": True}, epochs=2)
    run("run c.yaml")
    for source in (StoredSource("d"), StoredSource(DATA / "repeated_v1/written")):
        assert sorted(map(len, areas_by_part(source))) == [1, 2]

    pack = {"max_nodes": 100, "max_edges": 200, "max_graphs": 5}
    write_config({"graphs": {"synthetic": {"num_graphs": 80}}, "pack": pack}, folder="p", epochs=3)
    run("run c.yaml")
    with pytest.raises(ValueError, match="linked"):
        StoredSource("p").split(0.5, 0.5)


def test_a_folder_of_an_earlier_release_is_known_but_gets_no_batch_of_this_one(run):
    shutil.copytree(DATA / "repeated_v1", ".", dirs_exist_ok=True)
    assert " 0 batches written" in run("run config.yaml").stderr
    Path("written/val/000000.npz").unlink()
    said = run("run config.yaml", status=1).stderr
    assert "headrace 0.1.0 began this dataset, and 'written/val/000000.npz' is missing" in said
    assert not Path("written/val/000000.npz").exists()

    run("run config.yaml network_dir=again")
    for split in ("train", "val"):
        new, old = StoredSource("again", split), StoredSource(DATA / "repeated_v1/written", split)
        for ours, theirs in zip(new, old, strict=True):
            np.testing.assert_allclose(*(np.hstack(list(i.values())) for i in (ours, theirs)), 1e-6)
    Path("ball1.yaml").write_text("sphere: {center: [0, 0, 0], radius: 9}")
    assert "ball1.yaml" in run("run config.yaml", status=1).stderr

"""Datasets from a config: as sources, as a data module, and as a folder."""

import json
import os
import pickle
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

import headrace
from headrace import config

FIXTURE = Path(__file__).parent / "data/dataset_v1"
CONFIG = """
defaults: [headrace_default, _self_]
seed: 5
save_filetypes: np,vtk
data:
  epochs: 2
  train:
    shapes: shapes/**/*.yaml
    sample_type: volume
    num_points: 20
    batch_size: 2
    shuffle: true
  val:
    sources:
      wall: {shapes: {sphere: {center: [0, 0, 0], radius: "${seed}"}}, num_points: 7}
      half: {shapes: shapes/deep/1.yaml, criteria: x > 0, requested_vars: [x, y, z]}
"""


@pytest.fixture
def file(tmp_path):
    (tmp_path / "shapes/deep").mkdir(parents=True)
    for radius in range(1, 6):
        shape = f"sphere: {{center: [0, 0, 0], radius: {radius}}}"
        (tmp_path / f"shapes/deep/{radius}.yaml").write_text(shape)
    (tmp_path / "config.yaml").write_text(CONFIG)
    return tmp_path / "config.yaml"


def contents(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def assert_same(a, b):
    assert a.keys() == b.keys()
    for name in a:
        np.testing.assert_array_equal(a[name], b[name])


def radii(item, prefix=""):
    return np.sqrt(sum(item[prefix + axis] ** 2 for axis in "xyz"))


def test_a_run_writes_the_loaders_batches_and_a_source_reads_them(run, file):
    out = file.parent / "out"
    run(f"run {file} network_dir={out}")
    paths = sorted(file.parent.glob("shapes/*/*.yaml"))
    source = headrace.GeometrySource(paths, 20, sample_type="volume")
    loader = headrace.Loader(source, batch_size=2, shuffle=True, seed=5)
    items = []
    for number, batch in enumerate([*loader, *loader]):
        assert_same(dict(np.load(out / f"train/{number:06}.npz")), batch)
        rows = np.flatnonzero(batch.pop("mask"))
        items += [{k: v[row] for k, v in batch.items() if k != "index"} for row in rows]
    stored = pickle.loads(pickle.dumps(headrace.StoredSource(out)))
    assert len(stored) == len(items) == 10
    for index, item in enumerate(items):
        assert_same(stored[index], item)

    val = config.make_source({"folder": out / "val"})[0]
    np.testing.assert_allclose(radii(val, "wall/"), np.full((7, 1), 5), rtol=1e-6)
    assert val["half/x"].min() > 0
    assert b'NumberOfPoints="20"' in (out / "train/000002.vtp").read_bytes()  # Without filler.
    assert (out / "val/000000.wall.vtp").exists()
    assert json.loads((out / "manifest.json").read_text())["splits"]["train"]["batches"] == 6
    assert config.compose(out, "resolved").seed == 5


def test_ranks_and_kills_leave_no_trace(run, command, file):
    def line(name):
        return f"run {file} network_dir={file.parent / name} data.epochs=30"

    run(line("whole"))
    whole = contents(file.parent / "whole")
    for rank in (2, 0, 1):
        run(line("ranks"), env=os.environ | {"RANK": str(rank), "WORLD_SIZE": "3"})
        assert (contents(file.parent / "ranks") == whole) == (rank == 1)

    killed = file.parent / "killed"
    with subprocess.Popen([command, *line("killed").split()]) as process:
        while process.poll() is None and not (killed / "train/000003.npz").exists():
            time.sleep(0.001)
        process.send_signal(signal.SIGKILL)
    (killed / "train/000001.npz").unlink()
    (killed / "train/.headrace-1-1.tmp").touch()
    with pytest.raises(ValueError, match="unfinished"):
        headrace.StoredSource(killed)
    run(line("killed"), "data.prefetch=0")
    assert contents(killed) == whole

    assert "different config" in run(line("killed"), "seed=6", status=1).stderr
    (killed / "manifest.json").unlink()
    assert "in the way" in run(line("killed"), status=1).stderr


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("data.train.shapes=*.stl", "no file matches"),
        ("+data.val.sources.wall.num_point=1", "did you mean 'num_points'"),
        ("data.val.num_points=1", "no key of a dataset of sources"),
        ("data.train.folder=a", "just one of"),
        ("data.train.sample_type=volum", "volum"),
        ("data.train.criteria='x > 9'", "x > 9"),
        ("data.train.shapes=shapes", "is a folder"),
        ("data.train.shapes=absent.stl", "cannot read"),
        ("data.val.sources.half.criteria='x > 9'", "x > 9"),
        ("data.train.requested_vars=[sdf]", "needs x, y or z"),
        ("data.train={quasirandom:true,sequence:sobol}", "not both"),
        ("save_filetypes=hdf5", "no file type"),
    ],
)
def test_a_bad_description_leaves_nothing(run, file, override, message):
    assert message in run(f"run {file} network_dir={file.parent}/out", override, status=1).stderr
    assert not (file.parent / "out").exists()


def test_changed_inputs_are_noticed(run, file):
    mesh = file.parent / "shapes/corner.obj"
    corner = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 {}\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 1 4 3\n"
    mesh.write_text(corner.format(1))
    (file.parent / "shapes/deep/5.yaml").write_text("union: [{mesh: {file: ../corner.obj}}]")
    line = f"run {file} data.train.shuffle=false network_dir={file.parent}/"
    run(line + "whole")
    mesh.write_text(corner.format(2))
    assert "corner.obj' changed" in run(line + "whole", status=1).stderr

    mesh.write_text("damaged")
    assert "corner.obj" in run(line + "mended", status=1).stderr
    mesh.write_text(corner.format(1))
    assert "inputs.tsv" in run(line + "mended", status=1).stderr
    (file.parent / "mended/inputs.tsv").unlink()
    assert "2 already there" in run(line + "mended").stderr
    assert contents(file.parent / "mended") == contents(file.parent / "whole")


def test_repairs_of_inline_meshes_are_reported(tmp_path):
    (tmp_path / "open.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 2 3\n")
    source = config.make_source({"shapes": {"mesh": tmp_path / "open.obj"}})
    with pytest.warns(headrace.MeshWarning):
        source[0]


def test_parts_of_one_list_are_disjoint(file):
    def names(part):
        split = {"fractions": [0.6, 0.4], "part": part}
        source = config.make_source({"shapes": f"{file.parent}/*/*/*.yaml", "split": split})
        return [Path(source.name_of(i)).stem for i in range(len(source))]

    assert sorted(names(0) + names(1)) == list("12345")


def test_graphs(run, tmp_path):
    line = "run headrace_default data.train.graphs={synthetic:{num_graphs:7}}"
    line += f" network_dir={tmp_path}/"
    assert "only np" in run(line + "a", status=1).stderr
    run(line + "a", "save_filetypes=np", "data.train.batch_size=3")
    stored, graphs = headrace.StoredSource(tmp_path / "a"), headrace.graphs.SyntheticGraphs(7)
    assert len(stored) == 7
    for ours, theirs in zip(headrace.Loader(stored, 4), headrace.Loader(graphs, 4), strict=True):
        assert_same(ours, theirs)
    run(
        line + "b", "save_filetypes=np", "data.train.pack={max_nodes:64,max_edges:128,max_graphs:4}"
    )
    packs = headrace.StoredSource(tmp_path / "b")
    assert sum(packs[i]["graph_mask"].sum() for i in range(len(packs))) == 7
    assert next(iter(headrace.Loader(packs, len(packs) + 2)))["graph_mask"].sum() == 7


def test_a_folder_stores_integer_columns_exactly(run, file):
    first = file.parent / "first"
    shutil.copytree(FIXTURE, first)
    due = {"part": np.int32([[-1], [0], [1], [2]]), "face": np.int64([[-1], [0], [1], [2**53 - 1]])}
    for path in (first / "train").iterdir():
        with np.load(path) as stored:
            batch = dict(stored)
        rows = len(batch["mask"])
        headrace.io.save(batch | {name: np.stack([due[name]] * rows) for name in due}, path)
    file.write_text("{defaults: [headrace_default, _self_], data: {train: {folder: first/train}}}")
    out = file.parent / "second"
    run("run", file, f"network_dir={out}", "save_filetypes='np,vtk,csv,ply'")

    item = headrace.StoredSource(out)[2]
    table = np.genfromtxt(out / "train/000000.csv", delimiter=",", names=True, dtype=None)
    for name, values in due.items():
        np.testing.assert_array_equal(item[name], values, strict=True)
        np.testing.assert_array_equal(table[name], values[:, 0].astype(np.int64), strict=True)


def test_a_folder_of_version_1_still_opens(tmp_path):
    source = headrace.StoredSource(FIXTURE)
    assert len(source) == 3
    np.testing.assert_allclose(radii(source[2]), np.full((4, 1), 2), rtol=1e-6)
    batch = next(iter(headrace.Loader(headrace.StoredSource(FIXTURE, "val"), 3)))
    assert batch["ptr"].tolist() == [0, 3, 6, 9]
    assert batch["edge_index"].max(axis=1).tolist() == [8, 8]

    shutil.copytree(FIXTURE, tmp_path / "copy")
    batch = tmp_path / "copy/train/000001.npz"
    batch.write_bytes(batch.read_bytes()[:300])
    with pytest.raises(ValueError, match="damaged"):
        headrace.StoredSource(tmp_path / "copy")
    manifest = tmp_path / "copy/manifest.json"
    manifest.write_text(re.sub(r'"batches": \d+', '"batches": 0', manifest.read_text()))
    with pytest.raises(ValueError, match="the split 'train' has no batch"):
        headrace.StoredSource(tmp_path / "copy")
    manifest.write_text('{"version": 2}')
    with pytest.raises(ValueError, match="upgrade"):
        headrace.StoredSource(tmp_path / "copy")


def test_the_data_module(run, file):
    pytest.importorskip("lightning")
    cfg = config.compose(file.parent, "config", ["data.test.shapes=absent.stl"])
    module = pickle.loads(pickle.dumps(headrace.lightning.DataModule.from_config(cfg)))
    module.setup("fit")
    run(f"run {file} network_dir={file.parent}/out")
    for split in ("train", "val"):
        batch = next(iter(getattr(module, f"{split}_dataloader")()))
        assert_same(batch, dict(np.load(file.parent / f"out/{split}/000000.npz")))
    with pytest.raises(FileNotFoundError, match="absent"):
        module.setup("test")

    mapping = {"shapes": file.parent / "shapes/deep/1.yaml", "repeat": 4, "num_points": 3}
    mapping["batch_size"] = 2
    assert headrace.lightning.DataModule(mapping).train_batch_size == 2
    module = headrace.lightning.DataModule(mapping, train_batch_size=4)
    assert next(iter(module.train_dataloader()))["x"].shape == (4, 3, 1)


def test_the_preset_knows_every_key_of_the_manual(tmp_path):
    page = (Path(__file__).parents[2] / "docs/datasets.md").read_text()
    cells = [row.split("|") for row in re.findall(r"^\| `\w+.*", page, re.M)]
    keys = {key for row in cells for key in re.findall(r"`([a-z_]+)[`:]", row[1] + row[3])}
    assert {"results", "distance_to", "weighted", "nested", "cache"} < keys
    (tmp_path / "a.yaml").write_text("defaults: [headrace_default, _self_]\ndata: {train: {}}")
    assert keys <= set(config.compose(tmp_path, "a").data.train)

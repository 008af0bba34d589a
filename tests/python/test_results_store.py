"""Stores, and the draws of a ResultSource."""

import json
import os
import pickle
import re
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import headrace
import vtk_files as files
from headrace import config
from headrace.results import Result, ResultSource, prepare

zarr = pytest.importorskip("zarr")


@pytest.fixture
def runs(tmp_path):
    return files.write_runs(tmp_path / "runs", 3)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """A store of 12 chunks and a part, and its rows."""
    folder = tmp_path_factory.mktemp("large")
    path = files.write(files.flow(23).merge(files.flow(9).translate((2.5, 0, 0))), folder / "a.vtu")
    prepare(path, folder / "store")
    return folder / "store", Result.from_file(path).rows()


def contents(folder):
    return {
        path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def assert_same(ours, theirs):
    assert list(ours) == list(theirs)
    for name, column in theirs.items():
        np.testing.assert_array_equal(ours[name], column, strict=True, err_msg=name)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("at", ["cells", "points"])
def test_zarr_opens_the_store(tmp_path, at):
    paths = files.write_runs(tmp_path / "runs", 2, cells=10)
    prepare(tmp_path / "runs/*/volume.vtu", tmp_path / "store", at, distance_to="wall.vtp")
    root = zarr.open_group(tmp_path / "store", mode="r")
    assert sorted(root.group_keys()) == ["000000", "000001"]
    for i, path in enumerate(paths):
        case, rows = root[f"{i:06}"], Result.from_file(path).rows(at, "wall.vtp")
        order = case["row"][:, 0]
        assert abs(stats.spearmanr(order, np.arange(len(order))).statistic) < 0.12
        assert_same({name: case[name][:][np.argsort(order)] for name in rows}, rows)
        assert_same(ResultSource(tmp_path / "store", None)[i], rows)
        assert case["field_data/speed"][:].tolist() == [[1 + i]]
        for name, column in rows.items():
            for key in ("mean", "std", "min", "max"):
                expected = getattr(column.astype(float), key)(axis=0)
                np.testing.assert_allclose(
                    case[name].attrs["statistics"][key], expected, 1e-12, 1e-15
                )


def test_any_name_and_nan(tmp_path):
    names = [
        "../up",
        "a/b",
        "..",
        "__x",
        "zarr.json",
        "field_data",
        "%2F",
        "é\\β",
        "n" * 300,
        "n" * 301,
    ]
    mesh = files.graded_box(2)
    for i, name in enumerate(names):
        mesh.cell_data[name] = [np.nan, np.inf, 1, 3, 1, 3, np.nan, i + 2]
        mesh.field_data[name + "/"] = [i]
    mesh.field_data["none"] = np.zeros(0)
    prepare(files.write(mesh, tmp_path / "a.vtu"), tmp_path / "store")
    assert {path.name for path in tmp_path.iterdir()} == {"a.vtu", "store"}
    arrays = {
        a.attrs["name"]: a
        for _, a in zarr.open_group(tmp_path / "store", mode="r")["000000"].arrays()
    }
    item = ResultSource(tmp_path / "store", None)[0]
    for name in names:
        np.testing.assert_array_equal(item[name][:, 0], mesh.cell_data[name])
        assert arrays[name].shape == (8, 1)
    found = arrays[names[0]].attrs["statistics"]
    assert [found[key] for key in ("count", "nan_count", "infinite_count", "mean")] == [
        [5],
        [2],
        [1],
        [2],
    ]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"weighted": True},
        {"bounds": {"x": (0, 1)}},
        {"fields": {"v": "U", "u": "U", "s": "speed"}},
        {"fields": []},
    ],
)
def test_a_store_and_its_files_give_the_same_bits(tmp_path, options):
    paths = files.write_runs(tmp_path / "runs", 2, cells=17)
    prepare(paths, tmp_path / "store", distance_to="wall.vtp")
    stored = ResultSource(tmp_path / "store", 300, **options)
    direct = ResultSource(
        tmp_path / "runs/*/volume.vtu", 300, distance_to="wall.vtp", cache_bytes=0, **options
    )
    for source in (direct, pickle.loads(pickle.dumps(direct)), pickle.loads(pickle.dumps(stored))):
        for i in range(2):
            assert_same(source.fetch(i, 3, 4), stored.fetch(i, 3, 4))
            assert source.name_of(i) == str(paths[i])


@pytest.mark.parametrize("count", [100, 1500, 9000])
def test_every_row_is_equally_likely(large, count):
    store, rows = large
    source, size, draws = ResultSource(store, count, "p"), len(rows["x"]), 3000
    seen, first, areas = np.zeros(size), np.zeros(size), []
    for epoch in range(draws):
        item = source.fetch(0, 0, epoch)
        seen += np.bincount(item["row"][:, 0], minlength=size) > 0
        first[item["row"][-1]] += 1
        areas.append((item["area"] * item["p"]).sum())
    assert seen.sum() == count * draws  # No row came twice.
    np.testing.assert_array_equal(item["p"], rows["p"][item["row"][:, 0]])
    share = count / size
    deviations = (seen - draws * share) / np.sqrt(draws * share * (1 - share))
    assert (deviations**2).mean() == pytest.approx(1, abs=0.15)
    assert abs(deviations).max() < 6
    short_chunk = zarr.open_group(store, mode="r")["000000/row"][size // 1024 * 1024 :, 0]
    assert abs(deviations[short_chunk].mean()) < 0.05
    assert (
        stats.binomtest(int(first[short_chunk].sum()), draws, len(short_chunk) / size).pvalue > 1e-4
    )
    assert stats.ttest_1samp(areas, (rows["area"] * rows["p"]).sum()).pvalue > 1e-4


def test_rows_of_a_chunk_do_not_always_come_together(large):
    source = ResultSource(large[0], 1024, [])
    chunk = zarr.open_group(large[0], mode="r")["000000/row"][:1024, 0]
    present = np.array([np.isin(chunk, source.fetch(0, 0, epoch)["row"]) for epoch in range(2000)])
    assert present[present[:, 0], 1:].mean(axis=0).max() < 0.5


def test_weights_and_bounds(large):
    store, rows = large
    inside = ((rows["x"] >= 0) & (rows["y"] <= 0.5))[:, 0]
    sizes, box = rows["area"][:, 0].astype(float) * inside, {"x": (0, 9), "y": (-9, 0.5)}
    item = ResultSource(store, 2_000_000, [], weighted=True, bounds=box)[0]
    assert item["area"].sum(dtype=float) == pytest.approx(sizes.sum(), 1e-6)
    seen = np.bincount(item["row"][:, 0], minlength=len(sizes))
    assert stats.chisquare(seen[inside], sizes[inside] / sizes.sum() * 2e6).pvalue > 1e-4

    source = ResultSource(store, 200, [], bounds=box)
    items = [source.fetch(0, 0, epoch) for epoch in range(1000)]
    assert set(np.concatenate([i["row"][:, 0] for i in items])) == set(np.flatnonzero(inside))
    assert stats.ttest_1samp([i["area"].sum() for i in items], sizes.sum()).pvalue > 1e-4
    assert_same(ResultSource(store, None, bounds=box)[0], {k: v[inside] for k, v in rows.items()})
    with pytest.raises(headrace.SamplingError, match=r"a\.vtu.*within the bounds"):
        ResultSource(store, 5, bounds={"z": (7, 8)})[0]


def test_a_draw_reads_only_what_it_needs(large, tmp_path):
    shutil.copytree(large[0], tmp_path / "store")
    source = ResultSource(tmp_path / "store", 1024, "p")
    shutil.rmtree(tmp_path / "store/000000/U")
    source.fetch(0)

    def bytes_read():
        return int(re.search(r"rchar: (\d+)", Path("/proc/thread-self/io").read_text())[1])

    before = bytes_read()
    returned = sum(column.nbytes for column in source.fetch(0, 1).values())
    assert returned < bytes_read() - before < 4.05 * returned


def test_ranks_and_resuming(runs, tmp_path):
    prepare(runs, tmp_path / "store")
    source = ResultSource(tmp_path / "store", 50).repeat(2)

    def loader(**options):
        return headrace.Loader(source, batch_size=1, shuffle=True, seed=1, **options)

    whole = loader()
    first, second = ([batch["row"].tolist() for batch in whole] for _ in range(2))
    assert not any(rows in first for rows in second)
    shares = [[batch["row"].tolist() for batch in loader(rank=r, world_size=2)] for r in range(2)]
    assert shares == [first[::2], first[1::2]]
    stopped, resumed = loader(), loader()
    next(iter(stopped))
    resumed.load_state_dict(stopped.state_dict())
    assert [batch["row"].tolist() for batch in resumed] == first[1:]

    files.write(files.flow(6, 9.0), runs[0])
    prepare(runs, tmp_path / "store")
    source = ResultSource(tmp_path / "store", 50).repeat(2)
    with pytest.raises(ValueError, match=r"changed|differ|other"):
        loader().load_state_dict(stopped.state_dict())


def test_the_bytes_depend_on_neither_ranks_nor_threads(runs, tmp_path, run):
    headrace.set_num_threads(1)
    prepare(runs, tmp_path / "a", "points", {"p": "p", "v": "U"}, "wall.vtp")
    line = "prepare --at points --field p --field-as v U --distance-to wall.vtp -o"
    for rank in (1, 0):
        run(
            line,
            tmp_path / "b",
            *runs,
            env=os.environ | {"RANK": str(rank), "WORLD_SIZE": "2", "LOCAL_RANK": "0"},
        )
        if rank == 1:
            with pytest.raises(ValueError, match=r"run_1.*not finished"):
                ResultSource(tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_a_kill_is_survived(tmp_path, command):
    paths = files.write_runs(tmp_path / "runs", 8, cells=16)
    prepare(paths, tmp_path / "a")
    for mark in ("000001/y", "000003/p"):
        with subprocess.Popen([command, "prepare", *paths, "-o", tmp_path / "b"]) as process:
            while process.poll() is None and not (tmp_path / "b" / mark).exists():
                time.sleep(0.0002)
            process.kill()
    prepare(paths, tmp_path / "b")
    assert contents(tmp_path / "a") == contents(tmp_path / "b")


def test_only_what_changed_is_made_again(runs, tmp_path, run):
    mesh = files.flow(6)
    runs[2] = files.write_pieces(mesh, runs[2].with_suffix(".pvtu"))

    def written(*options):
        said = run(
            "prepare --distance-to wall.vtp", *runs, "-o", tmp_path / "store", *options
        ).stderr
        return int(re.search(r"(\d+) case", said)[1])

    assert [written(), written()] == [3, 0]
    piece = runs[2].parent / "pieces/2.vtu"
    before = piece.stat()
    piece.write_bytes(piece.read_bytes().replace(mesh["p"][-1].tobytes(), np.float64(77).tobytes()))
    os.utime(piece, ns=(before.st_atime_ns, before.st_mtime_ns))
    shutil.copy(runs[1].with_name("wall.vtp"), runs[0].parent)
    assert written() == 2
    assert ResultSource(tmp_path / "store", None)[2]["p"][-1] == 77
    (tmp_path / "store/000001/p/c.0.0").write_bytes(b"")
    runs.insert(0, shutil.copytree(runs[1].parent, tmp_path / "runs/run_0") / "volume.vtu")
    assert written() == 2
    assert ResultSource(tmp_path / "store", None).name_of(0) == str(runs[0])
    assert written("--field", "U") == 4
    assert not (tmp_path / "store/000000/p").exists()


def test_nothing_else_is_overwritten(runs, tmp_path):
    prepare(runs, tmp_path / "store")
    zarr.open_group(tmp_path / "theirs", mode="w")
    before = contents(tmp_path)
    for given, folder, cause in [
        (runs[1:], "store", "run_1.*not among these"),
        (runs + runs[:1], "store", "twice"),
        (runs, "runs", "other files"),
        (runs, "theirs", "other Zarr store"),
    ]:
        with pytest.raises(ValueError, match=cause):
            prepare(given, tmp_path / folder)
    with pytest.raises(FileNotFoundError, match=r"wal\.vtp"):
        prepare(runs, tmp_path / "store", distance_to="wal.vtp")
    assert contents(tmp_path) == before


def test_cases_must_agree(runs, tmp_path):
    mesh = files.flow(6)
    del mesh.cell_data["zone"]
    files.write(mesh, runs[1])
    for attempt in (lambda: prepare(runs, tmp_path / "store"), lambda: ResultSource(runs, 5)[1]):
        with pytest.raises(ValueError, match=r"run_2.*run_1.*zone"):
            attempt()
    prepare(runs, tmp_path / "store", fields=["p", "U"])
    source = ResultSource(tmp_path / "store", 217)
    assert source[2]["U"].shape == (217, 3)
    with pytest.raises(ValueError, match=r"run_1.*216 rows, too few"):
        source[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"fields": ["T"]}, "no field 'T'.*zone, speed"),
        ({"fields": {"x": "p"}}, "own columns"),
        ({"at": "points"}, "rows at cells"),
        ({"distance_to": "wall.vtp"}, "to prepare"),
        ({"num_points": 0}, "num_points"),
        ({"num_points": None, "weighted": True}, "weighted"),
        ({"dtype": "int32"}, "float32 or float64"),
    ],
)
def test_bad_options(large, options, cause):
    with pytest.raises(ValueError, match=cause):
        ResultSource(large[0], **options)


def test_damage_is_found(runs, tmp_path):
    prepare(runs, tmp_path / "store")
    shard = tmp_path / "store/000001/p/c.0.0"
    sound = shard.read_bytes()
    for at in (0, 2000, 4098, len(sound) - 1):
        shard.write_bytes(sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :])
        with pytest.raises(ValueError, match=r"000001/p/c\.0\.0.*checksum"):
            ResultSource(tmp_path / "store", None)[1]
    shard.write_bytes(sound[:-1])
    with pytest.raises(ValueError, match=r"000001/p/c\.0\.0.*cut short"):
        ResultSource(tmp_path / "store", 5)[1]
    root = json.loads((tmp_path / "store/zarr.json").read_text())
    root["attributes"]["headrace"]["version"] = 2
    (tmp_path / "store/zarr.json").write_text(json.dumps(root))
    with pytest.raises(ValueError, match="version 2; upgrade"):
        ResultSource(tmp_path / "store")


def test_version_1_opens():
    item = ResultSource(
        Path(__file__).parent / "data/store_v1", None, ["zone", "speed"], dtype="float64"
    )[0]
    assert item["x"].ravel().tolist() == [-0.5, 0.5] * 4
    assert (item["zone"].ravel().tolist(), item["speed"].tolist()) == (
        [0, 1, 2, 3, 4, 0, 1, 2],
        [1],
    )


def test_a_config(runs, tmp_path, run):
    prepare(runs, tmp_path / "store")
    (tmp_path / "config.yaml").write_text(f"""
defaults: [headrace_default, _self_]
network_dir: {tmp_path}/out
save_filetypes: np
data:
  train: {{results: store, num_points: 20, fields: {{v: U}}, weighted: true, bounds: {{x: [0, 1]}}}}
  val: {{results: runs/*/volume.vtu, at: points, distance_to: wall.vtp, dtype: float64}}
""")
    data = config.compose(tmp_path, "config").data
    assert_same(
        config.make_source(data.train)[1],
        ResultSource(tmp_path / "store", 20, {"v": "U"}, True, {"x": (0, 1)})[1],
    )
    assert_same(
        config.make_source(data.val)[1],
        Result.from_file(runs[1]).rows("points", "wall.vtp", dtype="float64"),
    )
    run("run", tmp_path / "config.yaml")
    assert headrace.StoredSource(tmp_path / "out")[0]["v"].shape == (20, 3)
    files.write(files.flow(6, 9.0), runs[0])
    assert "results" in run("run", tmp_path / "config.yaml", status=1).stderr

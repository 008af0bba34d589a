"""The loader with NumPy. Its property tests are in tests/pipeline."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import headrace
from headrace import ArraySource, GeometrySource, Loader
from solids import rows_of, same_bits, spheres, write_box

SOURCE = GeometrySource(spheres(11), 16)


def test_ranks_join_to_one_batch_on_any_threads():
    headrace.set_num_threads(1)
    whole = list(Loader(SOURCE, 6, True, prefetch=0))
    headrace.set_num_threads(3)
    ranks = [Loader(SOURCE, 2, True, rank=r, world_size=3, prefetch=r + 1) for r in range(3)]
    for joint, *parts in zip(whole, *ranks, strict=True):
        assert same_bits(joint, {name: np.concatenate([p[name] for p in parts]) for name in joint})
    last = whole[-1]
    assert (last["x"].shape, last["index"].dtype, last["mask"].dtype) == ((6, 16, 1), "i8", bool)
    assert (last["index"][-1], last["mask"].tolist()) == (-1, [True] * 5 + [False])
    assert same_bits(SOURCE[last["index"][0]], {name: last[name][0] for name in SOURCE[0]})


def test_batches_belong_to_the_caller():
    loader = Loader(GeometrySource(spheres(1), 30_000).repeat(12), 2)
    pairs = [(batch["x"], batch["x"].copy()) for batch in loader]
    del loader
    assert all(np.array_equal(kept, copy) for kept, copy in pairs)


def test_a_state_goes_on_where_it_was_taken():
    loader = Loader(SOURCE, 4, True, seed=2**64 - 1)
    first = rows_of(loader)
    states = [loader.state_dict()] + [loader.state_dict() for _ in loader]
    loader.set_epoch(1)
    second, third = rows_of(loader), rows_of(loader)
    assert not {digest for _, digest in first} & {digest for _, digest in second}
    for steps, state in enumerate(states):
        resumed = Loader(SOURCE, 3, True, seed=2**64 - 1, prefetch=5)
        resumed.load_state_dict(json.loads(json.dumps(state)))
        resumed.set_epoch(1)
        resumed = pickle.loads(pickle.dumps(resumed))
        assert (rows_of(resumed), rows_of(resumed)) == (second[4 * steps :], third)


def test_the_states_of_version_one_still_open(tmp_path):
    files = [write_box(tmp_path / f"{i}.obj") for i in range(3)]
    geometry = GeometrySource([*spheres(3), *files], 8, ["x"], "volume", bounds={"x": (0, 2)})
    arrays = ArraySource({"a": np.arange(12)}).cache().map(dict)
    sides = {"g": geometry.repeat(2), "a": headrace.concatenate(arrays.split(0.5, 0.5))}
    source = headrace.side_by_side(sides).take(11).select(range(10))
    saved = json.loads((Path(__file__).parent / "data/loader_state_v1.json").read_text())
    loader = Loader(source, shuffle=True, seed=7)
    loader.load_state_dict(saved["state"])
    assert [[batch["index"].item(), batch["a/a"].item()] for batch in loader] == saved["remaining"]


@pytest.mark.parametrize(
    ("loader", "change", "message"),
    [
        (Loader(SOURCE, seed=1), {}, "different pipeline: its seed is 0, and this loader's is 1"),
        (Loader(SOURCE, shuffle=True), {}, "its shuffle"),
        (Loader(SOURCE.take(5)), {}, "number of items is 11"),
        (Loader(GeometrySource(spheres(11), 17)), {}, "other items or options"),
        (Loader(GeometrySource(spheres(12)[1:], 16)), {}, "other items or options"),
        (Loader(SOURCE.cache()), {}, "other items or options"),
        (Loader(SOURCE), {"version": 2, "items": None}, "newer format version 2"),
        (Loader(SOURCE), {"delivered": 12}, "damaged"),
        (Loader(SOURCE), {"epoch": "one"}, "its 'epoch' is 'one'"),
    ],
)
def test_a_foreign_state_is_refused(loader, change, message):
    with pytest.raises(ValueError, match=message):
        loader.load_state_dict(Loader(SOURCE).state_dict() | change)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rank": 2, "world_size": 2}, "rank is 2; with a world_size of 2 it must be from 0 to 1"),
        ({"rank": -1, "world_size": 2}, "rank is -1"),
        ({"world_size": 0}, "world_size is 0"),
        ({"world_size": 2}, "give rank too"),
        ({"batch_size": 0}, "batch_size is 0"),
        ({"prefetch": -1}, "prefetch is -1"),
        ({"seed": -1}, "seed is -1"),
        ({"batch_size": 6, "drop_last": True, "rank": 0, "world_size": 2}, "leaves no batch"),
        ({"framework": "keras"}, "numpy, torch, jax"),
        ({"device": "cuda"}, "CUDA GPU needs framework='torch'"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        Loader(SOURCE, **options)


@pytest.mark.parametrize(
    ("variables", "shard"),
    [
        ("RANK=1 WORLD_SIZE=3 SLURM_PROCID=0 SLURM_NTASKS=2", (1, 3)),
        ("OMPI_COMM_WORLD_RANK=2 OMPI_COMM_WORLD_SIZE=4 SLURM_PROCID=0 SLURM_NTASKS=2", (2, 4)),
        ("SLURM_PROCID=0 SLURM_NTASKS=2", (0, 2)),
        (
            "SLURM_JOB_ID=9 SLURM_STEP_ID=0 SLURM_PROCID=1 SLURM_NTASKS=8 SLURM_STEP_NUM_TASKS=2",
            (1, 2),
        ),
        ("SLURM_JOB_ID=9 SLURM_PROCID=0 SLURM_NTASKS=8", (0, 1)),
    ],
)
def test_ranks_come_from_the_launcher(monkeypatch, variables, shard):
    for setting in variables.split():
        monkeypatch.setenv(*setting.split("="))
    loader = Loader(SOURCE)
    assert (loader.rank, loader.world_size) == shard
    assert len(Loader(SOURCE, world_size=1)) == 11


@pytest.fixture
def one_corrupt(tmp_path):
    paths = [write_box(tmp_path / f"{i}.obj") for i in range(8)]
    paths[5].write_text("v 0 0 0\nf 1 2 9\n")
    return paths


def test_a_corrupt_file_is_raised_at_its_turn(one_corrupt):
    epoch = iter(Loader(GeometrySource(one_corrupt, 4), 2, prefetch=8))
    assert [next(epoch)["index"].tolist() for _ in range(2)] == [[0, 1], [2, 3]]
    with pytest.raises(ValueError, match=r"item 5 .*5\.obj"):
        next(epoch)
    assert next(epoch)["index"].tolist() == [6, 7]


def test_a_corrupt_file_can_be_skipped(one_corrupt):
    loader = Loader(GeometrySource(one_corrupt, 4), 4, skip_errors=True)
    with pytest.warns(headrace.SkippedItemWarning, match=r"item 5 .*5\.obj"):
        _, batch = loader
    assert (batch["index"].tolist(), batch["mask"].tolist()) == ([4, -1, 6, 7], [1, 0, 1, 1])
    assert batch["area"].sum() == pytest.approx(4 * 22)


def test_a_folder_may_move_between_runs(one_corrupt, tmp_path):
    moved = shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + "-moved"))
    state = Loader(GeometrySource(one_corrupt)).state_dict()
    Loader(GeometrySource(sorted(moved.iterdir()))).load_state_dict(state)
    with pytest.raises(ValueError, match="different pipeline"):
        Loader(GeometrySource(one_corrupt[::-1])).load_state_dict(state)


def test_errors_of_functions_keep_their_type_and_ctrl_c_is_never_skipped():
    faults = {1: ZeroDivisionError("oh"), 2: KeyError("k"), 3: KeyboardInterrupt()}

    def fail_once(item):
        if fault := faults.pop(item["a"].item(), None):
            raise fault
        return item

    source = ArraySource({"a": range(5)}).map(fail_once)
    with pytest.raises(ZeroDivisionError, match="item 1: oh"):
        list(Loader(source))
    epoch = iter(Loader(source, 2, skip_errors=True))
    next(epoch)
    with pytest.raises(KeyboardInterrupt):
        next(epoch)
    assert next(epoch)["a"].tolist() == [2, 3]


def test_items_that_differ_are_named_and_not_skipped():
    source = headrace.concatenate([SOURCE.take(1), GeometrySource(spheres(1), 5)])
    with pytest.raises(ValueError, match=r"item \d: its 'x' is float32 of shape \(\d+, 1\)"):
        list(Loader(source, 2, skip_errors=True))


# Every face of a double cone is equally far from its middle, so an item there takes minutes.
PRELUDE = """
    import cmath, gc, multiprocessing, os, signal, threading, time
    from headrace import *
    from solids import rows_of, spheres
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.alarm(100)
    n = 4000
    rim = [(z.real, z.imag, 0) for z in (cmath.rect(1, cmath.tau * i / n) for i in range(n))]
    faces = [f for i in range(n) for f in [(i, (i + 1) % n, n), ((i + 1) % n, i, n + 1)]]
    cones = geometry.Tessellation.from_arrays([*rim, (0, 0, 1), (0, 0, -1)], faces)
    middle = dict.fromkeys("xyz", (-1e-6, 1e-6))
    endless = GeometrySource(cones, 10_000_000, ["sdf"], "volume", bounds=middle).repeat(8)
    busy = GeometrySource(spheres(3), 20_000).repeat(8)
    threads = lambda: len(os.listdir("/proc/self/task"))
"""

SCRIPTS = {
    "ctrl-c": """
    for prefetch in (0, 2):
        loader = Loader(endless, prefetch=prefetch, skip_errors=True)
        threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            next(iter(loader))
        except KeyboardInterrupt:
            assert loader.state_dict()["delivered"] == 0
    print("ok")
    """,
    "abandoned": """
    list(Loader(busy, 4, prefetch=0))
    before = threads()
    for _ in range(20):
        next(iter(Loader(busy.map(dict), 2)))
    iter(Loader(endless))
    time.sleep(0.1)
    print("ok" if threads() <= before else threads())
    """,
    "exit": """
    def read_forever(source):
        for _ in Loader(source.repeat(10**9), 2):
            pass
    for source in (busy, endless):
        threading.Thread(target=read_forever, args=[source], daemon=True).start()
    left_running = iter(Loader(endless)), iter(Loader(busy.map(dict)))
    time.sleep(0.2)
    print("ok")
    """,
    "exit while a daemon thread maps": """
    def read_forever(source):
        for _ in Loader(source.repeat(10**9)):
            pass
    mapped = busy.map(lambda item: time.sleep(0.001) or item)
    judged = GeometrySource(spheres(1), criteria=lambda v, _: time.sleep(0.001) or v["x"] > 0)
    for source in (mapped, mapped, judged):
        threading.Thread(target=read_forever, args=[source], daemon=True).start()
    time.sleep(0.2)
    print("ok")
    """,
    "fork": """
    expected = rows_of(Loader(busy, 2, True))
    loader, unused = Loader(busy, 2, True), iter(Loader(endless))
    epoch = iter(loader)
    for step in range(1, 7):
        next(epoch)
        if (child := os.fork()) == 0:
            signal.alarm(60)
            del unused
            raise SystemExit(rows_of(epoch) != expected[2 * step :])
        assert os.waitpid(child, 0)[1] == 0
    print("ok" if rows_of(epoch) == expected[12:] else "wrong")
    """,
    "spawn": """
    loader = Loader(busy, 2, True)
    epoch = iter(loader)
    next(epoch)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        print("ok" if pool.apply(rows_of, [loader]) == rows_of(epoch) else "wrong")
    """,
    "flat memory": """
    resident = lambda: int(open("/proc/self/statm").read().split()[1]) * 4096
    source = GeometrySource(spheres(3), 16, ["x"]).repeat(10**12).map(dict)
    marks = []
    for step, batch in zip(range(100_001), Loader(source, 2, True)):
        if step in (2_000, 100_000):
            marks.append(resident())
    print("ok" if marks[1] - marks[0] < 2**20 else marks)
    """,
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_nothing_hangs_or_leaks(run_python, name):
    output = run_python(PRELUDE + SCRIPTS[name], HEADRACE_NUM_THREADS="2", PYTHONWARNINGS="ignore")
    assert output == "ok"

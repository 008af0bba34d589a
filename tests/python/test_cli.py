"""The `headrace` command, run as a user runs it."""

import contextlib
import gzip
import json
import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import headrace
from headrace.geometry import Tessellation

# The box from the origin to SIZE.
SIZE = np.array([2, 1, 0.5])
BOX = "".join(f"v {x} {y} {z}\n" for z in (0, 0.5) for y in (0, 1) for x in (0, 2)) + (
    "g inlet\nf 1 5 7 3\ng outlet\nf 2 4 8 6\ng wall\nf 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\n"
)


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_box(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("box.obj").write_text(BOX)


@pytest.fixture
def sample(run):
    def sample_box(options):
        result = run(f"sample box.obj {options} -o out.npz")
        assert result.stdout == result.stderr == ""
        with np.load("out.npz") as loaded:
            return dict(loaded)

    return sample_box


def files(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


def positions(columns):
    return np.hstack([columns[axis] for axis in "xyz"])


def box_sdf(points):
    beyond = np.abs(points - SIZE / 2) - SIZE / 2
    return -np.linalg.norm(np.maximum(beyond, 0), axis=1) - np.minimum(beyond.max(axis=1), 0)


def test_version_and_help(run):
    assert run("--version").stdout == f"headrace {headrace.__version__}\n"
    for line in ("--help", "info --help", "sample --help"):
        assert "\nExamples:\n  headrace " in run(line).stdout
    assert "\nUsage: headrace [OPTIONS]" in run("", status=2).stderr


def test_info(run):
    info = json.loads(run("info box.obj --json").stdout)
    assert info == Tessellation.from_file("box.obj").info()
    assert (info["area"], info["volume"]) == pytest.approx((7, 1))
    lines = [line.split() for line in run("info box.obj").stdout.splitlines()]
    for expected in (["triangles", "12"], ["volume", "1"], ["closed", "yes"], ["parts", "inlet"]):
        assert expected in lines


def test_repairs_are_warned_of_and_can_be_declined(run):
    Path("box.obj").write_text(BOX.replace("v 2", "v -2"))  # Mirrored, and so inside out.
    result = run("info box.obj --json")
    assert json.loads(result.stdout)["repairs"]
    assert result.stderr.startswith("headrace: warning: ")
    assert result.stderr.count("box.obj") == 1
    assert not json.loads(run("info box.obj --json --no-repair").stdout)["repairs"]


def test_surface_of_some_parts(sample):
    columns = sample("--surface 1e3 --part inlet --part outlet")
    assert columns["x"].shape == (1000, 1)
    assert_allclose(columns["x"] - 1, columns["normal_x"])
    assert columns["area"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("options", "signs"),
    [
        ("--interior 500", {1}),
        ("--exterior 500 --bounds -1 -.5 -1e0 3 2 1", {-1}),
        ("--near-surface 500 --sigma 0.05", {-1, 1}),
    ],
)
def test_points_off_the_surface_have_sdf_and_its_gradient(sample, options, signs):
    columns = sample(options)
    assert_allclose(columns["sdf"][:, 0], box_sdf(positions(columns)), atol=1e-10)
    assert set(np.sign(columns["sdf"][:, 0])) == signs
    assert_allclose(sum(columns[f"sdf__{axis}"] ** 2 for axis in "xyz"), 1)


def test_bounds_are_the_low_corner_then_the_high_one(sample):
    points = positions(sample("--interior 2000 --bounds 1 0.5 0.1 1.5 0.75 0.2"))
    assert_allclose(points.min(axis=0), [1, 0.5, 0.1], atol=0.01)
    assert_allclose(points.max(axis=0), [1.5, 0.75, 0.2], atol=0.01)


@pytest.mark.parametrize(
    ("options", "keywords"),
    [
        ("", {"seed": 0}),
        ("--seed 010 --threads 3", {"seed": 10}),
        ("--seed 7 --sequence sobol", {"seed": 7, "sequence": "sobol"}),
        ("--dtype float32", {"seed": 0, "dtype": "float32"}),
    ],
)
def test_a_seed_gives_the_points_of_the_library(sample, options, keywords):
    box = Tessellation.from_file("box.obj")
    for mode, expected in {
        "--surface": box.sample_boundary(100, **keywords),
        "--interior": box.sample_interior(100, compute_sdf_derivatives=True, **keywords),
    }.items():
        columns = sample(f"{mode} 100 {options}")
        assert set(columns) == set(expected)
        for name, values in expected.items():
            assert_array_equal(columns[name], values, strict=True)


@pytest.mark.parametrize(
    ("suffix", "start"),
    [("npz", b"PK"), ("vtp", b"<?xml"), ("csv", b"x,y"), ("ply", b"ply"), ("png", b"\x89PNG")],
)
def test_a_file_in_a_folder_is_the_file_made_alone(run, suffix, start):
    Path("a.b.obj").write_text(BOX)
    run(f"sample a.b.obj box.obj --surface 50 -o new/points --format {suffix}")
    run(f"sample --surface 50 -o alone.{suffix} box.obj")
    assert files("new/points") == [".headrace", f"a.b.{suffix}", f"box.{suffix}"]
    alone = Path(f"alone.{suffix}").read_bytes()
    assert alone.startswith(start)
    assert alone == Path(f"new/points/box.{suffix}").read_bytes()


def test_an_output_is_named_without_gz_in_either_case(run):
    for name in ("a.obj.gz", "B.OBJ.GZ"):
        Path(name).write_bytes(gzip.compress(BOX.encode()))
    run("sample a.obj.gz B.OBJ.GZ --surface 5 -o points")
    assert files("points") == [".headrace", "B.npz", "a.npz"]


def test_ranks_share_the_inputs_and_a_second_run_skips_what_is_finished(run):
    for name in "abcde":
        Path(f"{name}.obj").write_text(BOX)
    Path("f.yaml").write_text("shape: {mesh: box.obj}")
    line = "sample a.obj b.obj c.obj d.obj e.obj f.yaml -o out --surface"

    def written_by(line, **variables):
        before = {path: path.stat().st_ino for path in Path().glob("out/*.npz")}
        run(line, env=os.environ | variables)
        return "".join(
            sorted(p.stem for p in Path().glob("out/*.npz") if before.get(p) != p.stat().st_ino)
        )

    assert written_by(f"{line} 5", RANK="1", WORLD_SIZE="3") == "be"
    assert written_by(f"{line} 5", SLURM_PROCID="0", SLURM_NTASKS="2") == "ac"
    assert written_by(f"{line} 5") == "df"
    assert "skipped 6 of 6" in run(f"{line} 5").stderr
    assert written_by(f"{line} 5 --overwrite") == "abcdef"
    for name in ("b.obj", "box.obj"):
        Path(name).write_text(BOX.replace("v 2", "v 3"))
    os.utime("a.obj", (0, time.time() + 9))
    assert written_by(f"{line} 5") == "bf"
    assert written_by("sample a.obj -o out --surface 5", RANK="1", WORLD_SIZE="3") == "a"
    assert "RANK is 3" in run(f"{line} 5", status=1, env={"RANK": "3", "WORLD_SIZE": "3"}).stderr
    assert written_by(f"{line} 6") == "abcdef"


def test_a_bad_input_does_not_lose_the_others(run):
    Path("empty.stl").touch()
    errors = run("sample absent.stl empty.stl box.obj --surface 5 -o out", status=1).stderr
    for expected in ("absent.stl", "empty.stl", "2 of 3 inputs failed"):
        assert expected in errors
    assert files("out") == [".headrace", "box.npz"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-o a.npz", "exactly one of"),
        ("--surface 5 --interior 5 -o a.npz", "exactly one of"),
        ("--surface 5", "--output is required"),
        ("--surface -5 -o a.npz", "positive whole number, not '-5'"),
        ("--surface 2.5 -o a.npz", "positive whole number"),
        ("--surface 5 -o a.txt", "no known format"),
        ("--surface 5 -o a.npz --format csv", "does not match"),
        ("--surface 5 -o out --format txt", "--format"),
        ("--surface 5 -o a.npz --seed -1", "--seed needs"),
        ("--surface 5 -o a.npz --threads 0", "--threads needs"),
        ("--surface 5 -o a.npz --dtype int32", "float32 or float64"),
        ("--surface 5 -o a.npz --sequence best", "sobol"),
        ("--surface 5 -o a.npz --colour", "--colour"),
        ("--surface 5 -o a.npz --sigma 1", "--sigma is for --near-surface"),
        ("--surface 5 -o a.npz --bounds 0 0 0 1 1 1", "--bounds is for --interior"),
        ("--interior 5 -o a.npz --part inlet", "--part is for --surface"),
        ("--interior 5 -o a.npz --bounds 0 2 0 1 0 1", "low corner"),
        ("--interior 5 -o a.npz --bounds 0 0 0 1 1 nan", "finite"),
        ("--interior 5 -o a.npz --bounds 0 0 0 1 1", "--bounds needs"),
        ("--interior 5 -o a.npz --bounds 0 0 0 1 1 1 --bounds 0 0 0 2 2 2", "--bounds"),
        ("--surface 5 -o a.npz --where x+1", "needs a condition"),
        ("--surface 5 -o a.npz --where gamma(x)>1", "'gamma' is not supported"),
        ("--near-surface 5 -o a.npz", "needs --sigma"),
        ("--near-surface 5 -o a.npz --sigma -1", "positive"),
        ("other.obj --surface 5 -o a.npz", "give -o a folder"),
        ("other/box.stl --surface 5 -o out", "would both go to 'out/box.npz'"),
    ],
)
def test_bad_usage_makes_nothing(run, arguments, message):
    assert message in run(f"sample box.obj {arguments}", status=2).stderr
    assert files() == ["box.obj"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("info absent.obj", "absent.obj"),
        ("sample box.obj --surface 5 -o absent/a.npz", "cannot write 'absent/a.npz'"),
        ("sample box.obj --surface 5 --part lid -o a.npz", "inlet"),
        ("sample box.obj --interior 5 --bounds 7 7 7 8 8 8 -o a.npz", "bounds"),
        ("sample box.obj --exterior 5 -o a.npz", "bounds"),
        ("sample box.obj --interior 5 --bounds 0 0 1 1 -o a.npz", "the shape is 3-D"),
        ("sample box.obj --interior 5 --where x>7 -o a.npz", "x > 7"),
    ],
)
def test_bad_input_makes_nothing(run, arguments, message):
    result = run(arguments, status=1)
    assert message in result.stderr
    assert result.stdout == ""
    assert files() == ["box.obj"]


@pytest.mark.parametrize(
    "output", ["scan.ply", "link.ply", ". --format ply", "new/.. --format ply"]
)
def test_an_input_is_never_overwritten(run, output):
    Path("scan.ply").write_text(BOX)
    Path("link.ply").symlink_to("scan.ply")
    assert "overwrite the input" in run(f"sample scan.ply --surface 5 -o {output}", status=2).stderr
    assert Path("scan.ply").read_text() == BOX


def test_names_cannot_drive_the_terminal(run):
    Path("box.obj").write_text(BOX.replace("inlet", "é\x1b[2J\x9b1m"), encoding="utf-8")
    for result in (
        run("info box.obj"),
        run("info box.obj --json"),
        run("sample box.obj --surface 5 --part lid -o a.npz", status=1),
        run("info", "é\x1b[2J\nforged.obj", status=1),
        run("info box.obj", "--é\x1b[2J", status=2),
    ):
        text = result.stdout + result.stderr
        assert "[2J" in text
        assert text.replace("\n", "").isprintable()
        assert "\nforged" not in text


def test_a_failed_write_keeps_the_old_file(run):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))

    Path("a.csv").write_text("old")
    result = run("sample box.obj --surface 1000 -o a.csv", status=1, preexec_fn=limit_file_size)
    assert "cannot write 'a.csv'" in result.stderr
    assert files() == ["a.csv", "box.obj"]
    assert Path("a.csv").read_text() == "old"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_leaves_no_file(command, number):
    with subprocess.Popen(
        [command, "sample", "box.obj", "--surface", "3e6", "--threads", "1", "-o", "a.csv"],
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
    ) as process:
        while files() == ["box.obj"] and process.poll() is None:
            time.sleep(0.002)
        process.send_signal(number)
    assert process.returncode == -number
    assert files() == ["box.obj"]


def test_a_terminal_gets_a_progress_bar(command):
    ours, theirs = pty.openpty()
    shown = b""
    line = "sample box.obj --surface 1e6 --threads 1 -o a.csv"
    with subprocess.Popen([command, *line.split()], stderr=theirs):
        os.close(theirs)
        with contextlib.suppress(OSError):  # Linux's way to say that the other end has closed.
            while chunk := os.read(ours, 4096):
                shown += chunk
    os.close(ours)
    assert b"%  box.obj: writing" in shown
    assert shown.endswith(b" \ra.csv: 1,000,000 points\r\n")

"""Short runs of the examples that train, and training on two ranks over loopback."""

import os
import re
import runpy
import socket
import subprocess
import sys

import numpy as np
import pytest

import solids

pytest.importorskip("lightning")
pytest.importorskip("tensorboard")

import torch

import fitting

POISSON, MOLECULES = (
    str(solids.CHECKOUT / "examples" / name / "train.py") for name in ("poisson", "molecules")
)


def figure(name, output):
    (number,) = re.findall(rf"^{name}: ([\d.]+)", output, re.MULTILINE)
    return float(number)


def test_poisson_learns_and_resumes_from_any_folder(tmp_path, monkeypatch, capsys):
    def run(folder, steps):
        line = f"network_dir={folder} training.max_steps={steps} custom.final_points=20000"
        monkeypatch.setattr(sys, "argv", [POISSON, "device=cpu", *line.split()])
        runpy.run_path(POISSON, run_name="__main__")
        return figure("relative L2 error", capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    assert run("whole", 200) < 0.25 < run("parts", 10)
    run("parts", 200)
    whole, parts = (tmp_path / name / "solution.vtp" for name in ("whole", "parts"))
    assert whole.read_bytes() == parts.read_bytes()
    assert b'NumberOfPoints="20000"' in whole.read_bytes()
    assert (tmp_path / "whole/solution.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture(scope="module")
def two_ranks(tmp_path_factory):
    """The folder of a launch that does the jobs of `fitting` and then molecules, and its output."""
    folder = tmp_path_factory.mktemp("ranks")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    line = (
        "-m torch.distributed.run --nproc-per-node 2 --local-addr 127.0.0.1"
        f" --master-addr 127.0.0.1 --master-port {port}"
    )
    short = "device=cpu network_dir=molecules training.max_steps=200 batch_size=4 custom.width=32"
    result = subprocess.run(
        [sys.executable, *line.split(), fitting.__file__, folder, MOLECULES, *short.split()],
        cwd=folder,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "PYTHONPATH": os.pathsep.join(sys.path)},
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert result.returncode == 0, result.stderr
    return folder, result.stdout


def test_molecules_on_two_ranks(two_ranks):
    folder, output = two_ranks
    test = np.load(folder / "molecules/results/test.npz")
    assert len(test["label"]) in (1638, 1639)  # Each of a tenth of the graphs, once.
    positives, negatives = (test["logit"][test["label"] == label] for label in (1, 0))
    area = (np.sign(positives[:, None] - negatives).mean() + 1) / 2
    assert figure("test ROC-AUC", output) == pytest.approx(area, abs=1e-4)
    assert area > 0.7
    assert 0 < figure("waiting for data", output) < 100


@pytest.mark.parametrize("rank", range(2))
def test_no_gloo_thread_is_left_to_abort_the_exit(two_ranks, rank):
    folder, _ = two_ranks
    assert "gloo" in (folder / f"threads_between_runs{rank}.txt").read_text()
    assert "gloo" not in (folder / f"threads_at_exit{rank}.txt").read_text()


def test_two_ranks_do_as_one_does(two_ranks, tmp_path):
    first, second = (torch.load(two_ranks[0] / f"rank{rank}.pt") for rank in range(2))
    for name, line in fitting.JOBS.items():
        alone = fitting.run(tmp_path / name, line, data=fitting.make_data(4))
        step, weights, metrics = first[name]
        assert first[name] == second[name]
        assert step == alone.step < 50
        assert weights == pytest.approx(fitting.weights(alone.model), rel=1e-4)
        assert metrics == pytest.approx(alone.metrics, rel=1e-4)
    assert first["resumed"] == first["plain"]
    assert first["spare"] == second["spare"]
    assert first["preempted"] == second["preempted"] == (143, 1)
    counts = [rank[f"broadcast_buffers={on}"] for on in (False, True) for rank in (first, second)]
    assert counts == [8, 16, 8, 9]

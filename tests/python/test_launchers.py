"""Ranks and their CPUs under real launchers, on loopback. Slurm's variables are set by hand."""

import json
import os
import pty
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from headrace import ArraySource, Loader
from solids import write_box

PRELUDE = """
import json, os, pathlib, sys
import numpy as np
import headrace

loader = headrace.Loader(headrace.ArraySource({"x": np.ones((8, 1), "f")}), 2, shuffle=True)

def report(batches):
    seen = [int(i) for batch in batches for i in batch["index"]]
    pathlib.Path(f"seen-{os.getpid()}.json").write_text(json.dumps(seen))
"""
STEP = {"SLURM_JOB_ID": "9", "SLURM_STEP_ID": "0", "SLURM_PROCID": "0"} | {
    "SLURM_NTASKS": "4",
    "SLURM_STEP_NUM_TASKS": "4",
}
PTY = STEP | {"SLURM_PTY_PORT": "40000"}


@pytest.fixture(autouse=True)
def _on_loopback(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("MASTER_PORT", str(server.getsockname()[1]))
    monkeypatch.setenv("MASTER_ADDR", "127.0.0.1")
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    monkeypatch.setenv("JAX_PLATFORMS", "cpu")
    monkeypatch.delenv("HEADRACE_NUM_THREADS", raising=False)


def script(body):
    Path("script.py").write_text(PRELUDE + body)
    return [sys.executable, "script.py"]


def launch(line, **options):
    options.setdefault("stdin", subprocess.DEVNULL)
    done = subprocess.run(line, capture_output=True, text=True, timeout=180, **options)
    assert done.returncode == 0, done.stderr
    return done


def shares():
    return [json.loads(path.read_text()) for path in Path().glob("seen-*.json")]


def assert_two_ranks_share_the_items():
    first, second = shares()
    assert len(first) == len(second)
    assert sorted(first + second) == list(range(8))


@pytest.fixture(params=["mpich", "openmpi"])
def mpiexec(request):
    program = shutil.which(f"mpiexec.{request.param}")
    if program is None:
        pytest.skip(f"{request.param} is not installed")
    if request.param == "mpich":
        return [program, "-launcher", "fork", "-hosts", "127.0.0.1", "-iface", "lo", "-n", "2"]
    local = ["--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo"]
    return [program, "--allow-run-as-root", "--oversubscribe", *local, "-n", "2"]


def test_mpi_ranks_share_the_items(mpiexec):
    # The variables of the job around them must not count.
    launch(mpiexec + script("report(loader)"), env=os.environ | {"SLURM_PROCID": "0"})
    assert_two_ranks_share_the_items()


def test_the_command_says_which_share_it_takes(mpiexec, command):
    inputs = [write_box(Path(f"{name}.obj")) for name in "abc"]
    told = launch([*mpiexec, command, "sample", *inputs, "--surface", "5", "-o", "out"]).stderr
    assert "rank 0 of 2" in told
    assert "rank 1 of 2" in told
    assert len(list(Path("out").glob("*.npz"))) == 3


@pytest.mark.parametrize("strategy", ["ddp", "ddp_spawn"])
def test_a_loader_made_before_lightning_starts_its_ranks(strategy):
    pytest.importorskip("lightning")
    launch(
        script(f"""
import atexit, gc, lightning, torch

@atexit.register
def close_process_group():  # Lightning leaves it open, and its threads can abort the exit.
    gc.collect()
    if torch.distributed.is_initialized():
        torch.distributed.destroy_process_group()

class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer, self.batches = torch.nn.Linear(1, 1), []
    def training_step(self, batch):
        self.batches.append(batch)
        return self.layer(torch.as_tensor(batch["x"])).mean()
    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)
    def on_train_end(self):
        report(self.batches)
        self.trainer.strategy.barrier()

if __name__ == "__main__":
    options = dict(accelerator="cpu", devices=2, max_epochs=1, barebones=True)
    lightning.Trainer(strategy="{strategy}", **options).fit(Model(), loader)
""")
    )
    assert_two_ranks_share_the_items()


def test_spawned_ranks_whose_dataloaders_spawn_workers():
    pytest.importorskip("torch")
    launch(
        script("""
import torch

class Batches(torch.utils.data.IterableDataset):
    def __init__(self, loader):
        self.loader = loader
    def __iter__(self):
        return iter(headrace.Loader(loader.source) if self.loader is None else self.loader)

def rank(number, loader):
    torch.distributed.init_process_group("gloo", rank=number, world_size=2)
    options = dict(batch_size=None, num_workers=2, multiprocessing_context="spawn")
    report(torch.utils.data.DataLoader(Batches(loader), **options))
    try:
        list(torch.utils.data.DataLoader(Batches(None), num_workers=1))
    except ValueError as error:
        assert "cannot see its rank" in str(error)
    else:
        sys.exit("a loader that a worker made took all the data")
    torch.distributed.destroy_process_group()

if __name__ == "__main__":
    torch.multiprocessing.spawn(rank, (loader,), 2)
""")
    )
    assert_two_ranks_share_the_items()


def test_jax_ranks_share_the_items_and_join_them_by_a_sharding():
    pytest.importorskip("jax")
    line = script("""
import jax
address = "127.0.0.1:" + os.environ["MASTER_PORT"]
jax.distributed.initialize(address, 2, int(sys.argv[1]), coordinator_bind_address=address)
report(loader)
mesh = jax.sharding.Mesh(np.array(jax.devices()), ["data"])
sharding = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("data"))
index = next(iter(headrace.Loader(loader.source, 2, framework="jax", device=sharding)))["index"]
(own,) = index.addressable_shards
assert index.shape == (4,) and own.data.tolist() == list(range(4))[own.index[0]]
""")
    ranks = [subprocess.Popen([*line, rank]) for rank in "01"]
    try:
        assert [rank.wait(120) for rank in ranks] == [0, 0]
    finally:
        for rank in ranks:
            rank.kill()
    assert_two_ranks_share_the_items()


def as_task(line):
    """The process that Slurm would start, and name in SLURM_TASK_PID."""
    return ["sh", "-c", f"SLURM_TASK_PID=$$ exec {shlex.join(line)}"]


@pytest.fixture
def terminal():
    keyboard, device = pty.openpty()
    yield keyboard, device
    os.close(keyboard)
    os.close(device)


def test_a_process_in_an_interactive_slurm_shell_is_alone_and_its_srun_shards(terminal):
    line = script("report(loader)")
    nested = shlex.join(as_task(line)) + " </dev/null"
    os.write(terminal[0], f"{shlex.join(line)}; {nested}; exit\n".encode())
    launch(as_task(["bash", "--norc"]), stdin=terminal[1], env=os.environ | PTY)
    assert sorted(map(len, shares())) == [2, 8]


def test_a_batch_script_that_was_submitted_from_that_shell_is_alone():
    Path("slurm_script").write_text(shlex.join(script("report(loader)")) + "\ntrue\n")
    launch(as_task(["bash", "./slurm_script"]), env=os.environ | PTY)
    assert [len(share) for share in shares()] == [8]


def test_a_program_under_srun_pty_must_choose(terminal):
    line = as_task(script("report(loader)"))
    with pytest.raises(AssertionError, match=r"srun --pty.*RANK and WORLD_SIZE"):
        launch(line, stdin=terminal[1], env=os.environ | PTY)
    launch(line, stdin=terminal[1], env=os.environ | PTY | {"RANK": "0", "WORLD_SIZE": "1"})
    assert [len(share) for share in shares()] == [8]


@pytest.mark.parametrize(
    ("variables", "shard"),
    [
        (PTY | {"SLURM_PROCID": "2"}, (2, 4)),
        (STEP | {"PMI_RANK": "1", "PMI_SIZE": "8"}, (1, 8)),
        (STEP | {"SLURM_PROCID": "3", "PMIX_RANK": "3"}, (3, 4)),
        ({"MV2_COMM_WORLD_RANK": "1", "MV2_COMM_WORLD_SIZE": "2"}, (1, 2)),
        (PTY | {"PMI_RANK": "0", "PMI_SIZE": "4"}, "srun --pty"),
        ({"PMIX_RANK": "1"}, "how many ranks"),
    ],
)
def test_the_rank_is_found_when_it_is_needed(monkeypatch, variables, shard):
    loader = Loader(ArraySource({"u": range(8)}))
    assert len(list(loader)) == 8
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    if isinstance(shard, str):
        with pytest.raises(ValueError, match=shard):
            iter(loader)
    else:
        assert [batch["u"].item() for batch in loader] == list(range(8))[shard[0] :: shard[1]]


def test_ranks_that_one_slurm_task_starts_get_a_device_each(monkeypatch):
    pytest.importorskip("lightning")
    pytest.importorskip("tensorboard")
    from headrace.train._launch import Launch

    task = STEP | {"SLURM_STEP_NUM_TASKS": "1", "SLURM_STEP_TASKS_PER_NODE": "1"}
    for name, value in (task | {"RANK": "1", "WORLD_SIZE": "2", "LOCAL_RANK": "1"}).items():
        monkeypatch.setenv(name, value)
    ranks = Launch()
    assert (ranks.nodes, ranks.ranks_per_node, ranks.local_rank()) == (1, 2, 1)


def test_only_shared_cpus_are_divided(run_python):
    def threads(**variables):
        return int(run_python("import headrace; print(headrace.get_num_threads())", **variables))

    alone = threads()
    if alone < 2:
        pytest.skip("there is one CPU")
    tasks = STEP | {"SLURM_STEP_TASKS_PER_NODE": "8(x2)"}
    assert threads(**tasks, SLURM_CPUS_PER_TASK="2") == 2
    assert threads(**tasks, SLURM_CPUS_ON_NODE=str(8 * alone)) == alone
    assert threads(**tasks, SLURM_CPUS_ON_NODE="8") == 1
    assert threads(PMI_RANK="0", PMI_SIZE="2", MPI_LOCALNRANKS="2") == alone // 2
    assert threads(RANK="0", WORLD_SIZE="4", LOCAL_WORLD_SIZE="2") == alone // 2

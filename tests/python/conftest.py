import os
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest

import headrace
import solids


@pytest.fixture(scope="session")
def command():
    """The `headrace` program that is named, else the one installed, else the checkout's."""
    if named := os.environ.get("HEADRACE_COMMAND"):
        return Path(named)
    installed = Path(sysconfig.get_path("scripts"), "headrace")
    return installed if installed.exists() else solids.CHECKOUT / "build/release/headrace"


@pytest.fixture
def run(command):
    """Runs the program, and checks its exit status."""

    def run_line(line, *more, status=0, **options):
        result = subprocess.run(
            [command, *line.split(), *more], capture_output=True, text=True, timeout=60, **options
        )
        assert result.returncode == status, result.stderr
        return result

    return run_line


@pytest.fixture(scope="session")
def corpus():
    """The folder of real data, which is no part of the project."""
    if not os.environ.get("HEADRACE_CORPUS"):
        pytest.skip("HEADRACE_CORPUS is not set")
    return Path(os.environ["HEADRACE_CORPUS"]).resolve()


@pytest.fixture
def box():
    return solids.box()


@pytest.fixture(params=["cpu", "cuda"])
def backend(request, monkeypatch):
    """The host stands in for a GPU, unless HEADRACE_TEST_CUDA asks for a real one."""
    monkeypatch.setenv("HEADRACE_CUDA_ON_HOST", "0" if "HEADRACE_TEST_CUDA" in os.environ else "1")
    return request.param


@pytest.fixture(autouse=True)
def _keep_thread_count():
    count = headrace.get_num_threads()
    yield
    headrace.set_num_threads(count)


@pytest.fixture
def run_python():
    """Runs a script that may import `solids` in a new interpreter, and returns what it printed."""

    def run(script, **variables):
        path = os.pathsep.join([str(Path(__file__).parent), *sys.path])
        result = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(script)],
            env=os.environ | {"PYTHONPATH": path} | variables,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout.strip()

    return run

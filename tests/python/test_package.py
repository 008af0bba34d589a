"""What holds of the package however it was installed."""

import pickle
import subprocess
from importlib import resources

import pytest

import headrace
import solids


def test_importing_and_sampling_load_neither_sympy_nor_torch(run_python):
    script = """
        import sys, solids, headrace.geometry, headrace.io
        solids.box().sample_interior(10, bounds={"x": (1, 2)})
        disc = headrace.geometry.Circle((0, 0), "r", {"r": (1, 2)}).rotate(1)
        disc.sample_boundary(10, "x > 0"), disc.bounds.volume()
        print(sorted({"sympy", "torch"} & set(sys.modules)))
    """
    assert run_python(script) == "[]"


def test_the_package_is_typed():
    package = resources.files(headrace)
    assert (package / "py.typed").is_file()
    assert "def signed_distance(" in (package / "_core.pyi").read_text()


def test_the_command_is_native_and_of_the_same_version(command):
    behind_launcher = resources.files(headrace) / "bin/headrace"
    native = behind_launcher if behind_launcher.is_file() else command
    assert native.read_bytes().startswith(b"\x7fELF")
    assert subprocess.check_output([command, "--version"], text=True).split()[-1] == (
        headrace.__version__
    )


@pytest.mark.skipif(not (solids.CHECKOUT / "CITATION.cff").exists(), reason="outside the checkout")
def test_the_citation_and_the_changelog_name_this_version():
    assert f"\nversion: {headrace.__version__}\n" in (solids.CHECKOUT / "CITATION.cff").read_text()
    assert f"\n## {headrace.__version__}\n" in (solids.CHECKOUT / "CHANGELOG.md").read_text()


def test_errors_can_cross_between_processes():
    error = pickle.loads(pickle.dumps(headrace.SamplingError("empty")))
    assert type(error) is headrace.SamplingError
    assert isinstance(error, RuntimeError)


def test_the_thread_count_is_set_by_call_or_variable(run_python):
    headrace.set_num_threads(3)
    assert headrace.get_num_threads() == 3
    script = "import headrace; print(headrace.get_num_threads())"
    assert run_python(script, HEADRACE_NUM_THREADS="5") == "5"


@pytest.mark.parametrize(
    ("count", "error"), [(0, ValueError), (2**40, ValueError), (1.5, TypeError)]
)
def test_a_bad_thread_count_is_refused(count, error):
    with pytest.raises(error, match="number of threads"):
        headrace.set_num_threads(count)

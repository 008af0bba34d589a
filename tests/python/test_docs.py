"""Runs the snippets of the README and the manual, each page in a folder of its own.

A page's Python and shell blocks run in page order, the Python ones as one script. A Python or YAML
block whose first line is a comment with a path is that file. A block or a shell line that no test
would reach is a failure.

The tutorials and recipes, here called guides, start with nothing but `examples`. Each of their text
blocks is what the block before it prints, and they must draw the pictures that they show. A line
`STEPS = N` is cut to a tenth, unless HEADRACE_FULL_DOCS is set.
"""

import contextlib
import os
import re
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import deepxde_package
import solids
import vtk_files

DOCS = solids.CHECKOUT / "docs"
PAGES = [solids.CHECKOUT / "README.md", *sorted(DOCS.rglob("*.md"))]
GUIDES = [page for page in PAGES if page.parent.name in ("tutorials", "recipes")]

STEP_DIVISOR = 1 if os.environ.get("HEADRACE_FULL_DOCS") else 10
# A printed error may be this many times the page's, since rounding varies with the processor.
ERROR_FACTOR = 3
# How many times larger a guide's errors were measured to be when its steps are cut.
SHORT_RUN_FACTORS = {"physics-informed": 20, "surrogate": 3, "neural-sdf": 4, "jax": 7}
STEPS = re.compile(r"^STEPS = (\d+)$", re.M)
NUMBER = re.compile(r"(?<![\w.])-?\d+\.?\d*(?:e[-+]?\d+)?")

# The shell commands that are run, those that install or build, and the long ones, whose scripts
# test_examples.py and .ci/run try with short settings.
RUN = re.compile(r"(headrace|python|torchrun|mkdir) ")
INSTALL = re.compile(
    r"(pip (install|wheel)|python3? -m (pip install|venv)|source \S+/activate|git clone|cd headrace"
    r"|(sudo )?apt(-get)? install|cmake|mkdocs|scripts/[\w-]+|\.ci/run)( |$)"
)
LONG = re.compile(
    r"(?:(?:\.venv/bin/)?python|torchrun .*) "
    r"(bench/\w+\.py|examples/(?:\w+/train|duct)\.py)( |$)"
)

MESHES = "pump.stl wing.obj blade.stl scans/a.obj scans/b.obj meshes/a.stl held_out/pump.stl"
MESHES += " inlet.stl outlet.stl wall.stl"
PLATE = "box: {point_1: [0, 0, 0], point_2: [1, 1, 1]}"

# What the snippets outside the guides leave to the reader.
PYTHON_NAMES = {"model": lambda *inputs: None, "paths": ["pump.stl"]}
CPP_PRELUDE = """
#include <headrace/headrace.hpp>
using namespace headrace;
void train_on(std::span<const float>);
Batch network(const Batch&);
extern Batch points;
"""

# A word in a page's code, and the optional package that the page then needs.
NEEDS = {
    r"import torch": "torch",
    r"lightning|headrace\.train": "lightning",
    r"import jax": "jax",
    r"import matplotlib": "matplotlib",
    r"import zarr": "zarr",
}

FENCE = re.compile(r"^( *)(`{3,}|~{3,})([^\n]*)\n(.*?)^\1\2$", re.M | re.S)


def all_blocks(page):
    """Each block's language and text. A block in a list is indented."""
    return [
        (language, re.sub(f"^{indent}", "", text, flags=re.M))
        for indent, _, language, text in FENCE.findall(page.read_text())
    ]


def blocks(page, language):
    return [text for each, text in all_blocks(page) if each == language]


def name_of(page):
    return str(page.relative_to(DOCS if DOCS in page.parents else DOCS.parent).with_suffix(""))


def pages_with(*languages):
    return [page for page in PAGES if any(blocks(page, each) for each in languages)]


def file_named_by(text):
    named = re.match(r"# (\S+\.(?:yaml|py))\n", text)
    return named and named[1]


def commands_to_run(text):
    """The lines of a shell block, less those that are known to need no run here."""
    kept = []
    for line in text.replace("\\\n", " ").splitlines():
        for command in filter(None, re.split(r" *(?:&&|;) +", re.sub(r"(^| +)#.*", "", line))):
            if long := LONG.match(command):
                assert (solids.CHECKOUT / long[1]).exists(), command
            elif not INSTALL.match(command):
                assert RUN.match(command), f"no test would run '{command}'"
                kept.append(command)
    return kept


def assert_shows(shown, printed, is_trained=False, short_run_factor=1):
    """Training's figures vary with the processor, so of those only the errors are compared."""
    assert NUMBER.sub("#", printed).split() == NUMBER.sub("#", shown).split(), printed
    for due, line in zip(shown.splitlines(), printed.splitlines(), strict=True):
        expected, found = (np.array(NUMBER.findall(each), float) for each in (due, line))
        if "error" in line:
            assert (found <= expected * ERROR_FACTOR * short_run_factor).all(), line
        elif not is_trained:
            assert found == pytest.approx(expected, rel=0.02, abs=1e-9), line


@pytest.fixture(scope="module")
def readers_files(tmp_path_factory, command):
    folder = tmp_path_factory.mktemp("files")
    facets = {"inlet": solids.FACES[:2], "outlet": solids.FACES[2:4], "wall": solids.FACES[4:]}
    stl = ""
    for name, faces in facets.items():
        corners = (solids.VERTICES[faces] - (solids.LOW + solids.HIGH) / 2).reshape(-1, 9) / 4
        facet = "facet normal 0 0 0\nouter loop\n" + "vertex {} {} {}\n" * 3 + "endloop\nendfacet\n"
        stl += f"solid {name}\n{''.join(facet.format(*row) for row in corners)}endsolid\n"
    for name in MESHES.split():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(stl)  # Its content decides the format.
    (folder / "held_out/plate.yaml").write_text(PLATE)
    examples = solids.CHECKOUT / "examples"
    shutil.copy(examples / "shapes/heat_sink.yaml", folder)
    (folder / "out").mkdir()
    subprocess.run(
        [sys.executable, examples / "flanged_elbow.py", folder / "out/elbow.obj"], check=True
    )

    vtk_files.write_runs(folder / "runs", 3, cells=21)
    molecules = folder / "ogbg_molhiv"
    subprocess.run(
        [command, "graphs", "generate", "--num-graphs", "40", "-o", f"{molecules}/"], check=True
    )
    (molecules / "split/scaffold").mkdir(parents=True)
    for i, split in enumerate(["train", "valid", "test"]):
        np.savetxt(molecules / f"split/scaffold/{split}.csv", np.arange(i, 40, 3), "%d")
    return folder


@pytest.fixture
def folder(page, request, tmp_path, monkeypatch):
    if page not in GUIDES:
        shutil.copytree(request.getfixturevalue("readers_files"), tmp_path, dirs_exist_ok=True)
    shutil.copytree(solids.CHECKOUT / "examples", tmp_path / "examples")
    for _, text in all_blocks(page):
        if name := file_named_by(text):
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HEADRACE_CUDA_ON_HOST", "1")
    monkeypatch.setenv("MPLBACKEND", "agg")
    return tmp_path


@pytest.fixture
def shell(command):
    """Runs commands, and prints their output. torchrun's ranks get the CPU and loopback."""

    def run(lines):
        variables = os.environ | {
            "PATH": f"{command.parent}:{Path(sys.executable).parent}:{os.environ['PATH']}",
            "CUDA_VISIBLE_DEVICES": "",
            "PET_LOCAL_ADDR": "127.0.0.1",
            "GLOO_SOCKET_IFNAME": "lo",
        }
        script = ["bash", "-ec", "\n".join(lines)]
        result = subprocess.run(script, env=variables, capture_output=True, text=True, timeout=280)
        assert result.returncode == 0, result.stderr
        print(result.stdout, end="")

    return run


@contextlib.contextmanager
def one_torch_thread():
    """More gain nothing on tensors this small, and spin while other tests want the cores."""
    import torch

    count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(count)


def script_of(page):
    """The page as Python, in which the other blocks are calls of the test's functions."""
    parts, is_trained = [], False
    for language, text in all_blocks(page):
        if language == "python" and not file_named_by(text):
            text, cuts = STEPS.subn(lambda line: f"STEPS = {int(line[1]) // STEP_DIVISOR}", text)
            is_trained |= cuts > 0
            parts += ["_take_output()", text]
        elif language == "sh":
            parts += ["_take_output()", f"_shell({commands_to_run(text)!r})"]
        elif language == "text" and page in GUIDES:
            factor = SHORT_RUN_FACTORS[page.stem] if is_trained and STEP_DIVISOR > 1 else 1
            parts.append(f"_assert_shows({text!r}, _take_output(), {is_trained}, {factor})")
    return "\n".join(parts)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("page", pages_with("python", "sh"), ids=name_of)
def test_snippets_run(page, folder, shell, monkeypatch, capsys):
    code = "\n".join(blocks(page, "python"))
    for word, package in NEEDS.items():
        if re.search(word, code):
            pytest.importorskip(package)
    (folder / "page.py").write_text(script_of(page))
    monkeypatch.setattr(sys, "argv", ["page.py"])
    names = ({} if page in GUIDES else PYTHON_NAMES) | {
        "_shell": shell,
        "_take_output": lambda: capsys.readouterr().out,
        "_assert_shows": assert_shows,
    }
    with contextlib.ExitStack() as stack:
        if "import deepxde" in code:
            stack.enter_context(deepxde_package.loaded())
        if "import torch" in code:
            stack.enter_context(one_torch_thread())
        runpy.run_path(str(folder / "page.py"), names, "__main__")
    if page in GUIDES:
        for picture in re.findall(r"!\[.*?\]\((.*?)\)", page.read_text()):
            assert (folder / picture).read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("page", [p for p in GUIDES if p.parent.name == "tutorials"], ids=name_of)
def test_a_tutorial_shows_an_error_for_the_run_to_be_held_to(page):
    assert STEPS.search(page.read_text())
    assert "error" in blocks(page, "text")[-1]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_no_snippet_is_skipped(page):
    assert not re.search(r"^[ >]*(```|~~~)", FENCE.sub("", page.read_text()), re.M), "a stray fence"
    for language, text in all_blocks(page):
        if language == "sh":
            commands_to_run(text)
        elif language == "python" and (name := file_named_by(text)):
            commands = [line for each in blocks(page, "sh") for line in commands_to_run(each)]
            assert any(name in line.split() for line in commands), f"nothing runs {name}"
        elif language == "py":  # It needs Sym, and test_sym.py runs it.
            assert (page.name, len(blocks(page, "py"))) == ("moving-from-sym.md", 1)
        elif language == "cmake":  # .ci/run builds that project.
            project = (solids.CHECKOUT / "examples/cpp/CMakeLists.txt").read_text()
            assert set(text.replace("my_program", "sample_mesh").split()) <= set(project.split())
        else:
            assert language in ("python", "yaml", "cpp", "text"), f"no test runs ```{language}"


def test_the_checks_notice_a_skipped_command_and_a_network_that_did_not_learn():
    block = "pip install . && headrace info \\\n  a.stl  # Both.\n"
    assert [line.split() for line in commands_to_run(block)] == [["headrace", "info", "a.stl"]]
    with pytest.raises(AssertionError, match="no test would run"):
        commands_to_run("pip install . && srun headrace info a.stl\n")
    assert_shows("L2 error: 0.1%\n", "L2 error: 0.15%\n", is_trained=True)
    for printed in ("L2 error: 9.0%\n", "L2 error: nan%\n", ""):
        with pytest.raises(AssertionError):
            assert_shows("L2 error: 0.1%\n", printed, is_trained=True)


@pytest.mark.parametrize("page", pages_with("yaml"), ids=name_of)
def test_yaml(page, folder, run):
    for text in blocks(page, "yaml"):
        (folder / "block.yaml").write_text(text)
        run("config block.yaml" if "defaults:" in text else "info block.yaml")


def test_cpp_compiles():
    snippets = [text for page in PAGES for text in blocks(page, "cpp")]
    source = CPP_PRELUDE + "".join(f"void f{i}() {{\n{text}}}\n" for i, text in enumerate(snippets))
    compiler = ["c++", "-std=c++20", "-fsyntax-only", f"-I{solids.CHECKOUT}/include", "-xc++", "-"]
    result = subprocess.run(compiler, input=source, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = FENCE.sub("", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)# ]*)#?([^) ]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            text = FENCE.sub("", path.read_text())
            titles = re.findall(r"^#+ (.*)", text, re.M)
            anchors = [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
            # mkdocstrings gives an anchor to each object that a page names, and to its members.
            objects = re.findall(r"^::: (\S+)", text, re.M)
            assert anchor in anchors or any(
                f"{anchor}.".startswith(f"{name}.") for name in objects
            ), f"{target}#{anchor}"

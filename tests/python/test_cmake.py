"""How the build chooses between an installed library and the pinned one, on made-up libraries."""

import subprocess

import pytest

import solids

PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(trial CXX)
include({checkout}/cmake/Libraries.cmake)
headrace_header_library(neighbour HEADER neighbour.h LEAST 1 SHOWN_BY true GIT unused TAG unused)
headrace_header_library(gear HEADER gear.h LEAST 2 SHOWN_BY "gear_version >= 2" GIT unused TAG v3)
add_executable(trial trial.cpp)
target_link_libraries(trial deps::neighbour deps::gear)
"""
LINKED = 'headrace_linked_library(gear HEADER gear.h LEAST 2 SHOWN_BY "gear_version >= 2")'


def configure(folder, installed, more=""):
    files = {
        "CMakeLists.txt": PROJECT.format(checkout=solids.CHECKOUT) + more,
        "trial.cpp": "#include <gear.h>\nint main() { return gear_version; }\n",
        "pinned/gear.h": "constexpr int gear_version = 3;\n",
        "system/include/neighbour.h": "",
        "system/lib/libgear.a": "",
    }
    if installed:
        files["system/include/gear.h"] = f"constexpr int gear_version = {installed};\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    options = [
        f"-DCMAKE_PREFIX_PATH={folder}/system",
        f"-DFETCHCONTENT_SOURCE_DIR_GEAR={folder}/pinned",
    ]
    command = ["cmake", "-S", folder, "-B", folder / "build", "-GNinja", *options]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(("installed", "taken"), [(None, 3), (1, 3), (2, 2), (4, 4)])
def test_the_pinned_library_replaces_only_one_that_will_not_do(tmp_path, installed, taken):
    configure(tmp_path, installed).check_returncode()
    subprocess.run(["cmake", "--build", tmp_path / "build"], check=True)
    assert subprocess.run([tmp_path / "build/trial"]).returncode == taken


def test_an_old_linked_library_is_named_and_may_then_be_upgraded(tmp_path):
    refused = configure(tmp_path, 1, LINKED)
    assert refused.returncode != 0
    assert "is older than 2" in " ".join(refused.stderr.split())
    configure(tmp_path, 2, LINKED).check_returncode()

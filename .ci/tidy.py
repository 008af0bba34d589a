"""Runs clang-tidy on all of the project's C++, many files to a translation unit.

Nearly all of clang-tidy's time on one file goes to the headers of the standard library, fmt and
GoogleTest. So files that are compiled with the same flags are checked together.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("include", "src", "cli", "python", "tests", "bench", "examples", "fuzz")
MOST_FILES_TOGETHER = 40

Flags = tuple[str, ...]


def is_ours(file: Path) -> bool:
    return any(file.is_relative_to(ROOT / folder) for folder in FOLDERS)


def sources_of(file: Path) -> list[Path]:
    """The file itself, or the files that it joins if CMake made it for a unity build."""
    if file.parent.name != "Unity":
        return [file]
    return [Path(name) for name in re.findall(r'#include "(.*)"', file.read_text())]


def flags_of(command: str) -> Flags:
    """The compiler's arguments, less its input and output."""
    words = shlex.split(command)
    return tuple(words[1 : words.index("-o")])


def files_by_flags(build: Path) -> dict[Flags, list[Path]]:
    """A file that is compiled once for each instruction set is checked for the first alone."""
    flags_by_file: dict[Path, Flags] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        for file in filter(is_ours, sources_of(Path(entry["file"]))):
            flags_by_file.setdefault(file, flags_of(entry["command"]))
    for file in ROOT.glob("examples/**/*.cpp"):
        flags_by_file.setdefault(file, ("-std=c++20", f"-I{ROOT / 'include'}"))
    for file in ROOT.glob("fuzz/*.cpp"):
        includes = (f"-I{ROOT / folder}" for folder in ("include", "src", "tests"))
        flags_by_file.setdefault(file, ("-std=c++20", *includes))

    groups = defaultdict(list)
    for file, flags in sorted(flags_by_file.items()):
        groups[flags].append(file)
    return groups


def run_tidy(files: list[Path], flags: Flags) -> tuple[bool, str]:
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as unit:
        unit.writelines(f'#include "{f}"  // NOLINT(bugprone-suspicious-include)\n' for f in files)
        unit.flush()
        ours = f"^{re.escape(str(ROOT))}/({'|'.join(FOLDERS)})/"
        command = ["clang-tidy-19", "--quiet", f"--config-file={ROOT / '.clang-tidy'}"]
        command += [f"--header-filter={ours}", unit.name, "--", *flags, "-w", "-ferror-limit=0"]
        result = subprocess.run(command, capture_output=True, text=True)
    return result.returncode == 0, result.stdout or result.stderr


def check(files: list[Path], flags: Flags) -> bool:
    """Files whose private names clash with an earlier file's are set aside for another unit."""
    passed, output = run_tidy(files, flags)
    broken = set(re.findall(r"^(.*?):\d+:\d+: error: .*\[clang-diagnostic-error", output, re.M))
    if broken and len(files) > 1:
        aside = [file for file in files[1:] if str(file) in broken] or files[len(files) // 2 :]
        rest = [file for file in files if file not in aside]
        return check(rest, flags) & check(aside, flags)
    print(f"{len(files)} from {files[0].relative_to(ROOT)}: ok" if passed else output, flush=True)
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds compile_commands.json")
    parser.add_argument("only", type=Path, nargs="*", help="check only these files and folders")
    options = parser.parse_args()
    wanted = [path.resolve() for path in options.only] or [ROOT]

    units = []
    for flags, group in files_by_flags(options.build).items():
        files = [file for file in group if any(map(file.is_relative_to, wanted))]
        for first in range(0, len(files), MOST_FILES_TOGETHER):
            units.append((files[first : first + MOST_FILES_TOGETHER], flags))
    if not units:
        parser.error("no compiled file was selected")
    units.sort(key=lambda unit: -len(unit[0]))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda unit: check(*unit), units))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())

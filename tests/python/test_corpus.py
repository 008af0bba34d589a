"""Every mesh file of the corpus, through `headrace info --json`, against its known answer."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest

from headrace import SamplingError
from headrace.geometry import Box, Tessellation
from meshes import area_of, volume_of


def expected_rows(folder):
    with (folder / "expected.tsv").open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


def run_info(command, path):
    return subprocess.run(
        [command, "info", path, "--json"], capture_output=True, encoding="utf-8", timeout=60
    )


def outcome_of(command, path, keys):
    result = run_info(command, path)
    if result.returncode == 0:
        info = json.loads(result.stdout)
        return {key: info[key] for key in keys}
    refused = result.returncode == 1 and path.name in result.stderr and not result.stdout
    return "refused" if refused else f"status {result.returncode}: {result.stderr}"


def assert_all_match(command, folder, expected):
    wrong = {}
    for name, answer in expected.items():
        found = outcome_of(command, folder / name, ["area"] if answer == "refused" else answer)
        if found != answer:
            wrong[name] = f"{found}, but expected {answer}"
    assert not wrong


def form_answer(row):
    if row["outcome"] == "refuse":
        return "refused"
    return {
        "area": pytest.approx(float(row["area"]), rel=1e-6, abs=0),
        "volume": pytest.approx(float(row["volume"]), rel=1e-6, abs=0),
        "parts": row["parts"].split("|") if row["parts"] else [],
    }


def test_generated_forms(command, corpus, tmp_path):
    subprocess.run([sys.executable, corpus / "mesh-files/make_forms.py", tmp_path], check=True)
    expected = {row["file"]: form_answer(row) for row in expected_rows(tmp_path)}
    assert len(expected) >= 104
    assert_all_match(command, tmp_path, expected)


def test_vtk_forms(command, corpus):
    folder = corpus / "mesh-files/vtk-forms"
    expected = {row["file"]: form_answer(row) for row in expected_rows(folder)}
    assert len(expected) >= 41
    assert_all_match(command, folder, expected)


def test_real_files(command, corpus):
    folder = corpus / "mesh-files/public"
    expected = {
        row["file"]: {
            "triangles": int(row["triangles"]),
            "area": pytest.approx(float(row["area"]), rel=1e-5, abs=0),
            "volume": pytest.approx(float(row["volume"]), rel=1e-5, abs=0)
            if row["volume"]
            else None,
            "closed": row["closed"] == "yes",
        }
        for row in expected_rows(folder)
    }
    assert len(expected) >= 36
    # The table sums the shells, and these overlap. This is the volume of their union, by Manifold.
    expected["trimesh_pins.glb"]["volume"] = pytest.approx(813880.37, rel=1e-5)
    assert_all_match(command, folder, expected)


@pytest.mark.filterwarnings("ignore::headrace.MeshWarning")
def test_real_open_meshes(corpus):
    stirrer, beetle, bike = (
        Tessellation.from_file(corpus / "open-meshes" / name)
        for name in ("stirrer6.obj", "beetle-alt.obj", "motorBike.obj.gz")
    )
    with pytest.raises(SamplingError, match="surround no volume"):
        volume_of(stirrer)
    low, high = np.transpose(list(beetle.bounds.bound_ranges.values()))
    assert beetle.contains([(low + high) / 2]).all()
    air = Box((-5, -4, -1), (15, 4, 8)) - bike
    fairing = "frt-fairing:001%1"
    assert area_of(air, part=fairing) == pytest.approx(area_of(bike, part=fairing), rel=0.1)

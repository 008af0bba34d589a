"""What speeds up a long run changes no result, and keeps to its budget."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh

import headrace
from headrace.geometry import Box, Tessellation


@pytest.fixture
def budget():
    before = headrace.get_index_budget()
    yield
    headrace.set_index_budget(before)


def ring():
    return Tessellation(trimesh.creation.torus(1, 0.4, major_sections=48, minor_sections=24))


def draw(shape, seed, count=50_000, dtype="float32"):
    sample = shape.sample_interior(count, compute_sdf_derivatives=True, seed=seed, dtype=dtype)
    return np.hstack(list(sample.values()))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("in_tunnel", [False, True])
def test_threads_that_warm_a_shape_together_get_the_cold_bits(budget, dtype, in_tunnel):
    def make():
        return Box((-4, -4, -4), (4, 4, 4)) - ring() if in_tunnel else ring()

    headrace.set_index_budget(0)
    cold = make()
    expected = [draw(cold, seed, dtype=dtype) for seed in range(4)]
    headrace.set_index_budget(1 << 30)
    shared = make()
    with ThreadPoolExecutor(4) as pool:
        for call, found in enumerate(
            pool.map(lambda i: draw(shared, i % 4, dtype=dtype), range(32))
        ):
            assert np.array_equal(found, expected[call % 4])


def test_the_budget_is_checked(budget):
    headrace.set_index_budget(12345)
    assert headrace.get_index_budget() == 12345
    with pytest.raises(ValueError, match="negative"):
        headrace.set_index_budget(-1)
    with pytest.raises(TypeError, match="integer"):
        headrace.set_index_budget("1 GB")


@pytest.mark.parametrize(("text", "output"), [("1000", "1000"), ("1G", "whole number of bytes")])
def test_the_budget_comes_from_the_environment(text, output):
    result = subprocess.run(
        [sys.executable, "-c", "import headrace; print(headrace.get_index_budget())"],
        env=os.environ | {"HEADRACE_INDEX_BUDGET": text},
        capture_output=True,
        text=True,
    )
    assert output in result.stdout + result.stderr

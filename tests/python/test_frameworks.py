"""The loader with PyTorch and JAX, and Sym's datapipe."""

import importlib.util

import numpy as np
import pytest

from headrace import GeometrySource, Loader
from headrace.geometry.geometry_dataloader import GeometryDatapipe
from solids import spheres

SOURCE = GeometrySource(spheres(5), 16)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_tensors_share_the_loaders_memory(torch):
    loader = Loader(SOURCE, 2, framework="torch", device=torch.device("cpu"))
    for batch, arrays in zip(loader, Loader(SOURCE, 2), strict=True):
        for name, array in arrays.items():
            assert torch.equal(batch[name], torch.tensor(array))
            assert loader._convert(array).data_ptr() == array.ctypes.data


def test_cuda_gives_the_same_batches_or_a_clear_error(torch):
    if not torch.cuda.is_available():
        with pytest.raises(ValueError, match="needs a CUDA GPU, and PyTorch finds none"):
            Loader(SOURCE, framework="torch", device="cuda")
        with pytest.warns(UserWarning, match="pin_memory has no effect"):
            Loader(SOURCE, framework="torch", pin_memory=True)
        return
    assert next(iter(Loader(SOURCE, framework="torch", pin_memory=True)))["x"].is_pinned()
    on_gpu = list(Loader(SOURCE, 2, framework="torch", device="cuda"))
    for batch, arrays in zip(on_gpu, Loader(SOURCE, 2), strict=True):
        assert batch["x"].is_cuda
        assert np.array_equal(batch["x"].cpu(), arrays["x"])


@pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="JAX is not installed")
def test_jax_arrays_share_the_loaders_memory(run_python):
    # In a process of its own, since later tests fork.
    script = """
        import jax, numpy as np, pytest, headrace, solids
        for count, batch_size in ((16, 2), (100_000, 1)):
            source = headrace.GeometrySource(solids.spheres(1), count)
            loader = headrace.Loader(source, batch_size, framework="jax")
            ((batch,), (arrays,)) = loader, headrace.Loader(source, batch_size)
            assert all(isinstance(value, jax.Array) for value in batch.values())
            assert all(np.array_equal(batch[name], arrays[name]) for name in arrays)
            print(loader._convert(arrays["x"]).unsafe_buffer_pointer() == arrays["x"].ctypes.data)
        with pytest.raises(ValueError, match="needs a CUDA GPU"):
            headrace.Loader(source, framework="jax", device="cuda")
    """
    assert run_python(script, JAX_PLATFORMS="cpu").split() == ["True", "True"]


@pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="JAX is not installed")
def test_jax_batches_go_where_the_model_is_or_where_they_are_sent(run_python):
    script = """
        import jax, numpy as np, headrace, solids
        def first(device):
            source = headrace.GeometrySource(solids.spheres(4), 3)
            return next(iter(headrace.Loader(source, 4, framework="jax", device=device)))["x"]
        second = jax.devices()[1]
        assert (jax.device_put(1.0, second) * first(None)).devices() == {second}
        assert first(second).committed and first(second).devices() == {second}
        mesh = jax.sharding.Mesh(np.array(jax.devices()), ["data"])
        sharded = first(jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("data")))
        assert np.array_equal(sharded, first(None))
        print([shard.data.shape[0] for shard in sharded.addressable_shards])
    """
    two = "--xla_force_host_platform_device_count=2"
    assert run_python(script, JAX_PLATFORMS="cpu", XLA_FLAGS=two) == "[2, 2]"


def test_the_datapipe_finds_its_rank(torch, monkeypatch):
    pipe = GeometryDatapipe(spheres(6), 1, 1)
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "3")
    assert len(list(pipe)) == 2


def test_a_missing_framework_says_how_to_get_it(run_python):
    script = """
        import sys, headrace
        sys.modules["torch"] = None
        try:
            headrace.Loader(headrace.ArraySource({"a": [1]}), framework="torch")
        except ImportError as error:
            print(error)
    """
    assert "pip install 'headrace[torch]'" in run_python(script)


def test_the_datapipe_has_syms_form_and_flips_the_interior(torch):
    pipe = GeometryDatapipe(spheres(5), 2, 50, ["x", "sdf"], "volume", flip_interior=True)
    steps = list(pipe)
    assert len(steps) == len(pipe) == 2
    for (batch,) in steps:
        assert {name: tuple(t.shape) for name, t in batch.items()} == dict.fromkeys(
            ["x", "sdf"], (2, 50, 1)
        )
        assert batch["sdf"].dtype == torch.float32
        assert batch["sdf"].max() <= 0


def test_the_datapipes_ranks_take_equal_steps_and_mix_their_shards(torch):
    pipes = [GeometryDatapipe(spheres(5), 1, 1, process_rank=r, world_size=2) for r in range(2)]
    seen_by_first = set()
    for _ in range(12):
        first, second = (
            [round(sum(b[axis].item() ** 2 for axis in "xyz") ** 0.5) for (b,) in pipe]
            for pipe in pipes
        )
        assert (len(first), len(second), len({*first, *second})) == (2, 2, 4)
        seen_by_first.update(first)
    assert seen_by_first == {1, 2, 3, 4, 5}

"""The CUDA back end, with the host standing in for a GPU, and on a real one if there is any."""

import ctypes
import gc
import pickle
import types

import numpy as np
import pytest

import headrace
import solids
from headrace import _xla_loans
from headrace.geometry import Box, Circle, Sphere, Tessellation

NO_GPU = ("there is no CUDA GPU", "this headrace was built without CUDA")


def has_gpu():
    try:
        Sphere((0, 0, 0), 1).sample_boundary(0, backend="cuda")
    except RuntimeError as error:
        if str(error).startswith(NO_GPU):
            return False
        raise
    return True


@pytest.fixture(params=["host", "gpu"])
def device(request, monkeypatch):
    """Where PyTorch finds the back end's arrays."""
    monkeypatch.setenv("HEADRACE_CUDA_ON_HOST", "1" if request.param == "host" else "0")
    if request.param == "gpu" and not has_gpu():
        pytest.skip("there is no CUDA GPU")
    return "cpu" if request.param == "host" else "cuda"


def torch_on(device):
    torch = pytest.importorskip("torch")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("this PyTorch has no CUDA")
    return torch


def assert_agree(on_gpu, on_cpu):
    assert list(on_gpu) == list(on_cpu)
    for name, expected in on_cpu.items():
        assert (on_gpu[name].shape, on_gpu[name].dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(np.asarray(on_gpu[name]), expected, atol=1e-4, err_msg=name)


@pytest.mark.usefixtures("device")
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_samples_are_the_cpus(box, dtype):
    shape = box - Sphere(solids.LOW, "r", {"r": (0.2, 0.6)})
    for method, options in {
        shape.sample_boundary: {"criteria": "x < 1 + r", "sequence": "sobol"},
        shape.sample_interior: {"compute_sdf_derivatives": True},
        shape.sample_near_surface: {"sigma": 0.1},
    }.items():
        found = method(500, seed=1, dtype=dtype, backend="cuda", **options)
        assert all(isinstance(column, headrace.GpuArray) for column in found.values())
        assert_agree(found, method(500, seed=1, dtype=dtype, **options))


def test_calls_that_are_large_enough_to_be_sorted_keep_the_cpus_order(device):
    corners = np.array([[0, 0, 0], [3, 0.2, 0], [0.1, 2, 0], [0.3, 0.2, 1]])
    wedge = Tessellation.from_arrays(corners, [[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])
    count = 700_000 if device == "cuda" else 3000

    def batch(backend):
        shapes = [wedge, wedge.scale(2), wedge]
        source = headrace.GeometrySource(shapes, count, sample_type="volume", backend=backend)
        (found,) = headrace.Loader(source, 3)
        return {name: found[name] for name in ("x", "y", "z", "sdf")}

    assert_agree(batch("cuda"), batch("cpu"))
    expected = wedge.sample_interior(count, seed=0, dtype="float32")
    assert_agree(wedge.sample_interior(count, seed=0, dtype="float32", backend="cuda"), expected)


@pytest.mark.usefixtures("device")
def test_distances_equal_the_closed_form(box):
    points = np.random.default_rng(0).uniform(-2, 4, (2000, 3))
    sdf = box.signed_distance(points, backend="cuda")
    np.testing.assert_allclose(sdf, solids.box_distance(points)[0], atol=1e-12)
    assert np.array_equal(box.contains(points, backend="cuda"), np.asarray(sdf) > 0)
    np.testing.assert_allclose(box.sdf_grid(9, backend="cuda"), box.sdf_grid(9), atol=1e-6)

    disc = Circle((0, 0), "r")
    found = disc.sdf({"x": [[3], [0]], "y": [[4], [1]], "r": [[1], [3]]}, {}, True, backend="cuda")
    np.testing.assert_allclose(np.hstack(list(found.values())), [[-4, -0.6, -0.8], [2, 0, -1]])
    with pytest.raises(ValueError, match="point 1 has z = nan"):
        box.signed_distance([[0, 0, 0], [0, 0, np.nan]], backend="cuda")


@pytest.mark.usefixtures("device")
def test_points_may_be_on_the_gpu_already():
    ball = Sphere((0, 0, 0), 1)
    _, directions = ball.signed_distance(np.float32([[2, 0, 0], [0, 3, 4]]), True, backend="cuda")
    bigger = Sphere((0, 0, 0), 3).signed_distance(directions, backend="cuda")
    assert bigger.dtype == np.float32
    np.testing.assert_allclose(bigger, [2, 2], atol=1e-6)


class ClaimsToBeOnGpu:
    """Another library's array, for the host's stand-in."""

    def __init__(self, array):
        self.array = array

    def __dlpack_device__(self):
        return 2, 0

    def __dlpack__(self, **_):
        capsule = self.array.__dlpack__()
        address_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
            ("PyCapsule_GetPointer", ctypes.pythonapi)
        )
        # A DLTensor starts with a pointer to its data, and then the type of its device.
        ctypes.c_int32.from_address(address_of(capsule, b"dltensor") + 8).value = 2
        return capsule


def test_another_librarys_points_are_read_in_place(device, box):
    points = np.random.default_rng(1).uniform(-2, 4, (100, 3))
    share = ClaimsToBeOnGpu
    if device == "cuda":
        torch = torch_on(device)
        share = lambda array: torch.from_numpy(array).cuda()  # noqa: E731
    sdf = box.signed_distance(share(points), backend="cuda")
    if device == "cuda":
        assert sdf.is_cuda  # A tensor gives a tensor.
        sdf = sdf.cpu()
    np.testing.assert_allclose(sdf, solids.box_distance(points)[0], atol=1e-12)
    by_column = share(np.asfortranarray(points))
    if device == "cuda":
        assert torch.equal(box.signed_distance(by_column, backend="cuda").cpu(), sdf)
    else:
        with pytest.raises(TypeError, match="must be contiguous"):
            box.signed_distance(by_column, backend="cuda")


def test_pytorch_shares_the_elements_and_keeps_them_alive(device, box):
    torch = torch_on(device)
    column = box.sample_interior(1000, seed=0, backend="cuda")["x"]
    tensor = torch.from_dlpack(column)
    assert tensor.device.type == device
    assert torch.from_dlpack(column).data_ptr() == tensor.data_ptr()
    assert torch.from_dlpack(column.__dlpack__(copy=True)).data_ptr() != tensor.data_ptr()
    del column
    gc.collect()
    for seed in range(100):  # Enough that the pool reuses what it may.
        box.sample_interior(1000, seed=seed + 1, backend="cuda")
    np.testing.assert_allclose(tensor.cpu(), box.sample_interior(1000, seed=0)["x"], atol=1e-12)


def test_an_imported_array_is_asked_to_order_our_stream(monkeypatch, box):
    monkeypatch.setenv("HEADRACE_CUDA_ON_HOST", "1")
    streams = []

    class Watched(ClaimsToBeOnGpu):
        def __dlpack__(self, stream=None, **_):
            streams.append(stream)
            return super().__dlpack__()

    box.signed_distance(Watched(np.zeros((3, 3))), backend="cuda")
    assert streams == [1]


def test_what_jax_borrowed_is_kept_until_a_later_computation_is_ready(monkeypatch, box):
    jax = pytest.importorskip("jax")
    monkeypatch.setenv("HEADRACE_CUDA_ON_HOST", "1")
    ready = []
    fence = types.SimpleNamespace(is_ready=lambda: bool(ready))

    def borrow():
        column = box.sample_interior(8, dtype="float32", backend="cuda")["x"]
        assert jax.numpy.from_dlpack(column).sum() == pytest.approx(np.asarray(column).sum())
        elements = column._elements
        del column
        gc.collect()
        return elements

    assert _xla_loans._fence_on(None).block_until_ready() == 1
    monkeypatch.setattr(_xla_loans, "_fence_on", lambda _: fence)
    first = borrow()
    borrow()
    assert any(loan[0] is first for loan in _xla_loans._fenced)
    ready.append(True)
    borrow()
    assert not any(loan[0] is first for loan in _xla_loans._fenced)


def test_a_buffer_outlasts_work_that_is_queued_on_another_stream(device, box):
    torch = torch_on(device)
    if device == "cpu":
        pytest.skip("the host has no streams")
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(2_000_000_000)
        doubled = 2 * torch.from_dlpack(box.sample_interior(1000, seed=0, backend="cuda")["x"])
        for seed in range(100):
            box.sample_interior(1000, seed=seed + 1, backend="cuda")
        found = doubled.cpu()
    np.testing.assert_allclose(found, 2 * box.sample_interior(1000, seed=0)["x"], atol=1e-12)


@pytest.mark.parametrize("library", ["jax.numpy", "cupy"])
def test_other_libraries_take_the_arrays(device, box, library):
    if device == "cpu" and library == "cupy":
        pytest.skip("CuPy needs a GPU")
    module = pytest.importorskip(library)
    if device == "cuda" and library != "cupy" and module.zeros(1).device.platform == "cpu":
        pytest.skip("this JAX has no CUDA")
    column = box.sample_boundary(50, seed=0, dtype="float32", backend="cuda")["y"]
    assert module.from_dlpack(column).tolist() == np.asarray(column).tolist()


@pytest.mark.parametrize("sample_type", ["surface", "volume", "near_surface"])
def test_a_loader_gives_the_cpus_batches(device, box, sample_type, tmp_path):
    torch_on(device)
    solids.write_box(tmp_path / "box.obj", 2)
    shapes = [box, Sphere((0, 0, 0), 1), tmp_path / "box.obj", box - Sphere(solids.LOW, 0.8), box]
    options = {"sample_type": sample_type, "sigma": 0.1 if sample_type == "near_surface" else None}

    def batches(backend, combine):
        source = combine(headrace.GeometrySource(shapes, 64, backend=backend, **options))
        source = pickle.loads(pickle.dumps(source))
        return list(headrace.Loader(source, 3, shuffle=True, framework="torch", device=device))

    for combine in (
        lambda source: source.repeat(2),
        lambda source: source.cache().map(dict),
        lambda source: headrace.side_by_side({"a": source, "b": source}),
        lambda source: headrace.concatenate([source, source]),
    ):
        for found, expected in zip(batches("cuda", combine), batches("cpu", combine), strict=True):
            assert all(tensor.device.type == device for tensor in found.values())
            assert_agree(
                {name: tensor.cpu().numpy() for name, tensor in found.items()},
                {name: tensor.cpu().numpy() for name, tensor in expected.items()},
            )


def test_a_jax_loader_and_a_parameter_that_is_a_function(device):
    jax = pytest.importorskip("jax")
    if device == "cuda" and jax.default_backend() == "cpu":
        pytest.skip("this JAX has no CUDA")
    disc = Circle((0, 0), "r", {"r": lambda n: np.full((n, 1), 2.0)})
    (batch,) = headrace.Loader(
        headrace.GeometrySource([disc] * 2, 9, backend="cuda"), 2, framework="jax"
    )
    assert isinstance(batch["x"], jax.Array)
    np.testing.assert_allclose(np.hypot(batch["x"], batch["y"]), np.full((2, 9, 1), 2), rtol=1e-6)


@pytest.mark.usefixtures("device")
def test_a_faulty_item_is_named(box, tmp_path):
    source = headrace.GeometrySource([box, tmp_path / "absent.stl"], 8, backend="cuda")
    with pytest.raises(FileNotFoundError, match=r"absent\.stl"):
        list(headrace.Loader(source, 2))
    with pytest.warns(headrace.SkippedItemWarning):
        (batch,) = headrace.Loader(source, 2, skip_errors=True)
    assert (batch["x"].shape, batch["mask"].tolist()) == ((2, 8, 1), [True, False])


def test_the_datapipe(device, box):
    torch = torch_on(device)
    options = {"requested_vars": ["sdf", "x"], "sample_type": "volume", "device": device}
    ((found,),) = headrace.GeometryDatapipe([box, box], 2, 30, backend="cuda", **options)
    ((expected,),) = headrace.GeometryDatapipe([box, box], 2, 30, **options)
    assert list(found) == ["sdf", "x"]
    torch.testing.assert_close(found, expected)


@pytest.mark.usefixtures("device")
def test_the_command(run, tmp_path):
    solids.write_box(tmp_path / "box.obj")
    for backend in ("cpu", "cuda"):
        run(f"sample box.obj --interior 99 --backend {backend} -o {backend}.npz", cwd=tmp_path)
    assert_agree(dict(np.load(tmp_path / "cuda.npz")), dict(np.load(tmp_path / "cpu.npz")))
    run("sample box.obj --interior 9 --backend gpu -o no.npz", cwd=tmp_path, status=2)


def test_a_callable_is_refused(box):
    with pytest.raises(RuntimeError, match="callable as a criterion"):
        box.sample_interior(5, criteria=lambda invar, _: invar["x"] > 0, backend="cuda")
    with pytest.raises(RuntimeError, match="callable as a criterion"):
        headrace.GeometrySource([box], criteria=lambda invar, _: invar["x"] > 0, backend="cuda")


@pytest.mark.usefixtures("device")
def test_running_out_of_memory_says_so_and_spoils_nothing():
    cube = Box((0, 0, 0), (1, 1, 1))
    with pytest.raises(RuntimeError, match="GPU is out of memory"):
        cube.sample_interior(2**47, backend="cuda")
    assert len(cube.sample_interior(3, backend="cuda")["x"]) == 3


def test_no_gpu_says_so(run_python):
    script = """
        import solids
        try:
            solids.box().sample_boundary(1, backend="cuda")
        except RuntimeError as error:
            print(error)
    """
    said = run_python(script, CUDA_VISIBLE_DEVICES="", HEADRACE_CUDA_ON_HOST="0")
    assert said.startswith(NO_GPU)


@pytest.mark.usefixtures("device")
def test_a_forked_child_is_told(run_python):
    script = """
        import os, warnings
        import solids
        warnings.simplefilter("ignore")
        box = solids.box()
        column = box.sample_boundary(1, backend="cuda")["x"]
        if os.fork() == 0:
            for use in (lambda: box.sample_boundary(1, backend="cuda"), column.__array__):
                try:
                    use()
                except RuntimeError as error:
                    print("inherited through fork" in str(error), flush=True)
            del column
            print(len(box.sample_boundary(2)["x"]), flush=True)
            os._exit(0)
        os.wait()
    """
    assert run_python(script).split() == ["True", "True", "2"]

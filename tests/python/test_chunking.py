"""Chunked evaluation, against the same function on the whole. C++ checks the slices further."""

import collections
import itertools
import math
import tracemalloc

import numpy as np
import pytest

from headrace import chunking
from headrace.chunking import chunk_layer, chunk_slice, minimal_slices

Pair = collections.namedtuple("Pair", "first second")


def values(*shape, seed=0):
    return np.random.default_rng(seed).integers(-9, 9, shape).astype(np.float32)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(params=["numpy", "torch"])
def mutable(request):
    """Copies a NumPy array into a library whose arrays can be written to."""
    return np.array if request.param == "numpy" else pytest.importorskip("torch").tensor


@pytest.fixture(params=["numpy", "torch", "jax.numpy"])
def array(request):
    module = pytest.importorskip(request.param)
    return module.tensor if request.param == "torch" else module.array


def assert_same(found, due):
    assert type(found) is type(due)
    if isinstance(due, dict):
        assert list(found) == list(due)
        found, due = list(found.values()), list(due.values())
    if isinstance(due, list | tuple):
        for ours, theirs in zip(found, due, strict=True):
            assert_same(ours, theirs)
    elif due is not None:
        np.testing.assert_array_equal(np.asarray(found), np.asarray(due), strict=True)


def nested(a, more, absent=None):
    b, c = more["b"][0], more["pair"].second
    total = a * b + c
    return {"sum": total.sum(-1), "more": [total, (Pair(total > 0, absent),)]}


@pytest.mark.parametrize("size", [1, 5, 100, "auto"])
def test_nested_inputs_are_broadcast_and_nested_outputs_restored(array, size):
    a, b, c = array(values(3, 1, 2)), array(values(1, 4, 2, seed=1)), array(values(1, 1, 1))
    inputs = {"a": a, "more": {"b": [b], "pair": Pair(a, c)}, "absent": None}
    assert_same(chunk_layer(nested, inputs, size, 2), nested(**inputs))


def test_random_shapes_strides_and_sizes(mutable):
    rng = np.random.default_rng(0)
    for seed in range(150):
        dims = rng.integers(0 if seed % 10 == 0 else 1, 5, rng.integers(0, 4))
        a, b = (values(*np.where(rng.random(len(dims)) < 0.3, 1, dims), 2, seed=seed) for _ in "ab")
        inputs = {"a": mutable(a.T.copy()).swapaxes(0, -1) if a.ndim < 4 else mutable(a)}
        inputs["b"] = mutable(b)
        size, rows = int(rng.integers(1, 12)), []

        def layer(a, b, rows=rows):
            assert a.shape == b.shape
            rows.append(len(a))
            return a - 2 * b

        assert_same(chunk_layer(layer, inputs, size, len(dims), seed % 2), mutable(a - 2 * b))
        whole, rest = divmod((a - b).size // 2, size)
        assert rows == ([size] * whole + [rest] * (rest > 0) or [0])


def test_an_empty_batch_has_the_layers_shapes(array):
    inputs = {"a": array(values(0, 1, 3)), "b": array(values(1, 4, 3))}
    result = chunk_layer(lambda a, b: [(a + b)[:, :2]], inputs, 2, 2)
    assert_same(result, [array(values(0, 4, 2))])


@pytest.mark.parametrize("add", [False, True])
@pytest.mark.parametrize("transposed", [False, True])
def test_out_receives_the_result_in_place(mutable, add, transposed):
    x, before = values(3, 5, 2), values(3, 5, 2, seed=1)
    target = mutable(before.swapaxes(0, 1).copy()).swapaxes(0, 1) if transposed else mutable(before)
    out = {"twice": [target]}
    result = chunk_layer(lambda x: {"twice": [2 * x]}, {"x": mutable(x)}, 4, 2, False, out, add)
    assert result is out
    assert_same(target, mutable(2 * x + add * before))


def test_out_may_be_an_input_or_of_another_library(torch):
    x = torch.ones(2, 3)
    chunk_layer(lambda x: 3 * x, {"x": x}, 4, 2, _out=x, _add_into_out=True)
    out = chunk_layer(lambda x: x, {"x": x}, 4, 2, _out=np.zeros((2, 3)))
    assert out.tolist() == x.tolist() == [[4] * 3] * 2


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ([np.zeros((2, 3, 4)), np.zeros((3, 2, 4))], r"_out\[1\] has the shape \(3, 2, 4\)"),
        ([np.zeros((2, 3, 4)), np.zeros((6, 4))], r"must start with \(2, 3\)"),
        ([np.zeros((2, 3, 4)), np.zeros((2, 3, 1, 4))], r"cannot hold .* shape \(2, 3, 4\)"),
        ([np.zeros((2, 3, 4)), np.zeros((2, 3, 4), int)], "int64 .* cannot hold"),
        ([np.zeros((2, 3, 4))], r"has \[0\], \[1\], but _out has \[0\]"),
    ],
)
def test_an_out_that_does_not_fit_is_refused_and_left_alone(mutable, out, message):
    out = [mutable(each) for each in out]
    with pytest.raises(ValueError, match=message):
        chunk_layer(lambda x: [x, x], {"x": mutable(np.ones((2, 3, 4)))}, 2, 2, _out=out)
    assert not out[0].any()


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        ({"chunk_size": 0}, ValueError, "chunk_size is 0"),
        ({"chunk_size": -1}, ValueError, "at least 1"),
        ({"chunk_size": 2.0}, TypeError, "chunk_size must be an integer"),
        ({"chunk_size": "big"}, ValueError, "'auto'"),
        ({"memory_budget": 100}, ValueError, "for an automatic chunk_size"),
        ({"no_batch_dims": 3}, ValueError, r"inputs\['x'\] has the shape \(5, 2\)"),
        ({"no_batch_dims": -1}, ValueError, "negative"),
        ({"inputs": {}}, ValueError, "no array"),
        ({"inputs": [values(5)]}, TypeError, "a dict"),
        ({"inputs": {"x": [values(5), 3]}}, TypeError, r"inputs\['x'\]\[1\] must be an array"),
        ({"inputs": {"x": values(5), "y": values(4)}}, ValueError, "5 in .*'x'.* but 4 in"),
        ({"layer": lambda x: x[:1]}, ValueError, r"\(1, 2\) for a chunk of 2 rows"),
        ({"layer": lambda x: {"s": x.sum()}}, ValueError, r"\['s'\] has the shape \(\)"),
        ({"layer": lambda x: x @ x.T}, ValueError, "must not depend on the chunk"),
        ({"layer": lambda x: [x] * len(x)}, ValueError, "but its first has"),
        ({"layer": lambda x: None}, ValueError, "no array"),
        ({"layer": lambda x: "text"}, TypeError, "output must be an array"),
    ],
)
def test_bad_calls_are_refused(change, error, message):
    call = {"layer": lambda x: x, "inputs": {"x": values(5, 2)}, "chunk_size": 2}
    with pytest.raises(error, match=message):
        chunk_layer(**call | {"no_batch_dims": 1} | change)


@pytest.mark.parametrize("strides", [None, (10, 2, 1), (2, 6, 1)])
def test_gradients_reach_parameters_and_weights(torch, strides):
    a = torch.nn.Parameter(torch.randn(3, 1, 4, dtype=torch.float64))
    b = torch.nn.Parameter(torch.randn(5, 3, 4, dtype=torch.float64))
    linear = torch.nn.Linear(4, 2).double()

    def layer(a, b):
        return linear(a * b).tanh()

    inputs = {"a": a, "b": b.transpose(0, 1)}
    out = strides and torch.empty_strided((3, 5, 2), strides, dtype=torch.float64).zero_()
    found, due = (
        torch.autograd.grad(y.square().sum(), [a, b, linear.weight])
        for y in (chunk_layer(layer, inputs, 4, 2, _out=out, _add_into_out=True), layer(**inputs))
    )
    torch.testing.assert_close(found, due)


def test_jax_can_differentiate_and_compile_it():
    jax = pytest.importorskip("jax")
    a, b = jax.numpy.array(values(3, 1)), jax.numpy.array(values(1, 4))

    def total(a):
        return chunk_layer(lambda a, b: a * b, {"a": a, "b": b}, "auto", 2, max_chunk_size=5).sum()

    assert jax.jit(jax.grad(total))(a).tolist() == [[b.sum()]] * 3
    with pytest.raises(TypeError, match="_out is a JAX array"):
        chunk_layer(lambda a: a, {"a": a}, 2, 1, _out=a)


def test_broadcast_inputs_are_not_expanded():
    inputs = {"a": values(512, 1, 256), "b": values(1, 512, 256, seed=1)}
    tracemalloc.start()
    result = chunk_layer(lambda a, b: (a * b).sum(-1), inputs, 700, 2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 << 20
    assert_same(result, inputs["a"][:, 0] @ inputs["b"][0].T)


def test_nor_are_their_gradients(torch):
    a, b = (torch.ones(shape, requires_grad=True) for shape in [(64, 1, 64), (1, 64, 64)])
    with torch.profiler.profile(profile_memory=True) as profile:
        chunk_layer(lambda a, b: (a + b).sum(-1), {"a": a, "b": b}, 200, 2).sum().backward()
    largest = max(event.self_cpu_memory_usage for event in profile.events())
    assert 0 < largest < 64**3 * 4 / 10
    assert (a.grad == 64).all()


def test_slices_cover_a_range():
    assert minimal_slices(3, 14, (4, 4)) == [np.s_[0:1, 3:4], np.s_[1:3, 0:4], np.s_[3:4, 0:2]]
    assert minimal_slices(5, 5, (4, 4)) == []
    with pytest.raises(ValueError, match="within the 16 rows"):
        minimal_slices(0, 17, (4, 4))


@pytest.mark.parametrize("no_batch_dims", range(4))
def test_chunk_slice_equals_flattening_and_slicing(mutable, no_batch_dims):
    t = mutable(values(3, 2, 2)).swapaxes(0, 1)
    flat = t.reshape((math.prod(t.shape[:no_batch_dims]), *t.shape[no_batch_dims:]))
    for start, end in itertools.product(range(-2, len(flat) + 2), repeat=2):
        assert_same(chunk_slice(t, start, end, no_batch_dims), flat[start:end])


@pytest.mark.parametrize("library", ["numpy", "torch"])
def test_auto_halves_after_running_out_of_memory(library):
    empty, sizes = pytest.importorskip(library).empty, []

    def layer(x):
        sizes.append(len(x))
        empty(2**58 if len(x) > 9 else 0)
        return x

    x, out = values(30), np.ones(30, np.float32)
    chunk_layer(layer, {"x": x}, "auto", 1, _out=out, _add_into_out=True, max_chunk_size=20)
    assert sizes == [20, 10] + [5] * 6
    assert_same(out, x + 1)


@pytest.mark.parametrize(
    ("error", "size", "calls"),
    [(MemoryError, "auto", 4), (MemoryError, 8, 1), (KeyError, "auto", 1)],
)
def test_other_failures_pass_through(error, size, calls):
    sizes = []

    def layer(x):
        sizes.append(len(x))
        raise error

    with pytest.raises(error):
        chunk_layer(layer, {"x": values(8)}, size, 1)
    assert sizes == [8, 4, 2, 1][:calls]


def test_auto_finds_a_size_under_a_budget(array):
    wide, sizes = array(np.ones((1, 25_000), np.float32)), []

    def layer(x):
        sizes.append(len(x))
        return (x * wide).sum(-1)  # 100 kB a row.

    x = values(24, 1)
    result = chunk_layer(layer, {"x": array(x)}, "auto", 1, memory_budget=690_000)
    assert_same(result, array(25_000 * x[:, 0]))
    assert 4 <= max(sizes) <= 6
    with pytest.raises(ValueError, match="a single row needs"):
        chunk_layer(layer, {"x": array(x)}, "auto", 1, memory_budget=50_000)


def test_trees_keep_their_form():
    tree = {"a": [1, (2, Pair(3, {}))], "b": {"c": 4}}
    due = {"a": ["1", ("2", Pair("3", {}))], "b": {"c": "4"}}
    assert repr(chunking.tree_map(str, tree, int)) == repr(due)
    assert chunking.dict_map(str, tree, int) == due
    assert chunking.tensor_tree_map(len, (values(2), {"a": values(3)})) == (2, {"a": 3})
    with pytest.raises(TypeError, match=r"tree\['a'\]\[0\] must be .* str, not int"):
        chunking.tree_map(str, tree, str)
    with pytest.raises(TypeError, match="must be an array"):
        chunking.tensor_tree_map(str, tree)


def test_only_the_final_dimensions_change(array):
    t = values(2, 3, 4, 5)
    assert_same(chunking.permute_final_dims(array(t), (2, 0, 1)), array(t.transpose(0, 3, 1, 2)))
    assert_same(chunking.permute_final_dims(array(t), []), array(t))
    assert_same(chunking.flatten_final_dims(array(t), 2), array(t.reshape(2, 3, 20)))
    assert chunking.flatten_final_dims(array(t[:0]), 3).shape == (0, 60)
    with pytest.raises(ValueError, match="each of 0 to 1 once"):
        chunking.permute_final_dims(array(t), (1, 2))
    with pytest.raises(ValueError, match="no_dims is 5"):
        chunking.flatten_final_dims(array(t), 5)


def test_add_is_in_place_only_on_request(mutable):
    a = mutable([1, 2])
    assert (chunking.add(a, a, False).tolist(), a.tolist()) == ([2, 4], [1, 2])
    assert chunking.add(a, a, True) is a
    assert a.tolist() == [2, 4]


def test_fp16_is_enabled_only_under_such_an_autocast(torch):
    assert not chunking.is_fp16_enabled()
    for dtype in (torch.float16, torch.bfloat16):
        with torch.autocast("cpu", dtype):
            assert chunking.is_fp16_enabled() == (dtype == torch.float16)


def test_the_budget_holds_for_chunks_that_copy_their_broadcast_inputs():
    a, b = np.ones((4, 1, 256), np.float32), np.ones((1, 512, 256), np.float32)
    sizes = []

    def dot(a, b):
        sizes.append(len(a))
        return (a * b).sum(-1)

    chunking.chunk_layer(dot, {"a": a, "b": b}, "auto", 2, memory_budget=60_000)
    assert 5 < max(sizes) <= 60_000 / (3 * 1024)

"""GeometrySource, ArraySource and their combinations."""

import gc
import pickle
import threading
import weakref

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import headrace
import solids
from headrace import ArraySource, GeometrySource, Loader
from headrace.geometry import Circle, Sphere
from solids import same_bits, spheres, vectors, write_box


def radii(source):
    return [round(float(np.linalg.norm(vectors(item)[0]))) for item in source]


def upper_half(invar, params):
    return invar["z"] > 2.5


def doubled(item):
    item["x"] *= 2
    return {"x": item["x"], "count": len(item["x"])}


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({}, "x y z normal_x normal_y normal_z area"),
        ({"sample_type": "volume"}, "x y z sdf sdf__x sdf__y sdf__z area"),
        ({"sample_type": "near_surface", "sigma": 0.1}, "x y z sdf sdf__x sdf__y sdf__z"),
        ({"sample_type": "volume", "flip_interior": True, "bounds": {"x": (0, 4)}}, None),
        ({"sample_type": "volume", "criteria": "sdf > 0.3", "sequence": "sobol"}, None),
    ],
)
def test_each_variable_is_right_and_the_same_when_asked_for_alone(box, options, columns):
    item = GeometrySource([box], 300, **options)[0]
    assert columns is None or list(item) == columns.split()
    assert {(a.shape, a.dtype.name) for a in item.values()} == {((300, 1), "float32")}
    assert_allclose(item.get("sdf", 0), solids.box_distance(vectors(item))[0][:, None], atol=1e-5)
    for name in item:
        assert same_bits(GeometrySource([box], 300, [name], **options)[0], {name: item[name]})


def test_the_options_choose_the_points(box):
    def points(**options):
        return GeometrySource(box, 500, dtype="float64", **options)[0]

    outside = points(sample_type="volume", flip_interior=True, bounds={"x": (0, 4)})
    assert outside["sdf"].max() <= 0
    assert solids.measure(outside) == pytest.approx(solids.VOLUME, rel=0.01)
    assert_array_equal(points(part="inlet")["x"], solids.LOW[0])
    assert points(criteria="y > 1")["y"].min() > 1
    assert points(criteria=upper_half, sample_type="volume")["z"].min() > 2.5
    assert points(parameterization={"t": (5, 6)})["t"].min() >= 5
    near = points(sample_type="near_surface", sigma=0.01, part="inlet")
    assert near["x"].std() == pytest.approx(0.01, rel=0.15)
    fixed = GeometrySource([box, box], quasirandom=True)
    assert same_bits(fixed.fetch(0), fixed.fetch(1, seed=3, epoch=2))


def test_parameters_may_be_functions_and_bounds_formulas():
    disc = Circle((0, 0), "r", {"r": lambda n: np.full((n, 1), 3.0)})
    item = next(iter(Loader(GeometrySource(disc, 20, ["x", "y", "r"]), 1)))
    assert_allclose(np.hypot(item["x"], item["y"]), item["r"], rtol=1e-6)
    ball = Sphere((0, 0, 0), "r", {"r": (1, 2)})
    x = GeometrySource(ball, 900, "x", "volume", bounds={"x": (0, "r / 2")})[0]["x"]
    assert (x.min(), x.max()) == pytest.approx((0, 1), abs=0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            {"requested_vars": ["sdf"]},
            "'sdf'.*on offer: x, y, z, normal_x, normal_y, normal_z, area",
        ),
        ({"requested_vars": []}, "requested_vars is empty"),
        ({"sample_type": "inside"}, "surface, volume, near_surface"),
        ({"flip_interior": True}, "flip_interior is for the sample_type 'volume'"),
        ({"bounds": {"x": (0, 1)}}, "bounds is for"),
        ({"sample_type": "volume", "bounds": {"x": (1, 0)}}, "low end first"),
        ({"sample_type": "volume", "bounds": {"t": (0, 1)}}, "the key 't'"),
        ({"sample_type": "volume", "part": "inlet"}, "part is for"),
        ({"sample_type": "near_surface"}, "needs sigma"),
        ({"sigma": 1}, "sigma is for"),
        ({"num_points": 0}, "num_points is 0"),
        ({"dtype": "int32"}, "float32 or float64"),
        ({"criteria": "x + 1"}, "must be a condition"),
        ({"quasirandom": True, "sequence": "sobol"}, "not both"),
    ],
)
@pytest.mark.parametrize("shape", [Sphere((0, 0, 0), 1), "unread.stl"])
def test_bad_options_are_refused_at_once(shape, options, message):
    with pytest.raises(ValueError, match=message):
        GeometrySource([shape], **options)


def test_paths_are_read_when_needed_and_kept_within_the_budget(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    kept, two_fit = (
        GeometrySource(["a.obj", "b.obj", "c.obj"], cache_bytes=n) for n in (None, 800_000)
    )
    monkeypatch.chdir("/")
    paths = [write_box(tmp_path / f"{name}.obj", i + 1) for i, name in enumerate("abc")]
    for i in (0, 1, 0, 2):
        assert solids.measure(kept[i]) == pytest.approx(solids.AREA * (i + 1) ** 2)
        assert same_bits(two_fit[i], kept[i])
    for path in paths:
        path.unlink()
    assert all(same_bits(two_fit[i], kept[i]) for i in (0, 2))
    assert len(kept[1]["x"]) == 1000
    with pytest.raises(FileNotFoundError, match=r"item 1 .*b\.obj"):
        two_fit[1]


def test_a_shape_file_is_its_shape(tmp_path):
    path = solids.CHECKOUT / "examples/shapes/drilled_block.yaml"
    item = GeometrySource([path], 50, sample_type="volume")[0]
    assert item["sdf"].min() >= 0
    with pytest.raises(ValueError, match=r"item 0 .*drilled_block.*on offer: x, y, z, normal_x"):
        GeometrySource([path], requested_vars=["nope"])[0]


def test_a_loader_tells_of_each_repair_once(tmp_path):
    path = write_box(tmp_path / "mirrored.obj", -1)
    with pytest.warns(headrace.MeshWarning, match="mirrored.obj") as caught:
        list(Loader(GeometrySource([path] * 3, cache_bytes=0).repeat(2)))
    assert [warning.filename for warning in caught] == [__file__]


def test_combinations_hold_the_right_items():
    source = GeometrySource(spheres(10), 4)
    assert radii(source.take(3).repeat(2)) == [1, 2, 3, 1, 2, 3]
    assert radii(source.take(99).select([9, 0])) == [10, 1]
    assert radii(headrace.concatenate([source.take(2), source.select([5])])) == [1, 2, 6]
    parts = source.split(0.8, 0.1, 0.1, seed=1)
    assert [len(part) for part in parts] == [8, 1, 1]
    assert sorted(r for part in parts for r in radii(part)) == list(range(1, 11))
    assert radii(parts[0]) != radii(source.split(0.8, 0.1, 0.1, seed=2)[0])


def test_named_sources_come_side_by_side(box):
    inside = GeometrySource(box, 30, ["x", "sdf"], "volume")
    inlet = GeometrySource(box, 5, ["x"], part="inlet")
    step = headrace.side_by_side({"inside": inside, "inlet": inlet}).repeat(2)
    (batch,) = Loader(step, 2)
    shapes = {name: array.shape[1] for name, array in batch.items() if "/" in name}
    assert shapes == {"inside/x": 30, "inside/sdf": 30, "inlet/x": 5}
    assert_array_equal(batch["inlet/x"], solids.LOW[0])


def test_arrays_are_copied_in_and_out():
    table = np.arange(12.0).reshape(3, 4).T
    source = ArraySource({"t": table, "byte": np.uint8([1, 2, 3, 255]), "half": np.ones(4, "f2")})
    expected = table.copy()
    table[:] = 0
    source[1]["t"][:] = 0
    (batch,) = Loader(source, 4)
    assert_array_equal(batch["t"], expected)
    assert batch["byte"].tolist() == [1, 2, 3, 255]
    assert (batch["byte"].dtype, batch["half"].dtype) == (np.int32, np.float32)


def test_a_cache_makes_each_item_once_and_hands_out_copies():
    threads = []

    def note(item):
        threads.append(threading.get_ident())
        return item

    plain = GeometrySource(spheres(3), 4)
    loader = Loader(plain.map(note).cache().map(doubled))
    for _ in range(3):
        for i, batch in enumerate(loader):
            assert_array_equal(batch["x"][0], 2 * plain[i]["x"])
            assert batch["count"].tolist() == [4]
    assert threads == [threading.get_ident()] * 3


def test_an_epoch_keeps_its_functions_alive_and_a_cycle_through_them_is_collected():
    class Model:
        def prepare(self, item):
            return item

    model = Model()
    model.epoch = iter(Loader(GeometrySource(spheres(3), 4, criteria=None).map(model.prepare)))
    gc.collect()
    assert next(model.epoch)["index"] == 0
    watched = weakref.ref(model)
    del model
    gc.collect()
    assert watched() is None


def test_every_kind_of_source_pickles(box, tmp_path):
    shapes = GeometrySource([box, write_box(tmp_path / "a.obj")], 7, criteria=upper_half)
    halves = GeometrySource(box, 7, None, "volume", bounds={"x": (0, 2)}).repeat(4).split(0.5, 0.5)
    arrays = ArraySource({"a": [1, 2, 3]}).select([2, 0])
    source = headrace.side_by_side(
        {
            "s": shapes.map(doubled).cache(),
            "h": halves[1],
            "a": headrace.concatenate([arrays]).take(2),
        }
    )
    twin = pickle.loads(pickle.dumps(source))
    assert all(same_bits(twin[i], source[i]) for i in range(2))
    Loader(twin).load_state_dict(Loader(source).state_dict())


THREE = ArraySource({"a": [1, 2, 3]})


@pytest.mark.parametrize(
    ("count", "fractions", "sizes"),
    [
        (7, (0.8, 0.1, 0.1), [5, 1, 1]),
        (10, (0.7, 0.2, 0.1), [7, 2, 1]),
        (5, (0, 0.5, 0.5, 0), [0, 3, 2, 0]),
        (2**60 + 1, (0, 1), [0, 2**60 + 1]),
    ],
)
def test_each_part_of_a_split_is_nearest_its_share(count, fractions, sizes):
    assert [len(part) for part in THREE.take(1).repeat(count).split(*fractions)] == sizes


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: GeometrySource([]), ValueError, "no shapes"),
        (lambda: GeometrySource([3]), TypeError, "a shape or a path, not int"),
        (lambda: GeometrySource(spheres(1), airtight=False), ValueError, "for paths"),
        (lambda: ArraySource({"a": [1], "b": [1, 2]}), ValueError, "'b' has 2 rows and 'a' has 1"),
        (lambda: ArraySource({"a": ["text"]}), TypeError, "real numbers"),
        (lambda: THREE[3], IndexError, "no item 3"),
        (lambda: THREE[1:], TypeError, "use select or take"),
        (lambda: THREE[np.arange(2)], TypeError, "use select or take"),
        (lambda: list(THREE.map(lambda item: [][0])), IndexError, "item 0: list index"),
        (lambda: list(Loader(THREE.map(lambda _: next(iter([]))))), RuntimeError, "item 0: StopIt"),
        (lambda: GeometrySource({"a.stl", "b.stl"}), TypeError, "order differs between ranks"),
        (lambda: THREE.take(-1), ValueError, "negative"),
        (lambda: THREE.repeat(0), ValueError, "at least 1"),
        (lambda: THREE.repeat(2**62), ValueError, "too many"),
        (lambda: THREE.select([3]), ValueError, "item 3"),
        (lambda: THREE.split(0.5, 0.4), ValueError, "sum to 0.9"),
        (lambda: THREE.map(len)[0], TypeError, "item 0: .*a dict of arrays, not int"),
        (lambda: headrace.side_by_side({"a": THREE, "b": THREE.take(1)}), ValueError, "one size"),
        (lambda: list(Loader(ArraySource({"mask": [1]}))), ValueError, "rename it"),
    ],
)
def test_misuse_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()

"""random_map, statistics, standardize and augment."""

import json
import pickle

import numpy as np
import pytest
from scipy import stats

import headrace
import solids
import vtk_files as files
from headrace import ArraySource, GeometrySource, Loader, config, graphs, side_by_side
from headrace.geometry import Box, Circle, Rectangle, Sphere, Tessellation
from headrace.results import Result, ResultSource, prepare
from solids import vectors

EVERYTHING = {"rotate": True, "scale": (0.5, 2), "mirror": "y", "translate": 1}


def jitter(item, rng):
    return item | {"noise": np.append(item.get("noise", []), rng.random())}


def fitted(before, after):
    """The rotation or reflection, scale and shift that take one item's points to another's."""
    points = vectors(before).astype(float)
    solution = np.linalg.lstsq(np.c_[points, np.ones(len(points))], vectors(after), None)[0]
    scale = np.linalg.norm(solution[0])
    return solution[:-1].T / scale, scale, solution[-1]


def motions(count, shape=None, **options):
    source = GeometrySource(shape or solids.box(), 8, None, "volume", dtype="float64")
    moved = source.augment(**options)
    found = [fitted(source.fetch(0, epoch=e), moved.fetch(0, epoch=e)) for e in range(count)]
    return map(np.array, zip(*found, strict=True))


@pytest.mark.parametrize("transform", [lambda s: s.random_map(jitter), lambda s: s.augment(True)])
def test_randomness_is_the_same_on_any_ranks_and_after_a_resume(transform):
    source = transform(GeometrySource(solids.spheres(7), 5))
    options = {"shuffle": True, "seed": 3}
    whole = list(Loader(source, 4, **options, prefetch=0))
    copy = pickle.loads(pickle.dumps(source))
    ranks = [Loader(copy, 2, **options, rank=rank, world_size=2) for rank in range(2)]
    for due, *halves in zip(whole, *ranks, strict=True):
        assert solids.same_bits(due, {n: np.concatenate([h[n] for h in halves]) for n in due})
    stopped, resumed = Loader(source, 4, **options), Loader(copy, 4, **options)
    next(iter(stopped))
    resumed.load_state_dict(stopped.state_dict())
    assert solids.same_bits(next(iter(resumed)), whole[1])
    with pytest.raises(ValueError, match="source"):
        Loader(source.augment(), 4, **options).load_state_dict(stopped.state_dict())


def test_each_item_epoch_seed_and_stage_has_random_numbers_of_its_own():
    plain = GeometrySource(solids.spheres(2), 3)
    once = plain.cache().random_map(jitter)
    source = headrace.concatenate([once.repeat(2)]).random_map(jitter)
    noise = [source.fetch(i, seed, epoch)["noise"] for i, seed, epoch in np.ndindex(4, 2, 2)]
    assert len(np.unique(noise)) == 32
    assert source[1]["noise"][0] == once[1]["noise"][0]
    assert np.array_equal(source[1]["x"], plain[1]["x"])


def test_statistics_are_stable_and_leave_out_what_is_not_finite():
    random = np.random.default_rng(0)
    arrays = {"p": 1e9 + random.normal(size=(700, 5, 1)), "U": random.normal(2, 3, (700, 3))}
    arrays |= {"n": np.arange(700), "gaps": np.where(arrays["U"] > 2, np.nan, arrays["U"])}
    source = ArraySource(arrays)
    found = source.statistics(list(arrays))
    for name, values in arrays.items():
        rows = values.reshape(-1, values.shape[-1] if values.ndim > 1 else 1)
        for key in ("mean", "std", "min", "max"):
            np.testing.assert_allclose(found[name][key], getattr(np, "nan" + key)(rows, 0), 1e-7)
    headrace.set_num_threads(1)
    assert source.map(dict).statistics(list(arrays)) == json.loads(json.dumps(found))


def test_statistics_of_results_count_all_rows_and_read_none_of_a_store(tmp_path):
    paths = files.write_runs(tmp_path / "runs", 3)
    prepare(paths, tmp_path / "store")
    rows = [Result.from_file(path).rows() for path in paths]
    drawn = ResultSource(tmp_path / "store", 50).statistics("area")["area"]
    assert drawn["mean"][0] == pytest.approx(8 / 50, rel=0.3)
    bounded = ResultSource(tmp_path / "store", 50, bounds={"x": (0, 1)})
    assert bounded.statistics("x")["x"]["min"][0] >= 0
    for shard in (tmp_path / "store").glob("*/*/c.0.0"):
        shard.write_bytes(b"")
    for given in (paths, tmp_path / "store"):
        source = ResultSource(given, 50, {"speed": "U", "p": "p"}).select([2, 0]).cache()
        found = side_by_side({"a": source}).statistics(["a/speed", "a/p"])
        for name, stored in (("a/speed", "U"), ("a/p", "p")):
            values = np.vstack([rows[2][stored], rows[0][stored]]).astype(float)
            for key, own in found[name].items():
                np.testing.assert_allclose(own, getattr(np, key)(values, 0), 1e-12, 1e-12)


def test_standardize_and_its_inverse(backend):
    plain = GeometrySource([solids.box()] * 3, 500, None, "volume", backend=backend, extra="face")
    found = plain.statistics(["x", "sdf", "area", "face"])
    source = pickle.loads(pickle.dumps(plain.standardize(found)))
    batch, before = (solids.on_host(next(iter(Loader(s, 3)))) for s in (source, plain))
    assert type(source[0]["x"]) is type(plain[0]["x"])
    for name in ("x", "sdf", "face"):
        assert batch[name].dtype == np.float32
        assert (batch[name].mean(), batch[name].std()) == pytest.approx((0, 1), abs=1e-5)
    assert not batch["area"].any()
    for name, values in headrace.unstandardize(batch, found).items():
        np.testing.assert_allclose(values, before[name], atol=1e-6)


def test_a_constant_of_a_float64_store_standardizes_to_zeros_in_float32(tmp_path):
    mesh = files.flow()
    mesh.cell_data["T"] = np.full(mesh.n_cells, 293.15)
    prepare(files.write(mesh, tmp_path / "a.vtu"), tmp_path / "store", dtype="float64")
    source = ResultSource(tmp_path / "store", 9, dtype="float32")
    assert not source.standardize(source.statistics("T"))[0]["T"].any()


@pytest.mark.parametrize("library", ["torch", "jax.numpy"])
def test_unstandardize_keeps_tensors(library):
    module = pytest.importorskip(library)
    found = {"U": {"mean": [1, 2, 3], "std": [2, 0, 4]}, "p": {"mean": 5, "std": 2}}
    columns = {"U": module.ones((2, 4, 3)), "p": module.ones(()), "name": "pump"}
    result = headrace.unstandardize(columns, found)
    assert type(result["U"]) is type(columns["U"])
    assert (result["U"][1, 2].tolist(), result["p"].tolist()) == ([3, 3, 7], 7)
    assert result["name"] == "pump"
    with pytest.raises(ValueError, match="has 2 components"):
        headrace.unstandardize({"U": module.ones((4, 2))}, found)


@pytest.mark.parametrize("epoch", range(4))
def test_augmented_samples_are_samples_of_the_moved_shape(box, epoch, backend):
    options = {"dtype": "float64", "backend": backend}
    sides = {
        "in": GeometrySource(box, 99, ["x", "y", "z", "area"], "volume", **options),
        "near": GeometrySource(
            box, 99, None, "near_surface", sigma=0.3, extra="closest", **options
        ),
        "on": GeometrySource(box, 99, extra="face", **options),
        "edge": GeometrySource(box, 99, None, "edges", dtype="float64"),
    }
    plain = side_by_side(sides)
    before, after = (
        {
            side: {n.removeprefix(f"{side}/"): np.asarray(a) for n, a in item.items()}
            for side in sides
        }
        for item in (s.fetch(0, epoch=epoch) for s in (plain, plain.augment(**EVERYTHING)))
    )
    turn, scale, shift = fitted(before["in"], after["in"])
    faces = solids.FACES[:, :: round(np.linalg.det(turn))]
    moved = Tessellation.from_arrays(scale * solids.VERTICES @ turn.T + shift, faces)
    near, on = after["near"], after["on"]
    sdf, gradient = moved.signed_distance(vectors(near), True)
    np.testing.assert_allclose(near["sdf"][:, 0], sdf, atol=1e-9)
    np.testing.assert_allclose(vectors(near, "sdf__"), gradient, atol=1e-9)
    np.testing.assert_allclose(
        vectors(near, "closest_"), moved.closest_point(vectors(near))["point"]
    )
    hit = moved.closest_point(vectors(on))
    np.testing.assert_allclose(vectors(on, "normal_"), hit["normal"], atol=1e-9)
    assert np.array_equal(on["face"][:, 0], hit["face"])
    measures = [solids.measure(after[side]) for side in ("in", "on", "edge")]
    assert measures == pytest.approx([6 * scale**3, 22 * scale**2, 24 * scale])


def test_fields_turn_as_what_they_are(tmp_path):
    mesh = files.flow(3)
    at = mesh.cell_centers().points
    a, b = np.random.default_rng(0).normal(size=(2, 27, 3))
    outer = a[:, :, None] * a[:, None]
    mesh.cell_data.update({"a": a, "b": b, "curl": np.cross(a, b), "colour": at, "uv": a[:, :2]})
    mesh.cell_data["tensor"] = (a[:, :, None] * b[:, None]).reshape(-1, 9)
    mesh.cell_data["stress"] = outer[:, [0, 1, 2, 0, 1, 0], [0, 1, 2, 1, 2, 2]]
    mesh.cell_data["ijk"] = np.ones((27, 3), int)
    mesh.field_data["wind"] = a[:1]
    path = files.write(mesh, tmp_path / "a.vtu")
    plain = ResultSource(path, None, [*mesh.cell_data, "wind"], dtype="float64")
    source = plain.augment(**EVERYTHING, keep="colour", pseudovectors=["curl"])
    handedness = set()
    for epoch in range(8):
        item = source.fetch(0, epoch=epoch)
        turn, scale, _ = fitted(plain[0], item)
        handedness.add(round(np.linalg.det(turn)))
        u, v = a @ turn.T, b @ turn.T
        due = {"a": u, "wind": u[:1], "curl": np.cross(u, v), "area": plain[0]["area"] * scale**3}
        due["tensor"] = (u[:, :, None] * v[:, None]).reshape(-1, 9)
        due["stress"] = u[:, [0, 1, 2, 0, 1, 0]] * u[:, [0, 1, 2, 1, 2, 2]]
        due |= {name: plain[0][name] for name in ("colour", "p", "ijk", "row", "uv")}
        for name, values in due.items():
            np.testing.assert_allclose(item[name], values, atol=1e-9, err_msg=name)
    assert handedness == {-1, 1}


def test_a_flat_result_turns_its_vectors_of_two_components(tmp_path):
    mesh = files.pv.Plane(i_resolution=3, j_resolution=3)
    mesh.cell_data["U"] = mesh.cell_centers().points[:, :2]
    plain = ResultSource(
        files.write(mesh, tmp_path / "a.vtp"), None, "U", distance_to=Circle((0, 0), 2)
    )
    item = plain.augment("z", (2, 2), "x")[0]
    np.testing.assert_allclose(2 * item["U"], vectors(item)[:, :2], atol=1e-6)
    np.testing.assert_allclose(item["sdf"], 4 - np.hypot(item["x"], item["y"]), atol=1e-6)
    assert solids.measure(item) == pytest.approx(4)
    with pytest.raises(ValueError, match="'U' is a vector in the plane"):
        plain.augment(True)[0]


def test_motions_have_the_distributions_asked_for():
    def is_uniform(values, low, high):
        return stats.kstest(values, stats.uniform(low, high - low).cdf).pvalue > 1e-3

    turns, scales, shifts = motions(600, rotate=True, scale=(1, 3), translate=(1, 0, 2))
    assert all(is_uniform(entry, -1, 1) for entry in turns.reshape(-1, 9).T)
    np.testing.assert_allclose(np.linalg.det(turns), 1)
    assert is_uniform(scales, 1, 3)
    assert is_uniform(shifts[:, 2], -2, 2)
    np.testing.assert_allclose(shifts[:, 1], 0, atol=1e-9)
    turns, _, _ = motions(300, rotate=("x", 0.3))
    assert is_uniform(np.arctan2(turns[:, 2, 1], turns[:, 1, 1]), -0.3, 0.3)
    np.testing.assert_allclose(turns[:, 0, 0], 1)
    turns, _, _ = motions(300, Rectangle((0, 0), (1, 2)), rotate=True)
    assert is_uniform(np.arctan2(turns[:, 1, 0], turns[:, 0, 0]), -np.pi, np.pi)
    turns, _, _ = motions(400, mirror=["z", "x"])
    signs, counts = np.unique(turns.diagonal(0, 1, 2).round(), axis=0, return_counts=True)
    assert signs.tolist() == [[-1, 1, -1], [-1, 1, 1], [1, 1, -1], [1, 1, 1]]
    assert counts.min() > 70


def test_each_item_scales_by_its_own_dimension(box, tmp_path):
    (disc := tmp_path / "disc.yaml").write_text("circle: {center: [0, 0], radius: 1}")
    names = ["x", "area"]
    parts = [GeometrySource([box, disc], 9, names, kind) for kind in ("surface", "volume")]
    source = headrace.concatenate(parts).select([3, 2, 1, 0]).map(dict).augment(scale=(2, 2))
    assert list(map(solids.measure, source)) == pytest.approx([4 * np.pi, 48, 4 * np.pi, 88])


def test_the_frame_of_normalize_stays(box):
    plain = GeometrySource(box, 5, normalize="unit_box")
    item = plain.augment(**EVERYTHING)[0]
    assert (item["center"].tolist(), item["scale"].tolist()) == ([2, 0.5, 2.5], [3])


def test_standardizing_first_is_refused_only_for_what_would_move(tmp_path):
    plain = ResultSource(files.write_runs(tmp_path, 1), 20, distance_to="wall.vtp")

    def after(name, **options):
        done = plain.standardize(plain.statistics(name)).take(1).map(dict)
        return side_by_side({"a": headrace.concatenate([done])}).augment(**options)

    for name, options in [
        ("U", {"rotate": "z"}),
        ("U", {"mirror": "y"}),
        ("x", {"translate": 1}),
        ("sdf", {"scale": (1, 2)}),
        ("p", {"mirror": "y", "pseudovectors": "p"}),
    ]:
        with pytest.raises(ValueError, match=f"'a/{name}' is standardized.*augment first"):
            after(name, **options)
    for name, options in [
        ("p", EVERYTHING),
        ("U", {"scale": (1, 2)}),
        ("U", EVERYTHING | {"keep": "U"}),
    ]:
        assert np.array_equal(after(name, **options)[0][f"a/{name}"], after(name)[0][f"a/{name}"])
    late = headrace.concatenate([plain, plain.standardize(plain.statistics("U"))]).augment("z")
    with pytest.raises(ValueError, match="'U' is standardized"):
        late[1]


def test_a_config_says_the_same(tmp_path):
    paths = files.write_runs(tmp_path / "runs", 2)
    moved = ResultSource(paths, 30).cache().augment(("z", 0.5), (1, 2), "y", 1, pseudovectors="U")
    found = moved.statistics(["U", "p"])
    (tmp_path / "stats.json").write_text(json.dumps(found))
    (tmp_path / "a.yaml").write_text(f"""
        defaults: [headrace_default, _self_]
        data:
          train: &train
            results: runs/*/volume.vtu
            num_points: 30
            cache: true
            augment: {{rotate: [z, 0.5], scale: [1, 2], mirror: y, translate: 1, pseudovectors: U}}
            standardize: stats.json
          val: {{<<: *train, standardize: {json.dumps(found)}}}
          test: {{<<: *train, standardize: [U, p]}}
    """)
    data = config.compose(tmp_path, "a").data
    for split in (data.train, data.val):
        assert solids.same_bits(config.make_source(split)[1], moved.standardize(found)[1])
    with pytest.raises(ValueError, match=r"line 11.*needs each column's mean and std"):
        config.make_source(data.test)


def test_plane_tensors_and_vorticity(tmp_path):
    points = np.random.default_rng(0).normal(size=(1, 5, 2))
    arrays = {
        "x": points[..., :1],
        "y": points[..., 1:],
        "S": points[..., None] * points[:, :, None],
    }
    item = ArraySource(arrays).augment(True, mirror="x")[0]
    np.testing.assert_allclose(item["S"], vectors(item)[..., None] * vectors(item)[:, None])
    mesh = files.pv.Plane(i_resolution=3, j_resolution=3)
    mesh.cell_data["w"] = np.ones(9)
    plain = ResultSource(files.write(mesh, tmp_path / "a.vtp"), None, "w")
    for epoch in range(8):
        item = plain.augment(mirror="xz", pseudovectors="w").fetch(0, epoch=epoch)
        assert item["w"][0] == np.sign(item["x"][0] * plain[0]["x"][0])


def written(run, folder, split):
    text = {"save_filetypes": "np", "network_dir": str(folder / "out"), "data": {"train": split}}
    (folder / "a.yaml").write_text(json.dumps({"defaults": ["headrace_default", "_self_"]} | text))
    run(f"run {folder}/a.yaml")
    return headrace.StoredSource(folder / "out", "train")


def test_a_stored_dataset_remembers_what_its_columns_are(run, tmp_path):
    path = str(solids.write_box(tmp_path / "a.obj"))
    split = {"shapes": path, "sample_type": "edges", "standardize": {"normal_x": UNIT}}
    stored = written(run, tmp_path, {"sources": {"edge": split}})
    renamed = stored.map(lambda item: {n.replace("edge", "rim"): a for n, a in item.items()})
    assert stored.augment(scale=(2, 2))[0]["edge/area"].sum() == pytest.approx(48)
    assert renamed.augment(scale=(2, 2))[0]["rim/area"].sum() == pytest.approx(48)
    with pytest.raises(ValueError, match="'edge/normal_x' is standardized"):
        stored.augment("z")


def test_graphs_of_normalized_points_are_stored_whole(run, tmp_path):
    paths = [str(solids.write_box(tmp_path / f"{i}.obj", i)) for i in (1, 2, 3)]
    split = {"shapes": paths, "num_points": 9, "normalize": "unit_box", "batch_size": 2}
    split["as_graphs"] = {"k": 2, "targets": "area"}
    stored, made = written(run, tmp_path, split), config.make_source(split)
    assert made[2]["x"].shape == (9, 3)
    assert next(iter(Loader(stored, 3)))["scale"].tolist() == [[3], [6], [9]]
    for ours, due in zip(stored, made, strict=True):
        assert solids.same_bits(ours, due)


POINTS = GeometrySource(Sphere((0, 0, 0), 1), 4)
FLAT = GeometrySource(Circle((0, 0), 1), 4)
GRID = GeometrySource(Box((0, 0, 0), (1, 1, 1)), sample_type="grid", resolution=3)
UNIT = {"mean": [0], "std": [1]}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: POINTS.statistics("q"), "no 'q' among: x, y, z, normal_x"),
        (
            lambda: graphs.PackedGraphs(graphs.SyntheticGraphs(9), 64, 128, 4).statistics("nodes"),
            "padding",
        ),
        (lambda: POINTS.statistics([]), "at least one column"),
        (lambda: POINTS.take(0).statistics("x"), "no items"),
        (lambda: POINTS.standardize({"q": UNIT}), "no 'q' among: x, y, z"),
        (lambda: POINTS.standardize({"x": {"mean": 0}}), "no 'std'"),
        (lambda: POINTS.standardize({"x": {"mean": [0, 0], "std": [1, 1]}}), "has 1 components"),
        (lambda: POINTS.standardize({"x": {"mean": np.nan, "std": 1}}), "must be finite"),
        (lambda: POINTS.standardize({"x": {"mean": 0, "std": -1}}), "not negative"),
        (lambda: headrace.unstandardize({"q": [1.0]}, {"p": UNIT}), r"\(q\).*for p"),
        (lambda: POINTS.augment("z", keep="q"), "keep has 'q'.*x, y, z"),
        (lambda: POINTS.augment(mirror="x", pseudovectors="q"), "pseudovectors has 'q'"),
        (lambda: POINTS.augment(pseudovectors="normal_x"), "is not a field"),
        (lambda: POINTS.augment("w"), "rotate has the axis 'w'"),
        (lambda: POINTS.augment(("z", 45)), "in radians"),
        (lambda: POINTS.augment(scale=(2, 1)), "lower first"),
        (lambda: POINTS.augment(scale=2), r"\(low, high\)"),
        (lambda: POINTS.augment(translate=-1), "translate is -1"),
        (lambda: POINTS.augment(translate=(1, 1)), "2 numbers"),
        (lambda: POINTS.augment("z", keep="y"), "takes 'y' too"),
        (lambda: FLAT.augment("x"), "2-D points cannot rotate about x"),
        (lambda: FLAT.augment(mirror="z"), "2-D"),
        (lambda: GeometrySource(solids.box(), 4, ["x", "y"]).augment(True), "takes 'z' too"),
        (lambda: side_by_side({"a": POINTS, "b": GRID}).augment("z"), "grid"),
        (
            lambda: side_by_side(
                {"a": POINTS, "b": ArraySource({"sdf": np.ones((1, 3, 3, 3))})}
            ).augment("z"),
            "grid",
        ),
        (lambda: graphs.PointGraphs(POINTS, 2).augment("z"), "before making graphs"),
        (lambda: ArraySource({"u": [[1.0]]}).augment("z"), "needs the points"),
        (
            lambda: ArraySource({"x": [[1.0]], "area": [[1.0]]}).augment(scale=(1, 2)),
            "a length, an",
        ),
    ],
)
def test_bad_transforms_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()[0]

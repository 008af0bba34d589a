"""What must stay apart: the parts of a split, filler and items, validation and training."""

import pickle
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from headrace import ArraySource, GeometrySource, Loader, concatenate, side_by_side
from headrace.geometry import Sphere
from headrace.graphs import PackedGraphs, PointGraphs, SyntheticGraphs
from solids import spheres, write_box

BALL = GeometrySource(Sphere((0, 0, 0), 1), 4)


def numbers(first, count):
    return ArraySource({"u": np.arange(first, first + count)})


def values(source, name="u"):
    return [int(item[name]) for item in source]


def nested(rng, depth):
    """A random tree of the ways to combine sources, over two that share no value."""
    if depth == 0:
        return rng.choice([numbers(0, 7), numbers(100, 12)])
    inner = nested(rng, depth - 1)
    ways = [
        lambda: inner.repeat(rng.randint(1, 3)),
        lambda: inner.take(rng.randint(len(inner) // 2 + 1, len(inner))),
        lambda: inner.select(rng.choices(range(len(inner)), k=len(inner) + 3)),
        lambda: concatenate([inner, nested(rng, depth - 1)]),
        lambda: inner.split(0.9, 0.1, seed=rng.randrange(9))[0],
        lambda: side_by_side({"a": inner, "b": inner.cache()}).map(lambda item: {"u": item["a/u"]}),
        inner.cache,
    ]
    return rng.choice(ways)()


@pytest.mark.parametrize("seed", range(150))
def test_copies_stay_in_one_part_however_sources_are_nested(seed):
    source = nested(random.Random(seed), 1 + seed % 4)
    first, second = map(values, source.split(0.7, 0.3, seed=seed))
    assert sorted(first + second) == sorted(values(source))
    copies = Counter(first + second)
    if len(copies) > 1:
        assert first
        assert second
        assert not set(first) & set(second)
        assert abs(len(second) - 0.3 * len(source)) <= max(copies.values())


@pytest.mark.parametrize("seed", range(4))
def test_parts_are_balanced_by_their_items(seed):
    lopsided = concatenate([numbers(0, 1).repeat(100), numbers(1, 1).repeat(2)])
    assert [len(part) for part in lopsided.split(0.9, 0.1, seed=seed)] == [100, 2]
    mixed = concatenate([numbers(0, 10).repeat(50), numbers(10, 10)])
    assert [len(part) for part in mixed.split(0.8, 0.2, seed=seed)] == [408, 102]


def test_a_split_of_repeats_needs_no_table():
    parts = numbers(0, 10).repeat(10**15).split(0.8, 0.2)
    for part, plain in zip(parts, numbers(0, 10).split(0.8, 0.2), strict=True):
        assert len(part) == len(plain) * 10**15
        assert values(part.take(20)) == values(plain.repeat(10).take(20))
    many = concatenate([SyntheticGraphs(10**9, seed=seed) for seed in (1, 2)])
    assert [len(part) for part in many.split(0.5, 0.5)] == [10**9] * 2


def test_a_shape_is_one_thing_whatever_is_sampled_from_it(tmp_path):
    paths = [write_box(tmp_path / f"{i}.obj", i + 1) for i in range(6)]
    for path in paths:
        path.with_suffix(".link.obj").symlink_to(path)
    links = [path.with_suffix(".link.obj") for path in paths]
    source = concatenate([GeometrySource(paths, 5), GeometrySource(links, 9, sample_type="volume")])
    train, val = (
        {Path(part.name_of(i)).resolve() for i in range(len(part))}
        for part in PointGraphs(source, k=2).split(0.5, 0.5)
    )
    assert (len(train), len(val), len(train | val)) == (3, 3, 6)
    parts = GeometrySource(spheres(4) + spheres(4), 1).split(0.5, 0.5)
    assert [len({round(item["area"].item()) for item in part}) for part in parts] == [2, 2]


def test_the_copies_of_a_lone_item_are_divided():
    both = side_by_side({"a": BALL.repeat(10), "b": GeometrySource(spheres(3)[2:] * 10, 1)})
    for source in (BALL.repeat(10), both):
        assert [len(part) for part in source.split(0.8, 0.2)] == [8, 2]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (PackedGraphs(SyntheticGraphs(40), 200, 420, 9).repeat(2), "split the graphs"),
        (side_by_side({"a": numbers(0, 2).repeat(3), "b": numbers(5, 3).repeat(2)}), "linked"),
        (numbers(0, 2).repeat(50), "copies of only 2"),
    ],
)
def test_a_split_that_must_leak_is_refused(source, message):
    with pytest.raises(ValueError, match=message):
        source.split(0.6, 0.2, 0.2)


def test_stored_parts_keep_their_items():
    parts, loader = pickle.loads((Path(__file__).parent / "data/split_v1.pickle").read_bytes())
    for each in (parts, pickle.loads(pickle.dumps(parts))):
        assert list(map(values, each)) == [[2, 0, 2, 0, 3, 1], [0, 1, 1, 3, 3, 2]]
    assert [batch["u"].tolist() for batch in loader] == [[0, 2], [2, 1]]
    new = numbers(0, 4).repeat(3).split(0.5, 0.5)
    assert list(map(values, pickle.loads(pickle.dumps(new)))) == list(map(values, new))


def points_of(*loaders):
    return [x.tobytes() for loader in loaders for batch in loader for x in batch["x"]]


def test_filler_and_stand_ins_have_points_of_their_own(tmp_path):
    ranks = points_of(*(Loader(BALL, 2, rank=rank, world_size=4) for rank in range(4)))
    assert len(set(ranks)) == 8
    assert ranks == points_of(Loader(BALL, 8))
    mostly_absent = GeometrySource([write_box(tmp_path / "a.obj")] + [tmp_path / "b.obj"] * 3, 4)
    with pytest.warns(match="skipped"):
        assert len(set(points_of(Loader(mostly_absent, 4, skip_errors=True)))) == 4


@pytest.mark.parametrize("source", [BALL.repeat(3), BALL.repeat(3).cache()])
def test_same_points_are_not_trainings(source):
    training, validation = Loader(source, 2), Loader(source, 2, same_points=True)
    held_out = points_of(validation)
    assert points_of(validation) == held_out
    assert not set(held_out) & set(points_of(training, training))

"""Constructed shapes, parameters and bounds survive pickling, in this release and later ones."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import solids
from headrace.geometry import (
    Bounds,
    Box,
    Circle,
    DiscreteGeometry,
    OrderedParameterization,
    Parameter,
    Tessellation,
)
from solids import same_bits


def ones(count):
    return np.ones((count, 1))


def examples():
    """data/shapes_v1.pickle holds these. A new format adds a file, and keeps the old ones."""
    r = Parameter("r")
    ranges = OrderedParameterization({r: (0.2, 0.4), ("s", "t"): np.eye(2)}, r)
    pin = (
        Box((0, 0, 0), (r, r, 9), ranges)
        .named("pin")
        .rotate(0.1, "y")
        .repeat(1, (0, 0, 0), (2, 1, 0))
    )
    return [
        Circle((0, 0), r, ranges),
        solids.box() - pin,
        Tessellation.from_arrays(solids.VERTICES, solids.FACES),
        DiscreteGeometry([Circle((0, 0), 1), Circle((0, 0), 2)], {"k": np.array([[0], [1]])}),
    ]


def assert_same(twins, shapes):
    for twin, shape in zip(twins, shapes, strict=True):
        assert (type(twin), twin.parts) == (type(shape), shape.parts)
        assert repr(twin.parameterization) == repr(shape.parameterization)
        assert same_bits(twin.sample_boundary(50, seed=1), shape.sample_boundary(50, seed=1))
        assert same_bits(twin.sample_interior(50, seed=1), shape.sample_interior(50, seed=1))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_duplicate_gives_the_same_bits(duplicate):
    shapes = [*examples(), Circle((0, 0), "r", {"r": ones})]
    assert_same(duplicate(shapes), shapes)
    bounds = duplicate(Bounds({"x": (0, Parameter("r"))}, {"r": (1, 2)}))
    assert (bounds.bound_ranges["x"], bounds.volume()) == ((0, Parameter("r")), 2)


def test_the_first_format_still_loads():
    stored = Path(__file__).with_name("data") / "shapes_v1.pickle"
    assert_same(pickle.loads(stored.read_bytes()), examples())


def test_the_sheets_of_an_earlier_mesh_are_found():
    """It is a unit cube with three baffles, in version 2 of the mesh bytes."""
    tank = pickle.loads((Path(__file__).with_name("data") / "tank_v2.pickle").read_bytes())
    assert solids.measure(tank.sample_interior(10)) == pytest.approx(1)
    assert tank.signed_distance([[0.5, 0.5, 0.75]]) == pytest.approx(0.05)


@pytest.mark.parametrize("value", [Circle((0, 0), 1), OrderedParameterization({"t": 0}, "t")])
def test_a_newer_format_is_refused(value):
    version, *rest = value.__getstate__()
    with pytest.raises(ValueError, match="upgrade"):
        value.copy().__setstate__((version + 1, *rest))

"""Ranges of parameters and of coordinates."""

import itertools
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias, TypeVar

import numpy as np

from headrace import _arguments, _core
from headrace._arguments import Array, Columns
from headrace._core import Expr
from headrace.geometry import _formulas
from headrace.geometry._formulas import Point, Size
from headrace.geometry._keys import ByName, name_of, names_of
from headrace.geometry._sym import SymBounds, SymParameterization, require_plain_sampling

if TYPE_CHECKING:
    from headrace.geometry._parameter import Parameter

__all__ = ["Bounds", "OrderedParameterization", "Parameter", "Parameterization"]

#: From a coordinate, as a string or a SymPy symbol, to its (low, high); or a Bounds of Sym's.
Ranges: TypeAlias = Mapping[Any, Sequence[Size]] | SymBounds
Parameters: TypeAlias = "Parameterization | SymParameterization | Mapping[Any, Any] | None"
AnyParameterization = TypeVar("AnyParameterization", bound="Parameterization")

#: How many values a callable is asked for where only their extremes matter.
DRAWS_FOR_BOUNDS = 10_000


def __getattr__(name: str) -> Any:
    if name != "Parameter":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from headrace.geometry._parameter import Parameter

    return Parameter


class Parameterization:
    """The ranges from which each row of a sample draws the values of parameters.

    Every parameter becomes a column, even one that the shape ignores, such as time. Whatever takes
    a parameterization also takes its dict, or PhysicsNeMo Sym's class of this name.

    Args:
        param_ranges: A dict from a name, or a SymPy symbol, to one of these:

            - a number;
            - a tuple (low, high), for a uniform value;
            - a (K, 1) array, for a random row;
            - a function, which each sampling call gives its `nr_points`, and which returns such an
              array.

            A tuple of m keys takes a (K, m) array, whose rows are drawn whole.

    Attributes:
        param_ranges: The values by name. A symbol finds the entry for its name.
        key: The parameter that samples are sorted by, or None.

    Raises:
        TypeError: A value is a flat list, which could mean a range or a set of choices.

    Examples:
        >>> from headrace.geometry import Circle, Parameterization
        >>> disc = Circle((0, 0), "r", Parameterization({"r": (0.2, 0.5), "t": (0, 10)}))
        >>> list(disc.sample_interior(100))
        ['x', 'y', 'sdf', 'area', 'r', 't']
    """

    key: str | None = None

    def __init__(self, param_ranges: Mapping[Any, Any] | None = None) -> None:
        if param_ranges is not None and not isinstance(param_ranges, Mapping):
            raise _arguments.wrong_type("param_ranges", "a dict such as {'t': 0}", param_ranges)
        self.param_ranges = ByName()
        for key, value in (param_ranges or {}).items():
            self.param_ranges[key] = np.array(value) if isinstance(value, np.ndarray) else value
        self._resolve()

    @property
    def parameters(self) -> list[str]:
        """The names of the parameters."""
        return list(dict.fromkeys(name for key in self.param_ranges for name in names_of(key)))

    def sample(
        self,
        nr_points: SupportsIndex,
        quasirandom: bool = False,
        *,
        seed: SupportsIndex | None = None,
        sequence: str | None = None,
    ) -> Columns:
        """Draws values of the parameters alone.

        The arguments are those of `Geometry.sample_boundary`.

        Returns:
            A dict with an (nr_points, 1) float64 column for each parameter.
        """
        request = _arguments.request(nr_points, seed, sequence, quasirandom, "float64")
        return _core.sample_parameters(self._resolve(request.count), request)

    def union(self, other: Parameters) -> "Parameterization":
        """Returns the parameters of both. Where they share a name, `other` wins."""
        other = as_parameterization(other)
        result = (self if other.key is None else other).copy()
        ranges = dict(self.param_ranges.data)
        if any(isinstance(key, tuple) for key in ranges):
            # Later entries win, so an overriding value must move behind any joint table.
            ranges = {key: value for key, value in ranges.items() if key not in other.param_ranges}
        result.param_ranges.data = ranges | other.param_ranges.data
        return result

    @classmethod
    def combine(cls, p1: Parameters, p2: Parameters) -> "Parameterization":
        """Returns the union of two parameterizations that share no name.

        Raises:
            ValueError: They share a name.
        """
        p1, p2 = as_parameterization(p1), as_parameterization(p2)
        if shared := [name for name in p1.parameters if name in p2.parameters]:
            raise ValueError(f"both have {', '.join(shared)}; use union to let the second win")
        return p1.union(p2)

    def copy(self: AnyParameterization) -> AnyParameterization:
        """Returns an equal parameterization, whose `param_ranges` is a dict of its own."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), param_ranges=self.param_ranges.copy())
        return twin

    def __repr__(self) -> str:
        order = "" if self.key is None else f", key={self.key!r}"
        return f"{type(self).__name__}({self.param_ranges}{order})"

    def __getstate__(self) -> tuple[int, dict[str, Any]]:
        return _arguments.PICKLE_VERSION, vars(self) | {"param_ranges": self.param_ranges.data}

    def __setstate__(self, state: tuple[int, dict[str, Any]]) -> None:
        _arguments.check_pickle_version(state[0])
        vars(self).update(state[1], param_ranges=ByName(state[1]["param_ranges"]))

    def _has_functions(self) -> bool:
        return any(map(_is_function, self.param_ranges.data.values()))

    def _resolve(
        self, count: int | None = None, descending: bool = False
    ) -> _core.Parameterization:
        """The native form, for a call that draws `count` rows. None leaves functions out."""
        result = _resolved(self.param_ranges.data, count)
        if self.key is None or (count is None and self._has_functions()):
            return result
        return result.ordered_by(self.key, descending)


class OrderedParameterization(Parameterization):
    """A parameterization whose samples come sorted by one parameter, such as time.

    Args:
        param_ranges: As for `Parameterization`.
        key: The name or symbol of the parameter to sort by.
    """

    def __init__(self, param_ranges: Mapping[Any, Any], key: object) -> None:
        self.key = name_of(key)
        super().__init__(param_ranges)

    def sample(
        self,
        nr_points: SupportsIndex,
        quasirandom: bool = False,
        sort: str = "ascending",
        *,
        seed: SupportsIndex | None = None,
        sequence: str | None = None,
    ) -> Columns:
        """Draws values as `Parameterization.sample` does, and sorts the rows by `key`.

        Args:
            sort: "ascending" or "descending".
        """
        if sort not in ("ascending", "descending"):
            raise ValueError(f"sort must be 'ascending' or 'descending', not {sort!r}")
        request = _arguments.request(nr_points, seed, sequence, quasirandom, "float64")
        return _core.sample_parameters(self._resolve(request.count, sort == "descending"), request)


def as_parameterization(given: Parameters) -> Parameterization:
    """The argument itself if it is our class, and otherwise a new one with its values."""
    if isinstance(given, Parameterization):
        return given
    if given is None or isinstance(given, Mapping):
        return Parameterization(given)
    if not isinstance(given, SymParameterization):
        raise _arguments.wrong_type("parameterization", "a Parameterization or a dict", given)
    require_plain_sampling(given)
    # Sym draws between a range's ends in either order.
    ranges = {
        name: tuple(sorted(value)) if isinstance(value, tuple) else value
        for name, value in given.param_ranges.items()
    }
    key = getattr(given, "key", None)
    return Parameterization(ranges) if key is None else OrderedParameterization(ranges, key)


def _is_function(value: object) -> bool:
    return callable(value) and not _formulas.is_formula(value)


def _resolved(ranges: Mapping[Any, Any], count: int | None) -> _core.Parameterization:
    result = _core.Parameterization()
    for key, value in ranges.items():
        names, what = names_of(key), f"parameter {key!r}"
        if _is_function(value):
            if count is not None:
                table = _table(
                    value(max(count, 1)), len(names), f"what the function for {what} gave"
                )
                result = result.with_table(
                    names, table[:1] if (table == table[:1]).all() else table
                )
        elif isinstance(value, tuple):
            if len(value) != 2 or len(names) != 1:
                raise ValueError(f"{what} has {value}; a tuple is one parameter's (low, high)")
            result = result.with_range(names[0], *(_arguments.real(end, what) for end in value))
        elif isinstance(value, list) and np.ndim(value) < 2:
            raise TypeError(f"{what} is a list; give a tuple for a range, or an array of choices")
        else:
            values = value if np.iterable(value) else _arguments.real(value, what)
            result = result.with_table(names, _table(values, len(names), what))
    return result


def _table(values: Any, width: int, what: str) -> Array:
    table = _arguments.numbers(values, what, "biuf")
    if table.shape[1:] != (width,) and (width != 1 or table.ndim > 1):
        raise ValueError(f"{what} must have the shape (K, {width}), not {table.shape}")
    return _arguments.dense(table.reshape(-1, width), np.float64)


class Bounds:
    """An axis-aligned bounding box (AABB).

    Whatever takes one also takes its dict, or PhysicsNeMo Sym's class of this name. The methods
    return new boxes.

    Args:
        bound_ranges: A dict from a coordinate to its (low, high). A limit may be a formula in
            parameters, and then counts with its outermost value.
        parameterization: The ranges of those parameters.

    Attributes:
        bound_ranges: (low, high) by the coordinate's name. A symbol finds the entry for its name.
        parameterization: The box's own parameters.

    Examples:
        >>> from headrace.geometry import Bounds
        >>> Bounds({"x": (0, 4), "y": (-1, 1)}).volume()
        8.0
    """

    def __init__(self, bound_ranges: Ranges, parameterization: Parameters = None) -> None:
        if not isinstance(bound_ranges, Mapping) and isinstance(bound_ranges, SymBounds):
            require_plain_sampling(bound_ranges)
            own = as_parameterization(bound_ranges.parameterization)
            bound_ranges, parameterization = bound_ranges.bound_ranges, own.union(parameterization)
        if not isinstance(bound_ranges, Mapping):
            raise _arguments.wrong_type("bounds", "a dict such as {'x': (0, 1)}", bound_ranges)
        self.parameterization = as_parameterization(parameterization)
        self.bound_ranges = ByName()
        for key, ends in bound_ranges.items():
            name = name_of(key)
            try:
                low, high = (_limit(end, name) for end in ends)
            except (TypeError, ValueError) as error:
                raise ValueError(
                    f"the bounds of {name} must be two numbers or formulas, not {ends!r}: {error}"
                ) from None
            self.bound_ranges[name] = (low, high)

    @property
    def dims(self) -> list[str]:
        """The names of the coordinates."""
        return list(self.bound_ranges)

    def sample(
        self,
        nr_points: SupportsIndex,
        parameterization: Parameters = None,
        quasirandom: bool = False,
        *,
        seed: SupportsIndex | None = None,
        sequence: str | None = None,
    ) -> Columns:
        """Draws points that are uniform in the box.

        `parameterization` overrides values of the box's own. The other arguments are those of
        `Geometry.sample_boundary`.

        Returns:
            A dict with an (nr_points, 1) float64 column for each coordinate.
        """
        box = Parameterization(self._numeric(parameterization))
        return box.sample(nr_points, quasirandom, seed=seed, sequence=sequence)

    def volume(self, parameterization: Parameters = None) -> float:
        """Returns the box's length, area or volume, which is 0 if it is empty.

        Args:
            parameterization: Overrides values of the box's own parameters.
        """
        ranges = self._numeric(parameterization).values()
        return math.prod(max(high - low, 0.0) for low, high in ranges)

    def union(self, other: "Bounds | SymBounds") -> "Bounds":
        """Returns the smallest box that holds both boxes."""
        return self._joined(other, "min", "max")

    def intersection(self, other: "Bounds | SymBounds") -> "Bounds":
        """Returns the box that both boxes cover."""
        return self._joined(other, "max", "min")

    def scale(self, x: Size, parameterization: Parameters = None) -> "Bounds":
        """Returns the box scaled about the origin by the factor `x`."""
        factor = _formulas.formula(x, "x")
        limits = {n: _span([_times(end, factor) for end in e]) for n, e in self._limits().items()}
        return self._with(limits, parameterization)

    def translate(self, xyz: Point, parameterization: Parameters = None) -> "Bounds":
        """Returns the box moved by `xyz`, which has an offset for each of `dims`."""
        limits = self._limits()
        for name, shift in zip(limits, _formulas.components(xyz, "xyz", len(limits)), strict=True):
            offset = _formulas.formula(shift, "xyz")
            limits[name] = [Expr.call("add", [end, offset]) for end in limits[name]]
        return self._with(limits, parameterization)

    def rotate(self, angle: Size, axis: str = "z", parameterization: Parameters = None) -> "Bounds":
        """Returns the box around this one after a rotation about the origin.

        Args:
            angle: The angle in radians.
            axis: "x", "y" or "z", which turn as in `Geometry.rotate`.

        Raises:
            ValueError: The box lacks a coordinate that the rotation would change.
        """
        limits = self._limits()
        plane = [name for name in "xyz" if name != axis]
        if len(plane) != 2 or not set(plane) <= set(limits):
            raise ValueError(f"bounds in {', '.join(limits)} cannot be rotated about {axis!r}")
        cos, sin = (Expr.call(f, [_formulas.formula(angle, "angle")]) for f in ("cos", "sin"))
        corners = list(itertools.product(*(limits[name] for name in plane)))
        for name, join, along, across in (
            (plane[0], "subtract", cos, sin),
            (plane[1], "add", sin, cos),
        ):
            turned = [Expr.call(join, [_times(u, along), _times(v, across)]) for u, v in corners]
            limits[name] = _span(turned)
        return self._with(limits, parameterization)

    def copy(self) -> "Bounds":
        """Returns an equal box, which shares no dict with this one."""
        return Bounds(self.bound_ranges, self.parameterization.copy())

    def __repr__(self) -> str:
        return f"Bounds({self.bound_ranges})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.bound_ranges.data, self.parameterization)

    def _limits(self) -> dict[str, list[Expr]]:
        ranges = self.bound_ranges.data
        return {name: [_formulas.formula(end, name) for end in ranges[name]] for name in ranges}

    def _with(self, limits: dict[str, list[Expr]], parameterization: Parameters) -> "Bounds":
        ranges = {name: [_number_or_text(end) for end in ends] for name, ends in limits.items()}
        return Bounds(ranges, self.parameterization.union(parameterization))

    def _joined(self, other: "Bounds | SymBounds", of_lows: str, of_highs: str) -> "Bounds":
        if not isinstance(other, SymBounds):
            raise _arguments.wrong_type("other", "a Bounds", other)
        if not isinstance(other, Bounds):
            other = Bounds(other)
        limits = self._limits()
        for name, (low, high) in other._limits().items():
            own = limits.get(name, [low, high])
            limits[name] = [Expr.call(of_lows, [own[0], low]), Expr.call(of_highs, [own[1], high])]
        return self._with(limits, other.parameterization)

    def _numeric(
        self, parameterization: Parameters = None, in_force: _core.Parameterization | None = None
    ) -> dict[str, tuple[float, float]]:
        """The outermost limits. Either argument's values override the box's own."""
        ranges = self.bound_ranges.data
        if all(isinstance(end, float) for ends in ranges.values() for end in ends):
            return ranges
        own = self.parameterization.union(parameterization)
        if in_force is None:
            values = own._resolve(DRAWS_FOR_BOUNDS)
        else:
            taken = set(in_force.names())
            rest = {k: v for k, v in own.param_ranges.items() if not set(names_of(k)) <= taken}
            values = _resolved(rest, DRAWS_FOR_BOUNDS).with_all(in_force)
        return {
            name: (_core.extremes(low, values)[0], _core.extremes(high, values)[1])
            for name, (low, high) in self._limits().items()
        }


def _limit(end: Size, name: str) -> Size:
    """A float if the limit is constant, and otherwise the formula as it was given."""
    limit = _formulas.formula(end, name)
    if limit.is_condition():
        raise ValueError("a condition is no limit")
    value = limit.value()
    return end if value is None else value


def _number_or_text(limit: Expr) -> Size:
    value = limit.value()
    return limit.text() if value is None else value


def _times(a: Expr, b: Expr) -> Expr:
    return Expr.call("mul", [a, b])


def _span(values: list[Expr]) -> list[Expr]:
    return [Expr.call("min", values), Expr.call("max", values)]

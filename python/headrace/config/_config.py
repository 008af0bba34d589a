"""A composed configuration."""

import copy
import functools
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from headrace import _arguments, _core
from headrace.config._notation import as_yaml

MISSING: Any = "???"

#: What set each value, "preset" or "launch", by its dotted path. The user's values are left out.
Origins: TypeAlias = dict[str, str]


class MissingValueError(ValueError):
    """A value of a `Config` was read that is still `???`."""


class _Tree:
    """State that a config and its sections share, so that all of them see an assignment."""

    def __init__(
        self, native: _core.Config, is_job: bool = False, pickled_origins: Origins | None = None
    ) -> None:
        self.native = native
        #: Whether the config is one job of a sweep.
        self.is_job = is_job
        #: A pickle is read back as one document, in which every value would seem to be the user's.
        self.pickled_origins = pickled_origins or {}

    def assign(self, path: str, yaml: str) -> None:
        self.native = self.native.with_value(path, yaml)
        self.pickled_origins = {
            k: v for k, v in self.pickled_origins.items() if not f"{k}.".startswith(f"{path}.")
        }
        vars(self).pop("plain", None)

    @functools.cached_property
    def plain(self) -> Any:
        return self.native.to_python()


class Config(Mapping[Any, Any]):
    """A composed config: a mapping whose keys are attributes too.

    Its interpolations are resolved. Reading a missing value raises `MissingValueError`, while `in`
    and `get` treat it as absent. A key that exists may be assigned to, as an override would. A list
    that is read is a copy, so assign a whole list to change it.

    Args:
        content: Nested dicts and lists. For files and defaults lists, use `compose`.

    Examples:
        >>> from headrace.config import Config
        >>> cfg = Config({"width": 64, "net": {"layer_size": "${width}"}})
        >>> cfg.width = 128
        >>> cfg.net.layer_size
        128
    """

    _tree: _Tree
    _path: tuple[Any, ...]

    def __init__(self, content: Mapping[Any, Any]) -> None:
        if not isinstance(content, Mapping):
            raise _arguments.wrong_type("a config", "a mapping", content)
        vars(self).update(_tree=_Tree(_core.Config.from_yaml(as_yaml(content), ".")), _path=())

    def to_dict(self) -> dict[Any, Any]:
        """Returns the resolved config as plain dicts and lists. A missing value is "???"."""
        return self._native().to_python()  # type: ignore[return-value]

    def to_yaml(self) -> str:
        """Returns the resolved config as YAML text."""
        return self._native().to_yaml()

    def get(self, key: Any, default: Any = None) -> Any:
        """Returns the value of a key, or `default` if the key is absent or its value missing."""
        return self[key] if key in self else default  # noqa: SIM401

    def __getitem__(self, key: Any) -> Any:
        if key not in self._plain():
            raise KeyError(self._absence(key))
        value = self._plain()[key]
        if value == MISSING:
            raise MissingValueError(f"'{self._dotted(key)}' is missing; give it a value")
        return self._wrapped(value, (*self._path, key))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or "_tree" not in vars(self):
            raise AttributeError(name)
        if name not in self._plain():
            raise AttributeError(self._absence(name))
        return self[name]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._tree.assign(self._dotted(key), as_yaml(value))

    __setattr__ = __setitem__

    def __contains__(self, key: object) -> bool:
        return bool(self._plain().get(key, MISSING) != MISSING)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._plain())

    def __len__(self) -> int:
        return len(self._plain())

    def __eq__(self, other: object) -> bool:
        return self._plain() == (other._plain() if isinstance(other, Config) else other)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(key for key in self if isinstance(key, str))]

    def __repr__(self) -> str:
        return f"Config({self._plain()!r})"

    def __deepcopy__(self, memo: object) -> "Config":
        tree = self._tree
        return _section(_Tree(tree.native, tree.is_job, tree.pickled_origins), self._path)

    def __reduce__(self) -> tuple[Any, ...]:
        folder = str(self._tree.native.folder())
        content = self.to_yaml(), folder, self._tree.is_job, self._origins()
        return _unpickle, (_arguments.PICKLE_VERSION, *content)

    def _origins(self) -> Origins:
        prefix, pickled = self._dotted(""), self._tree.pickled_origins
        own = {k.removeprefix(prefix): v for k, v in pickled.items() if k.startswith(prefix)}
        return own | _origins_in(self._plain(), self._native())

    def _plain(self) -> dict[Any, Any]:
        plain = self._tree.plain
        for key in self._path:
            plain = plain[key]
        return plain  # type: ignore[no-any-return]

    def _native(self) -> _core.Config:
        native = self._tree.native
        for key in self._path:
            native = native.at(str(key))
        return native

    def _wrapped(self, value: Any, path: tuple[Any, ...]) -> Any:
        if isinstance(value, list):
            return [self._wrapped(each, (*path, i)) for i, each in enumerate(value)]
        return _section(self._tree, path) if isinstance(value, dict) else value

    def _dotted(self, key: Any) -> str:
        return ".".join(map(str, (*self._path, key)))

    def _absence(self, key: Any) -> str:
        try:
            self._native().at(str(key))
        except ValueError as error:
            return str(error)
        return f"the config has no key {key!r}"


def wrap(native: _core.Config, is_job: bool = False) -> Config:
    return _section(_Tree(native, is_job), ())


def as_config(value: Mapping[Any, Any]) -> Config:
    """A snapshot of `value` as a Config, which later assignments to `value` do not change."""
    return copy.deepcopy(value) if isinstance(value, Config) else Config(value)


def _section(tree: _Tree, path: tuple[Any, ...]) -> Config:
    config = object.__new__(Config)
    vars(config).update(_tree=tree, _path=path)
    return config


def _origins_in(plain: dict[Any, Any], native: _core.Config, prefix: str = "") -> Origins:
    origins: Origins = {}
    for (key, value), part in zip(plain.items(), native.values(), strict=True):
        if isinstance(value, dict):
            origins |= _origins_in(value, part, f"{prefix}{key}.")
            continue
        # A list is one setting. It is a preset's only while all of its items are.
        found = {each.origin().name for each in (part, *part.values())}
        if "launch" in found or found == {"preset"}:
            origins[f"{prefix}{key}"] = "launch" if "launch" in found else "preset"
    return origins


def _unpickle(
    version: int, yaml: str, folder: str, is_job: bool = False, origins: Origins | None = None
) -> Config:
    _arguments.check_pickle_version(version)
    return _section(_Tree(_core.Config.from_yaml(yaml, folder), is_job, origins), ())

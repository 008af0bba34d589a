"""Networks from the entries of a config's `arch`."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from headrace import _arguments, config
from headrace.train._archs import defaults_of, settings_of
from headrace.train._fourier import FourierFeatures
from headrace.train._keys import at_least, one_of
from headrace.train._layers import Constants, FullyConnected, Gated, Siren

_BODIES: dict[str, type[nn.Module]] = {
    "fully_connected": FullyConnected,
    "fourier": FullyConnected,
    "modified_fourier": Gated,
    "siren": Siren,
}


def make_network(arch: Mapping[str, Any], **settings: Any) -> nn.Module:
    """Builds the network that an entry of `cfg.arch` describes.

    Args:
        arch: A mapping whose `arch_type` is "fully_connected", "fourier", "modified_fourier" or
            "siren". [Training](../training.md) lists the keys of each.
        **settings: Override the entry's own, as in `input_keys=["x", "y"], output_keys="u"`.

    Returns:
        A module that maps a dict of (..., size) tensors to another, and ignores other columns.

    Raises:
        ValueError: A key or a type is unknown, or `input_keys` or `output_keys` is missing.

    Examples:
        >>> import torch
        >>> from headrace.train import make_network
        >>> arch = {"arch_type": "siren", "layer_size": 32, "nr_layers": 2}
        >>> network = make_network(arch, input_keys=["x"], output_keys=[["velocity", 3]])
        >>> network({"x": torch.rand(10, 1)})["velocity"].shape
        torch.Size([10, 3])
    """
    if not isinstance(arch, Mapping):
        raise _arguments.wrong_type("arch", "an entry of a config's arch", arch)
    entry = _with_defaults(arch, settings)
    described = {key: json.dumps(value, default=repr) for key, value in entry.items()}
    kind = entry.pop("arch_type")
    inputs, outputs = (_sizes(entry.pop(name), name) for name in ("input_keys", "output_keys"))
    detached = _sizes(entry.pop("detach_keys") or [], "detach_keys", may_be_empty=True)
    scaling = _pairs(entry.pop("scaling"), "scaling")
    ranges = _pairs(entry.pop("normalization", None), "normalization")
    _require_among(inputs, detached, "detach_keys")
    _require_among(inputs, ranges, "normalization")
    _require_among(inputs | outputs, scaling, "scaling")

    input_scaling = dict(scaling)
    for name, (low, high) in ranges.items():  # To [-1, 1], and then by `scaling`.
        shift, scale = scaling.get(name, (0, 1))
        radius = (high - low) / 2
        input_scaling[name] = (low + radius + shift * radius, scale * radius)

    columns = [name for name, size in inputs.items() for _ in range(size)]
    core = _core(kind, columns, sum(outputs.values()), entry)
    ends = _Columns(inputs, input_scaling), _Columns(outputs, scaling)
    return Network(ends[0], core, ends[1], [*detached], described)


def archs_in(model: nn.Module) -> dict[str, str]:
    """The settings of each network that `make_network` built, as text."""
    networks = [(name, m) for name, m in model.named_modules() if isinstance(m, Network)]
    return {f"{name}.{k}".lstrip("."): v for name, net in networks for k, v in net.arch.items()}


class _Columns(Constants):
    """Named tensors side by side, each of which is `shift + scale * v` for the network's v."""

    def __init__(self, sizes: dict[str, int], scaling: Mapping[str, tuple[float, float]]) -> None:
        super().__init__()
        self.sizes = sizes
        self.is_scaled = any(name in scaling for name in sizes)
        rows = [scaling.get(name, (0, 1)) for name, size in sizes.items() for _ in range(size)]
        shift, scale = torch.tensor(rows, dtype=torch.float64).T
        self.register_constant("shift", shift)
        self.register_constant("scale", scale)
        if not self.scale.all():
            raise ValueError(f"scaling or normalization gives one of {list(sizes)} a scale of 0")

    def join(self, columns: Mapping[str, Tensor]) -> Tensor:
        for name, size in self.sizes.items():
            if name not in columns:
                raise ValueError(f"the network needs {name!r}, and was given {list(columns)}")
            if columns[name].shape[-1:] != (size,):
                shape = tuple(columns[name].shape)
                raise ValueError(f"the input {name!r} has the shape {shape}, not (..., {size})")
        # Left to itself, cat would round integers to the type of a float32 column beside them.
        parts = [columns[name] for name in self.sizes]
        x = torch.cat([p.to(torch.promote_types(p.dtype, self.scale.dtype)) for p in parts], dim=-1)
        return ((x - self.shift) / self.scale if self.is_scaled else x).to(self.scale.dtype)

    def split(self, y: Tensor) -> dict[str, Tensor]:
        y = y * self.scale + self.shift if self.is_scaled else y.to(self.scale.dtype)
        return dict(zip(self.sizes, y.split(list(self.sizes.values()), dim=-1), strict=True))

    def extra_repr(self) -> str:
        return str(self.sizes)


class Network(nn.Module):
    def __init__(
        self,
        inputs: _Columns,
        core: nn.Module,
        outputs: _Columns,
        detached: list[str],
        arch: dict[str, str],
    ) -> None:
        super().__init__()
        self.inputs, self.core, self.outputs, self.detached = inputs, core, outputs, detached
        self.arch = arch

    def forward(self, columns: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """Maps a dict of (..., size) tensors to another. Other columns are ignored."""
        columns = {k: v.detach() if k in self.detached else v for k, v in columns.items()}
        return self.outputs.split(self.core(self.inputs.join(columns)))


def _core(kind: str, columns: list[str], outputs: int, entry: dict[str, Any]) -> nn.Module:
    if "frequencies" not in entry:
        return _BODIES[kind](len(columns), outputs, **entry)
    features = FourierFeatures(columns, entry.pop("frequencies"), entry.pop("frequencies_params"))
    return nn.Sequential(features, _BODIES[kind](features.outputs, outputs, **entry))


def _with_defaults(arch: Mapping[str, Any], settings: dict[str, Any]) -> dict[str, Any]:
    given = settings_of(arch) | settings
    kind = one_of(_BODIES, given.get("arch_type"), "arch_type")
    defaults = defaults_of(kind)
    for key in given:
        one_of(defaults, key, f"a key of {kind}")
    return {k: None if v == config.MISSING else v for k, v in (defaults | given).items()}


def _sizes(keys: Any, name: str, may_be_empty: bool = False) -> dict[str, int]:
    """From "u", ["u", 3], or a list of those."""

    def is_pair(key: Any) -> bool:
        return isinstance(key, list | tuple) and len(key) == 2 and isinstance(key[1], int)

    listed = [keys] if isinstance(keys, str) or is_pair(keys) else keys
    if not isinstance(listed, Sequence) or not (listed or may_be_empty):
        raise ValueError(f"the arch has no {name}; give a list such as [x, y] or [[velocity, 3]]")
    pairs = [key if is_pair(key) else (key, 1) for key in listed]
    sizes = {_arguments.text(k, f"each of {name}"): at_least(1, n, f"{k}'s size") for k, n in pairs}
    if len(sizes) < len(pairs):
        raise ValueError(f"{name} is {keys}, which has a name twice")
    return sizes


def _pairs(mapping: Any, name: str) -> dict[str, tuple[float, float]]:
    try:
        return {key: (float(a), float(b)) for key, (a, b) in (mapping or {}).items()}
    except (AttributeError, TypeError, ValueError):
        raise ValueError(f"{name} is {mapping!r}; give two numbers a key: {{x: [0, 2]}}") from None


def _require_among(keys: Mapping[str, int], names: Mapping[str, Any], setting: str) -> None:
    for name in names:
        if name not in keys:
            raise ValueError(f"{setting} has {name!r}, which is not one of {', '.join(keys)}")

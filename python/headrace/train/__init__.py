"""Training of a PyTorch model as a config says, on Lightning. It needs the extra `train`.

See [Training](../training.md) for the config's keys.
"""

from headrace import _frameworks

for _module in ("torch", "lightning", "tensorboard"):
    _frameworks.require(_module, "headrace.train", extra="train")

from headrace.train._evaluation import Validator  # noqa: E402
from headrace.train._networks import make_network  # noqa: E402
from headrace.train._run import Result, run  # noqa: E402

__all__ = ["Result", "Validator", "make_network", "run"]

"""The package's own exception and warning."""


class SamplingError(RuntimeError):
    """The region to be sampled is empty, or too small to be found."""

    __module__ = "headrace"


class MeshWarning(UserWarning):
    """A mesh was repaired, or may not be what its author meant."""

    __module__ = "headrace"

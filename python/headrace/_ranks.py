"""This process's rank, by the frameworks that know it or else by the launcher's variables."""

import sys
from typing import SupportsIndex, TypeAlias

from headrace import _arguments, _core

#: A rank and a world size.
Shard: TypeAlias = tuple[int, int]


def given(
    rank: SupportsIndex | None, world_size: SupportsIndex | None
) -> tuple[int | None, int | None]:
    """A user's arguments, as `find_shard` takes them."""
    return (
        _arguments.optional_integer(rank, "rank", bits=31),
        _arguments.optional_integer(world_size, "world_size", bits=31),
    )


def group_shard() -> Shard | None:
    """The shard from torch.distributed or jax.distributed, if either has been initialised."""
    group = sys.modules.get("torch.distributed")
    if group is not None and group.is_available() and group.is_initialized():
        return group.get_rank(), group.get_world_size()
    # jax.process_index() would start JAX's back ends, which must not happen before a fork.
    state = getattr(sys.modules.get("jax._src.distributed"), "global_state", None)
    if state is not None and state.client is not None:
        jax = sys.modules["jax"]
        return jax.process_index(), jax.process_count()
    return None


def find_shard(
    rank: int | None = None, world_size: int | None = None, fallback: Shard | None = None
) -> Shard:
    """Fills in a missing rank or world size. `fallback` replaces an invisible process group."""
    if world_size != 1 and None in (rank, world_size) and (group := group_shard() or fallback):
        rank = group[0] if rank is None else rank
        world_size = group[1] if world_size is None else world_size
    return _core.find_shard(rank, world_size)

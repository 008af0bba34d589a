"""Sources and loaders within PyTorch's own DataLoader."""

import itertools
import zlib

import numpy as np
import pytest

from headrace import ArraySource, GeometrySource, Loader
from solids import rows_of, same_bits, spheres

torch = pytest.importorskip("torch")
data = torch.utils.data

pytestmark = pytest.mark.filterwarnings("ignore:.*(fork|worker processes)")

SOURCE = GeometrySource(spheres(7), 4)


class OneShape(data.Dataset):
    """A user's own dataset, which indexes the source twice for each item."""

    def __len__(self):
        return 7

    def __getitem__(self, index):
        return {axis: SOURCE[0][axis] for axis in "xyz"}


class Wrapped(data.IterableDataset):
    def __init__(self, make):
        self.make = make

    def __iter__(self):
        yield from self.make()


def digests(loader):
    return [zlib.crc32(x.tobytes()) for batch in loader for x in batch["x"].numpy().reshape(-1, 4)]


@pytest.mark.parametrize(
    "options",
    [
        {"batch_size": 3},
        {"batch_size": None},
        {"batch_size": 3, "num_workers": 2},
        {"batch_size": None, "num_workers": 2, "persistent_workers": True},
    ],
)
@pytest.mark.parametrize(
    "dataset",
    [
        SOURCE,
        data.Subset(SOURCE, [1, 1, 3]),
        data.ConcatDataset([SOURCE, SOURCE]),
        data.Subset(OneShape(), range(5)),
        Wrapped(lambda: SOURCE),
        Wrapped(lambda: (SOURCE[0] for _ in range(4))),
    ],
)
def test_points_are_fresh_and_repeat_under_a_seed(dataset, options):
    def two_epochs(seed):
        torch.manual_seed(seed)
        loader = data.DataLoader(dataset, **options)
        return digests(loader) + digests(loader)

    before = SOURCE[1]
    drawn = two_epochs(0)
    assert two_epochs(0) == drawn
    assert len(set(drawn + two_epochs(1))) == 2 * len(drawn)
    assert same_bits(SOURCE[1], before)
    assert same_bits(SOURCE.fetch(1), before)


class Axis(GeometrySource):
    def __getitem__(self, index):
        return super().__getitem__(index)[self.axis]


def axis_of_a_ball(axis):
    source = Axis(spheres(1) * 7, 4)
    source.axis = axis
    return source


@pytest.mark.parametrize(
    "dataset",
    [
        OneShape(),
        Wrapped(lambda: (OneShape()[0] for _ in range(4))),
        data.StackDataset(**{axis: axis_of_a_ball(axis) for axis in "xyz"}),
    ],
)
def test_the_columns_of_one_item_belong_together(dataset):
    for batch in data.DataLoader(dataset, 3):
        np.testing.assert_allclose(sum(batch[axis] ** 2 for axis in "xyz"), 1, rtol=1e-5)


def test_a_cache_keeps_its_points():
    loader = data.DataLoader(SOURCE.cache(), 3)
    assert digests(loader) == digests(loader)


@pytest.mark.parametrize("persistent", [False, True])
@pytest.mark.parametrize("workers", [1, 3, 5])
def test_workers_give_each_batch_of_a_loader_once(workers, persistent):
    loader, plain = (Loader(SOURCE, 2, shuffle=True) for _ in range(2))
    outer = data.DataLoader(
        Wrapped(lambda: loader), None, num_workers=workers, persistent_workers=persistent
    )
    epochs = [torch.manual_seed(0) and rows_of(outer) for _ in range(3)]
    assert epochs[0] == rows_of(plain)
    assert all(sorted(index for index, _ in rows) == list(range(7)) for rows in epochs)
    assert len({digest for rows in epochs for _, digest in rows}) == 21
    with pytest.raises(RuntimeError, match="workers"):
        loader.state_dict()
    if not persistent:
        loader.set_epoch(1)
    assert (epochs[1] if persistent else rows_of(outer)) == rows_of(plain)


ROWS = ArraySource({"u": range(12)})
LOADER = Loader(ROWS)
THIRDS = [Loader(part) for part in ROWS.split(1 / 3, 1 / 3, 1 / 3)]


def own_slice():
    worker = data.get_worker_info()
    return slice(worker.id, None, worker.num_workers)


class Chosen(data.IterableDataset):
    def __init__(self, loaders):
        self.loaders = loaders

    def __iter__(self):
        return iter(self.loaders[data.get_worker_info().id])


class Sliced(data.IterableDataset):
    def __iter__(self):
        worker = data.get_worker_info()
        return itertools.islice(LOADER, worker.id, None, worker.num_workers)


@pytest.mark.parametrize("persistent", [False, True])
@pytest.mark.parametrize(
    "dataset",
    [
        Wrapped(lambda: Loader(ROWS, shuffle=True)),
        Wrapped(lambda: Loader(ROWS, rank=0, world_size=1)),
        Wrapped(lambda: Loader(ROWS, rank=data.get_worker_info().id, world_size=3)),
        Wrapped(lambda: Loader(ROWS.select(range(12)[own_slice()]))),
        Wrapped(lambda: [] if data.get_worker_info().id else Loader(ROWS)),
        Sliced(),
        Chosen(THIRDS),
        Chosen([LOADER] * 3),
    ],
)
def test_however_a_dataset_divides_the_work_each_item_comes_once(dataset, persistent):
    loader = data.DataLoader(dataset, None, num_workers=3, persistent_workers=persistent)
    for _ in range(2):
        assert sorted(batch["u"].item() for batch in loader) == list(range(12))

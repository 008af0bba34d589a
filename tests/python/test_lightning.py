"""The data module under a real trainer, and real distributed runs on loopback."""

import itertools
import json
import os
import pickle
import socket
import subprocess
import sys

import pytest

import headrace
from headrace import ArraySource, Loader
from solids import rows_of, spheres

pytest.importorskip("lightning")

import torch
from lightning.pytorch import LightningDataModule, LightningModule
from lightning.pytorch.callbacks import ModelCheckpoint, OnExceptionCheckpoint

import training
from headrace.lightning import DataModule
from training import TRAIN, VAL, Recorder, data, every_step, trainer

pytestmark = pytest.mark.filterwarnings(
    "ignore::FutureWarning", "ignore:Checkpoint directory", "ignore:.*ckpt_path"
)


def epochs(count, seed=5):
    loader = Loader(TRAIN, shuffle=True, seed=seed)
    return [row for _ in range(count) for row in rows_of(loader)]


def fit(module, checkpoint=None, model=None, **options):
    model = model or Recorder()
    trainer(**options).fit(model, module, ckpt_path=checkpoint)
    return model


def under_torchrun(job, folder):
    """Each rank's report, and the rows of all in the order of one process."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    line = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    result = subprocess.run(
        [
            sys.executable,
            *line.split(),
            "--local-addr",
            "127.0.0.1",
            training.__file__,
            job,
            folder,
        ],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=280,
    )
    assert "SIGKILL" in result.stderr, result.stderr
    reports = [json.loads((folder / f"rank{rank}.json").read_text()) for rank in range(2)]
    steps = zip(*(report["steps"] for report in reports), strict=True)
    return reports, [row for first, second in steps for row in first + second]


def test_two_ranks_are_killed_and_three_go_on(tmp_path):
    reports, seen = under_torchrun("plain", tmp_path)
    (alone,) = Loader(VAL, len(VAL), framework="torch")
    assert reports[0]["score"] == pytest.approx(training.scores(alone).mean().item(), rel=1e-12)
    assert reports[0]["state"] == reports[1]["state"]
    ranks = [Loader(TRAIN, 2, True, rank=rank, world_size=3) for rank in range(3)]
    for loader in ranks:
        loader.load_state_dict(reports[0]["state"])
    rest = rows_of(batch for step in zip(*ranks, strict=True) for batch in step)
    assert seen + rest == epochs(2, seed=0)


def test_a_fit_passes_from_one_process_to_ddp_and_back(tmp_path):
    whole = fit(data(1), max_epochs=2, callbacks=[every_step(tmp_path)])
    assert whole.rows() == epochs(2)
    (score,) = set(whole.validations)

    reports, seen = under_torchrun("lightning", tmp_path)
    assert reports[0]["validations"] == reports[1]["validations"] == pytest.approx([score])
    last = max((tmp_path / "ddp").iterdir(), key=lambda path: int(path.stem.split("=")[1]))
    rest = fit(data(1), last, max_epochs=2)
    assert whole.rows()[:9] + seen + rest.rows() == whole.rows()
    assert rest.validations == pytest.approx([score])


@pytest.mark.parametrize("limit", [None, 3])
def test_a_fit_goes_on_from_any_step_to_the_same_weights(tmp_path, limit):
    options = {"max_epochs": 3, "limit_train_batches": limit}
    whole = fit(data(6), callbacks=[every_step(tmp_path)], **options)
    for step in range(1, 7):
        rest = fit(data(6), tmp_path / f"step={step}.ckpt", **options)
        assert rest.steps == whole.steps[step:], step
        assert torch.equal(rest.layer.weight, whole.layer.weight)


@pytest.mark.parametrize("batch_size", [2, 6, 30])
def test_a_fit_goes_on_from_an_epochs_end_with_any_batch_size(tmp_path, batch_size):
    after_epoch = ModelCheckpoint(tmp_path, "0", save_on_train_epoch_end=True)
    after_validation = ModelCheckpoint(tmp_path, "1", "score", save_on_train_epoch_end=False)
    fit(data(6), max_epochs=1, callbacks=[after_epoch, after_validation, every_step(tmp_path)])
    for name in ("0", "1", "step=4"):
        rest = fit(data(batch_size), tmp_path / f"{name}.ckpt", max_epochs=3)
        assert rest.rows() == epochs(3)[23:], name


@pytest.mark.parametrize("stop", [2, 4, 5])
def test_a_fit_that_reached_max_steps_can_be_extended(tmp_path, stop):
    first = trainer(max_steps=stop)
    first.fit(Recorder(), data(6))
    first.save_checkpoint(tmp_path / "end.ckpt")
    rest = fit(data(6), tmp_path / "end.ckpt", max_steps=10)
    assert rest.steps == fit(data(6), max_steps=10).steps[stop:]


def test_a_step_that_failed_is_taken_again(tmp_path):
    class Failing(Recorder):
        def on_before_backward(self, loss):
            if len(self.steps) == 3:
                raise MemoryError

    with pytest.raises(MemoryError):
        fit(
            data(6),
            model=Failing(),
            max_epochs=1,
            callbacks=[OnExceptionCheckpoint(tmp_path), ModelCheckpoint(tmp_path)],
        )
    assert fit(data(6), tmp_path / "on_exception.ckpt", max_epochs=1).rows() == epochs(1)[12:]


def test_each_split_has_its_own_options_and_is_made_when_needed():
    made = []

    def factory(name):
        return lambda: made.append(name) or TRAIN

    module = DataModule(
        factory("train"), 4, True, factory("val"), 5, False, factory("test"), 6, True
    )
    assert isinstance(module, LightningDataModule)
    module.setup("validate")
    assert str(module) == "DataModule(train: not yet made, val: 23 items, test: not yet made)"
    assert made == ["val"]
    module.setup("fit")
    assert made == ["val", "train"]
    loaders = module.train_dataloader(), module.val_dataloader(), module.test_dataloader()
    assert made == ["val", "train", "test"]
    assert [len(next(iter(loader))["x"]) for loader in loaders] == [4, 5, 6]
    train, val, test = (rows_of(loader) for loader in loaders)
    in_order = [[index for index, _ in rows] == list(range(23)) for rows in (train, val, test)]
    assert in_order == [False, True, False]
    assert sorted(rows_of(module.test_dataloader())) == sorted(test)
    assert len({digest for _, digest in train + val + test + epochs(1, seed=0)}) == 4 * 23


def test_overfitting_takes_the_same_batch_in_every_epoch():
    first, second = fit(data(4), overfit_batches=1, max_epochs=2).steps
    assert first == second


def test_a_split_without_data_is_passed_over():
    module = pickle.loads(pickle.dumps(DataModule(TRAIN, 12)))
    with pytest.warns(UserWarning, match="no `val_dataloader`"):
        assert len(fit(module, max_epochs=1).steps) == 2
    with pytest.raises(ValueError, match="no test_dataset"):
        module.test_dataloader()
    with pytest.raises(TypeError, match="val_dataset must be a source"):
        DataModule(val_dataset="meshes/")


class Squares:
    def __len__(self):
        return 9

    def __getitem__(self, index):
        return {"square": index**2}


class Words(Squares):
    def __getitem__(self, index):
        if index == 4:
            raise OSError(5, "unreadable")
        return str(index)

    def collate_fn(self, items):
        return " ".join(items)


@pytest.mark.parametrize("workers", [0, 2])
def test_a_python_dataset_has_a_sources_order_and_resumes(workers):
    order = [b["index"].item() for b in Loader(ArraySource({"a": range(9)}), shuffle=True)]
    module = DataModule(Squares, 2, True, num_workers=workers)
    batch = next(iter(module.train_dataloader()))
    resumed = DataModule(Squares(), 3, True)
    resumed.load_state_dict(module.state_dict())
    batches = [batch, *resumed.train_dataloader()]
    assert [len(b["mask"]) for b in batches] == [2, 3, 3, 1]
    assert torch.cat([b["square"] for b in batches]).tolist() == [i**2 for i in order]


def test_a_python_dataset_cannot_end_the_epoch_by_accident():
    class Drained(Squares):
        def __getitem__(self, index):
            return next(iter([]))

    with pytest.raises(RuntimeError, match="item 0: StopIteration"):
        list(DataModule(Drained()).train_dataloader())


def test_ranks_count_each_item_of_a_python_dataset_once(monkeypatch):
    def on_ranks(dataset, **options):
        monkeypatch.setenv("WORLD_SIZE", "2")
        for rank in "01":
            monkeypatch.setenv("RANK", rank)
            yield list(
                DataModule(val_dataset=dataset, val_batch_size=2, **options).val_dataloader()
            )

    first, second = ([b["index"].tolist() for b in batches] for batches in on_ranks(Squares()))
    assert (first, second) == ([[0, 1], [4, 5], [8]], [[2, 3], [6, 7], [-1]])
    with pytest.warns(headrace.SkippedItemWarning, match="item 4: unreadable"):
        words = list(on_ranks(Words(), skip_errors=True))
    assert words == [["0 1", "5", "8"], ["2 3", "6 7"]]
    with pytest.raises(OSError, match="item 4: unreadable"):
        list(on_ranks(Words()))


@pytest.mark.parametrize("items", [7, 8, 13])
def test_training_counts_no_item_twice_where_a_batch_has_no_mask(monkeypatch, items):
    def epoch_of(rank, batch_size=2, resumed_after=0):
        monkeypatch.setenv("RANK", str(rank))
        first, second = (DataModule(list(range(items)), batch_size, True) for _ in range(2))
        batches = list(itertools.islice(first.train_dataloader(), resumed_after))
        second.load_state_dict(first.state_dict())
        return [batch.tolist() for batch in (*batches, *second.train_dataloader())]

    monkeypatch.setenv("WORLD_SIZE", "3")
    ranks = [epoch_of(rank) for rank in range(3)]
    assert len({len(batches) for batches in ranks}) == 1
    assert sorted(i for batches in ranks for batch in batches for i in batch) == list(range(items))
    assert epoch_of(2, resumed_after=len(ranks[2]) - 1) == ranks[2]
    with pytest.raises(ValueError, match="count twice"):
        epoch_of(0, batch_size=1)


def test_a_source_within_a_python_dataset_is_fresh_in_training_alone():
    both = torch.utils.data.ConcatDataset([TRAIN.take(2)])
    module = DataModule(both, val_dataset=both)
    train, val = (
        [rows_of(hook()) for _ in range(2)]
        for hook in (module.train_dataloader, module.val_dataloader)
    )
    assert val[0] == val[1]
    assert len({digest for rows in (*train, val[0]) for _, digest in rows}) == 6
    assert rows_of(DataModule(both).train_dataloader()) == train[0]


def test_arguments_win_over_a_mappings_batching():
    split = {"shapes": {"sphere": {"center": [0, 0, 0], "radius": 1}}, "repeat": 8}
    split |= {"batch_size": 4, "shuffle": True}
    assert len(DataModule(split).train_dataloader()) == 2
    batches = DataModule(split, 1, False).train_dataloader()
    assert [batch["index"].item() for batch in batches] == list(range(8))


class Indices(LightningModule):
    def __init__(self):
        super().__init__()
        self.layer, self.seen = torch.nn.Linear(1, 1), []

    def training_step(self, batch):
        self.seen += rows_of([batch])
        return self.layer(batch["x"]).mean()

    def test_step(self, batch):
        self.seen += rows_of([batch])

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), 0.1)


def test_a_bare_loader_serves_for_evaluation():
    model, loader = Indices(), Loader(VAL, 2, framework="torch", same_points=True)
    trainer().test(model, loader, verbose=False)
    assert model.seen == rows_of(loader)


def test_the_datapipe_resumes_after_an_epoch(tmp_path):
    class Points(Indices):
        def training_step(self, step):
            self.seen.append(step[0]["x"].tolist())
            return self.layer(step[0]["x"]).mean()

    def seen(checkpoint=None, **options):
        pipe = headrace.GeometryDatapipe(spheres(2), num_points=2, device="cpu")
        return fit(pipe, checkpoint, Points(), max_epochs=3, **options).seen

    whole = seen(
        callbacks=[ModelCheckpoint(tmp_path, "{step}", save_top_k=-1, every_n_train_steps=2)]
    )
    assert seen(tmp_path / "step=2.ckpt") == whole[2:]


def test_a_bare_loader_resumes_from_any_checkpoint(tmp_path):
    def loader(batch_size=1):
        return Loader(TRAIN.take(4), batch_size, shuffle=True, framework="torch")

    savers = [
        ModelCheckpoint(tmp_path, "{step}", every_n_train_steps=1, save_top_k=-1),
        ModelCheckpoint(tmp_path, "{epoch}", save_top_k=-1),
    ]
    whole = fit(loader(), model=Indices(), max_epochs=3, callbacks=savers).seen
    plain = loader()
    assert whole == [row for _ in range(3) for row in rows_of(plain)]
    for name, done in {"step=2": 2, "step=4": 4, "step=7": 7, "epoch=0": 4, "epoch=1": 8}.items():
        assert (
            fit(loader(), tmp_path / f"{name}.ckpt", Indices(), max_epochs=3).seen == whole[done:]
        )
    with pytest.raises(ValueError, match="DataModule"):
        fit(loader(2), tmp_path / "step=2.ckpt", Indices(), max_epochs=3)

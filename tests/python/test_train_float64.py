"""`headrace.train` in the precision of its data."""

import os

import numpy as np
import pytest

pytest.importorskip("lightning")
pytest.importorskip("tensorboard")

import torch

from fitting import X, Y, losses, make_model, run, weights
from headrace import ArraySource, train
from headrace.lightning import DataModule

WIDE = ArraySource({"p": X.astype(float) / 3, "y": Y.astype(float) / 3})


def types(model):
    return {tensor.dtype for tensor in (*model.parameters(), *model.buffers())}


def test_it_equals_a_loop_in_float64(tmp_path):
    line = "optimizer.lr=0.1 ~scheduler training.grad_clip_max_norm=0"
    result = run(tmp_path, line, data=DataModule(WIDE, 12))
    model, batch = make_model().double(), {"p": torch.tensor(X).double() / 3}
    batch["y"] = torch.tensor(Y).double() / 3
    optimizer = torch.optim.Adam(model.parameters(), 0.1)
    for _ in range(8):
        optimizer.zero_grad()
        sum(losses(model, batch).values()).backward()
        optimizer.step()
    assert weights(result.model) == pytest.approx(weights(model), rel=1e-13)
    assert torch.get_default_dtype() == torch.float32


def test_a_config_alone_trains_resumes_and_evaluates_in_float64(tmp_path):
    ball = {"sphere": {"center": [0, 0, 0], "radius": 1}}
    split = {"shapes": ball, "sample_type": "volume", "num_points": 16, "dtype": "float64"}
    arch = {"arch_type": "modified_fourier", "input_keys": [*"xyz"], "output_keys": "sdf"}
    arch |= {"layer_size": 4, "nr_layers": 2, "frequencies": ["gaussian", 1, 2]}

    def fit(folder, steps, **more):
        cfg = {"network_dir": str(tmp_path / folder), "training": {"max_steps": steps}}
        return train.run(
            cfg | {"arch": arch, "data": {"train": split, "val": split}} | more,
            lambda net, b: {"sdf": (net(b)["sdf"] - b["sdf"]).square().mean()},
            inferencer=lambda net: net(
                dict.fromkeys("xyz", torch.ones(2, 1, device=device_of(net)))
            ),
        )

    def device_of(net):
        return next(net.parameters()).device

    fit("parts", 2)
    parts, whole = fit("parts", 4), fit("whole", 4)
    assert types(whole.model) == {torch.float64}
    assert weights(parts.model) == weights(whole.model)
    assert np.load(tmp_path / "whole/results/inference.npz")["sdf"].dtype == float
    start = {"initialization_network_dir": str(tmp_path / "whole")}
    for judged in (fit("whole", 4, run_mode="eval"), fit("new", 4, run_mode="eval", **start)):
        assert judged.metrics["val/loss"] == whole.metrics["val/loss"]


def test_one_float64_column_widens_the_others_but_no_integer(tmp_path):
    seen = set()

    def note(model, batch):
        seen.add((*(batch[name].dtype for name in ("p", "y", "n", "mask")), torch.ones(1).dtype))
        return losses(model, batch)

    rows = ArraySource({"p": X, "y": Y.astype(float), "n": np.arange(12)})
    run(tmp_path, losses=note, data=DataModule(rows, 4, False, rows))
    assert seen == {(torch.float64, torch.float64, torch.int64, torch.bool, torch.float64)}
    assert "float64, because of 'y'" in (tmp_path / "train.log").read_text()


@pytest.mark.parametrize(
    "more", [{"n": np.int64(1)}, {"label": 0.5}, {"center": np.ones(3), "scale": np.ones(1, "f")}]
)
def test_integers_python_numbers_and_a_far_center_do_not_count(tmp_path, more):
    items = [{"p": p, "y": y} | more for p, y in zip(X, Y, strict=True)]
    assert types(run(tmp_path, data=DataModule(items)).model) == {torch.float32}


def test_code_that_was_written_for_float32_goes_on_working(tmp_path):
    def narrowing(model, batch):
        return losses(model, {"p": batch["p"].float(), "y": batch["y"].float()})

    model = run(tmp_path, losses=narrowing, data=DataModule(WIDE)).model
    assert model(torch.ones(2)).dtype == torch.float64
    assert model.float()(torch.ones(2)).dtype == torch.float32


def test_complex_weights_are_widened_too(tmp_path):
    def spectral(model, batch):
        return {"power": (torch.fft.fft(batch["p"]) @ model[0]).abs().mean()}

    model = torch.nn.ParameterList([torch.ones(2, 1, dtype=torch.complex64)])
    run(tmp_path, "loss=lr_annealing", losses=spectral, model=model, data=DataModule(WIDE))
    assert types(model) == {torch.complex128}


def test_amp_narrows_and_says_so_and_its_float32_checkpoint_is_widened(tmp_path):
    mixed = ArraySource({"p": X, "y": Y.astype(float)})
    narrow = run(tmp_path, "amp.enabled=true training.max_steps=4", data=DataModule(mixed))
    assert types(narrow.model) == {torch.float32}
    assert "amp narrows the float64 in 'y'" in (tmp_path / "train.log").read_text()

    checkpoint = torch.load(tmp_path / "checkpoint.pt")
    for key in ("float64", "aggregator", "provenance"):  # The first release wrote none of these.
        del checkpoint[key]
    torch.save(checkpoint, tmp_path / "checkpoint.pt")
    wide = run(tmp_path, data=DataModule(mixed))
    state = torch.load(tmp_path / "checkpoint.pt")["optimization"]["optimizer"]["state"][0]
    assert (state["step"], {state["exp_avg"].dtype}) == (8, types(wide.model))
    assert types(wide.model) == {torch.float64}


class ForWorkers:
    """Its first item is faulty, and only a worker process can read any."""

    parent = os.getpid()

    def __len__(self):
        return 4

    def __getitem__(self, index):
        if index == 0 or os.getpid() == self.parent:
            raise OSError("unreadable")
        return WIDE[index]


@pytest.mark.filterwarnings("ignore")
def test_a_python_dataset_is_asked_in_a_worker_and_past_a_faulty_item(tmp_path):
    data = DataModule(ForWorkers(), 4, num_workers=1, skip_errors=True)
    assert types(run(tmp_path, "training.max_steps=1", data=data).model) == {torch.float64}

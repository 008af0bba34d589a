"""The options of the group `loss`, against loops written from the papers."""

import itertools

import numpy as np
import pytest

pytest.importorskip("lightning")
pytest.importorskip("tensorboard")

import torch
from lightning.pytorch.plugins import MixedPrecision

from fitting import X, Y, run, weights
from headrace import ArraySource, config, train
from headrace.lightning import DataModule

P, TARGET = torch.tensor(X).double(), torch.tensor(Y).double()
ROWS = ArraySource({"p": P.numpy(), "y": TARGET.numpy()})
RATE, STEPS, FIXED = 0.02, 5, torch.tensor([1, 0.5, 1])
PLAIN = (
    f"optimizer=sgd optimizer.lr={RATE} optimizer.momentum=0 ~scheduler loss.weights={{size:0.5}}"
    f" training.grad_clip_max_norm=0 training.max_steps={STEPS}"
)
OPTIONS = ["grad_norm", "homoscedastic", "lr_annealing", "relobralo", "res_norm", "soft_adapt"]


def make_model():
    """A trunk, and two heads that no two terms share."""
    torch.manual_seed(0)
    return torch.nn.ModuleList(torch.nn.Linear(*n) for n in [(2, 3), (3, 3), (3, 1), (3, 1)])


def losses(model, batch):
    hidden = model[1](model[0](batch["p"].to(model[0].weight)).tanh())
    return {
        "fit": (model[2](hidden) - batch["y"]).square().mean(),
        "size": hidden.square().mean(),
        "other_fit": (model[3](hidden) + batch["p"][..., :1]).square().mean(),
    }


def fit(folder, line, batch_size=4, losses=losses, model=None):
    return run(
        folder, line, losses=losses, model=model or make_model(), data=DataModule(ROWS, batch_size)
    )


def gradient(term, parameters):
    parts = torch.autograd.grad(term, [*parameters], retain_graph=True, materialize_grads=True)
    return torch.cat([part.ravel() for part in parts])


def descend(objective, variable):
    return (variable - RATE * torch.autograd.grad(objective, variable)[0]).detach()


# Each paper is a generator. It is sent a step's terms and yields their weights.
def chen(model, alpha, on_gradients=True):
    """GradNorm's algorithm 1, for w = exp(log_w). ResNorm puts the terms for the gradients."""
    log_w, terms = torch.zeros(3, dtype=torch.float64), (yield)
    initial = terms.detach()
    while True:
        w = log_w.requires_grad_().exp()
        if on_gradients:
            sizes = torch.stack(
                [(w[i] * gradient(terms[i], [model[1].weight])).norm() for i in range(3)]
            )
        else:
            sizes = w * terms.detach()
        ratio = terms / initial
        target = (sizes if on_gradients else terms).mean() * (ratio / ratio.mean()) ** alpha
        moved = descend((sizes - target.detach()).abs().sum(), log_w).exp()
        log_w = (3 * moved / moved.sum()).log()
        terms = yield w.detach()


def kendall(model):
    log_variance, terms = torch.zeros(3, dtype=torch.float64), (yield)
    while True:
        sigma = (log_variance.requires_grad_() / 2).exp()
        objective = (terms.detach() / (2 * sigma**2) + sigma.log()).sum()
        log_variance = descend(objective, log_variance)
        terms = yield 1 / (2 * sigma.detach() ** 2)


def jin(model, alpha, reference, period):
    w, terms = torch.ones(3, dtype=torch.float64), (yield)
    for step in itertools.count():
        if step % period == 0:
            means = torch.stack([gradient(t, model.parameters()).abs().mean() for t in terms])
            w = (1 - alpha) * w + alpha * means[reference] / means
        terms = yield w


def heydari(model):
    before = terms = yield
    while True:
        rates = ((terms - before) / before).detach()
        before, terms = terms, (yield 3 * rates.exp() / rates.exp().sum())


def bischof(model, alpha, rho, temperature):
    def balance(then):
        powers = (terms / (temperature * then)).detach().exp()
        return 3 * powers / powers.sum()

    w, terms = 1, (yield)
    initial = before = terms
    while True:
        w = alpha * (rho * w + (1 - rho) * balance(initial)) + (1 - alpha) * balance(before)
        before, terms = terms, (yield w)


EXACT = "loss.eps=1e-30"
PAPERS = {
    "grad_norm loss.alpha=1.5": (chen, 1.5),
    "res_norm loss.alpha=0.5": (chen, 0.5, False),
    "homoscedastic": (kendall,),
    f"lr_annealing {EXACT}": (jin, 0.01, 0, 1),
    f"lr_annealing {EXACT} loss.alpha=0.3 loss.ref_key=other loss.update_freq=2": (jin, 0.3, 2, 2),
    f"soft_adapt {EXACT}": (heydari,),
    f"relobralo {EXACT} loss.beta=1": (bischof, 0.95, 1, 1),
    f"relobralo {EXACT} loss.beta=0 loss.alpha=0.6 loss.tau=0.3": (bischof, 0.6, 0, 0.3),
}


@pytest.mark.parametrize("micro_batches", [1, 4])
@pytest.mark.parametrize("line", PAPERS)
def test_each_follows_its_paper_however_an_update_is_divided(tmp_path, line, micro_batches):
    model = make_model().double()
    paper = PAPERS[line][0](model, *PAPERS[line][1:])
    next(paper)
    for step in range(STEPS):
        rows = slice(step % 3 * 4, step % 3 * 4 + 4)
        terms = FIXED * torch.stack([*losses(model, {"p": P[rows], "y": TARGET[rows]}).values()])
        w = paper.send(terms)
        model.zero_grad()
        (w * terms).sum().backward()
        torch.optim.SGD(model.parameters(), RATE).step()

    more = f"training.grad_agg_freq={micro_batches}"
    result = fit(tmp_path, f"loss={line} {PLAIN} {more}", 4 // micro_batches)
    assert weights(result.model) == pytest.approx(weights(model), rel=1e-10)
    found = [result.metrics[f"weight/{name}"] for name in ("fit", "size", "other_fit")]
    assert found == pytest.approx(w.tolist(), rel=1e-10)
    assert result.metrics["loss"] == pytest.approx(terms.sum().item(), rel=1e-10)


@pytest.mark.parametrize("option", [*OPTIONS, "homoscedastic optimizer=nadam amp.enabled=true"])
def test_each_resumes_bit_for_bit(tmp_path, option):
    line = f"loss={option} training.grad_agg_freq=2 optimizer.lr=0.05 scheduler.decay_steps=1"
    line += " loss.beta=0.5" * (option == "relobralo")
    fit(tmp_path / "parts", f"{line} training.max_steps=3")
    parts, whole = (fit(tmp_path / name, line) for name in ("parts", "whole"))
    assert (weights(parts.model), parts.metrics) == (weights(whole.model), whole.metrics)


def test_the_lookback_is_drawn_anew_in_each_step(tmp_path):
    def weight(beta):
        line = f"loss=relobralo loss.beta={beta} training.max_steps=12 optimizer.lr=0"
        return fit(tmp_path / str(beta), line).metrics["weight/fit"]

    assert len({weight(0), weight(0.8), weight(1)}) == 3


def test_another_aggregator_starts_afresh(tmp_path):
    fit(tmp_path, "loss=relobralo training.max_steps=3")
    assert fit(tmp_path, "loss=soft_adapt training.max_steps=4").metrics["weight/fit"] == 1
    assert "soft_adapt starts afresh" in (tmp_path / "train.log").read_text()


@pytest.mark.parametrize("option", OPTIONS)
def test_terms_that_are_zero_constant_or_not_finite_spoil_no_weight(tmp_path, option):
    calls = itertools.count()

    def awkward(model, batch):
        terms, call = losses(model, batch), next(calls)
        late = terms["size"] * (np.nan if call == 2 else call > 0)
        return terms | {"late": late, "constant": torch.tensor(2.0)}

    result = fit(tmp_path, f"loss={option} amp.enabled=true training.max_steps=4", losses=awkward)
    assert all(0 <= v < 10 for k, v in result.metrics.items() if k.startswith("weight/"))
    assert np.isfinite(weights(result.model)).all()


def test_a_loss_scaler_changes_no_weight(tmp_path, monkeypatch):
    line = f"loss=lr_annealing loss.alpha=0.5 loss.eps=0.01 {PLAIN} training.grad_agg_freq=2"
    plain = fit(tmp_path / "plain", line)

    def make_trainer(*arguments, make=train._run.make_trainer):
        trainer = make(*arguments)
        trainer.strategy.precision_plugin = MixedPrecision(
            "16-mixed", "cpu", torch.GradScaler("cpu")
        )
        return trainer

    monkeypatch.setattr(train._run, "make_trainer", make_trainer)  # Only a GPU gets a scaler.
    assert weights(fit(tmp_path / "scaled", line).model) == pytest.approx(weights(plain.model))


def test_grad_norm_takes_all_parameters_if_no_layer_is_shared(tmp_path):
    def apart(model, batch):  # The gradients' norms are 1 and 3.
        return {"a": 9 + model[2].weight[0, 0], "b": 9 + 3 * model[3].weight[0, 0]}

    result = fit(
        tmp_path, f"loss=grad_norm {PLAIN} loss.weights=null training.max_steps=2", losses=apart
    )
    assert result.metrics["weight/a"] / result.metrics["weight/b"] == pytest.approx(
        np.exp(4 * RATE)
    )


@pytest.mark.parametrize("option", ["grad_norm", "lr_annealing"])
def test_sparse_gradients_stay_sparse(tmp_path, option):
    def sums(model, batch):
        return {"sum": model(batch["index"]).sum(), "squares": model(batch["index"]).square().sum()}

    model = torch.nn.Embedding.from_pretrained(torch.ones(12, 1), freeze=False, sparse=True)
    line = f"loss={option} optimizer=sparse_adam training.grad_agg_freq=2 training.max_steps=2"
    assert fit(tmp_path, line, losses=sums, model=model).metrics["weight/squares"] < 1


def test_a_plain_mapping_may_name_syms_class(tmp_path):
    loss = {"_target_": "physicsnemo.sym.loss.aggregator.Relobralo", "tau": 2}
    settings = {"device": "cpu", "loss": loss, "training": {"max_steps": 8}}
    cfg = config.Config({"network_dir": str(tmp_path / "a"), **settings})
    plain = train.run(cfg, losses, make_model(), data=DataModule(ROWS, 4))
    assert plain.metrics == fit(tmp_path / "b", "loss=relobralo loss.tau=2 ~scheduler").metrics


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("loss=relobralo loss.beta=2", "loss.beta is 2.0; it must be from 0 to 1"),
        ("loss=relobralo loss.tau=0", "loss.tau is 0.0; it must be positive"),
        ("loss=grad_norm loss.alpha=-1", "at least 0"),
        ("loss=lr_annealing loss.update_freq=0", "at least 1"),
        ("loss=lr_annealing loss.ref_key=pde", r"'pde', but the terms are \['fit'"),
        ("loss=soft_adapt loss.weights={size:-1}", "'size' is negative"),
        ("loss=soft_adapt optimizer=bfgs", "set loss=sum"),
    ],
)
def test_bad_settings_are_refused(tmp_path, line, message):
    with pytest.raises(ValueError, match=message):
        fit(tmp_path, line)


def test_terms_that_come_and_go_are_refused(tmp_path):
    names = iter("aab")
    with pytest.raises(ValueError, match=r"step 3 the terms are \['b'\].*for \['a'\]"):
        fit(tmp_path, "loss=soft_adapt", losses=lambda *given: {next(names): losses(*given)["fit"]})

import contextlib
import copy
import dataclasses
import enum
import functools
import json
import pickle
import subprocess
import sys
from typing import Literal

import pytest

from headrace import config

PRESET = "defaults: [physicsnemo_default, _self_]\n"


@pytest.fixture
def compose(tmp_path):
    def composed(text, *overrides, **files):
        for name, content in (files | {"config": text}).items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / f"{name}.yaml").write_text(content)
        return config.compose(tmp_path, "config", overrides)

    return composed


def comparable(tree):
    """JSON tells 1 from 1.0. Only the names of Sym's own classes differ."""

    def without_targets(value):
        if not isinstance(value, dict):
            return value
        is_syms = str(value.get("_target_")).startswith("physicsnemo.")
        own = {"_target_": value["_target_"].rsplit(".")[-1]} if is_syms else {}
        return {key: without_targets(each) for key, each in value.items()} | own

    return json.dumps(without_targets(tree), sort_keys=True, indent=0)


def test_syms_examples(corpus):
    cases = corpus / "configs/cases"
    rows = [line.split("\t") for line in (cases / "index.tsv").read_text().splitlines()[1:]]
    assert len(rows) == 40
    for case, name, _ in rows:
        expected = json.loads((cases / case / "expected.json").read_text())
        tree = config.compose(cases / case, name).to_dict()
        assert comparable(tree) == comparable(expected), case


# What a field of each type makes of 2, 1.5 and [1], if it takes them.
TAKEN = {
    "Any": "2 1.5 [1]",
    "int": "2",
    "float": "2.0 1.5",
    "str": "'2' '1.5'",
    "bool": "True",
    "List[float]": "[1.0]",
    "Tuple[int]": "[1]",
}


def test_every_option_of_sym(corpus):
    def option_with(group, name, package, *overrides):
        tree = config.compose(None, None, [f"+{group}={name}", *overrides]).to_dict()
        return functools.reduce(dict.get, package.split("."), tree)

    def taken(group, name, package, key):
        for value in ("2", "1.5", "[1]"):
            with contextlib.suppress(ValueError):
                yield repr(option_with(group, name, package, f"{package}.{key}={value}")[key])

    groups = json.loads((corpus / "configs/groups.json").read_text())["groups"]
    for group, options in groups.items():
        for name, option in options.items():
            which = (group, name, option["package"])
            tree = option_with(*which)
            expected = {field["name"]: field["default"] for field in option["fields"]}
            assert tree.keys() == expected.keys()
            fixed = {key: value for key, value in expected.items() if "${" not in str(value)}
            assert comparable({key: tree[key] for key in fixed}) == comparable(fixed), name
            for field in option["fields"]:
                if field["type"] in TAKEN and not isinstance(field["default"], dict):
                    found = " ".join(taken(*which, field["name"]))
                    assert found == TAKEN[field["type"]], (name, field)


def test_presets(compose):
    default = config.compose(None, "physicsnemo_default").to_dict()
    assert config.compose(None, "modulus_default") == default
    assert config.compose(None, "physicsnemo_debug") == default | {"debug": True}
    assert config.compose(None, "physicsnemo_experimental") == default | {"pde": "???"}
    ours = config.compose(None, "headrace_default")
    assert set(ours) - set(default) == {"seed", "data"}
    assert (ours.optimizer.lr, ours.scheduler.decay_rate, ours.loss.weights) == (1e-3, 0.95, None)
    for entry in ("optimizer: sgd", "override optimizer: sgd"):
        cfg = compose(f"defaults:\n- headrace_default\n- {entry}", "+arch=siren")
        assert (cfg.optimizer.momentum, cfg.arch.siren.omega) == (0.01, 30)
        assert "betas" not in cfg.optimizer


def test_the_presets_groups_do_not_capture_plain_keys(compose):
    cfg = compose("optimizer: adam\nloss: 1\n", "optimizer=mine", "loss=2")
    assert cfg == {"optimizer": "mine", "loss": 2}


def test_a_file_extends_the_preset_of_its_name_only_beside_presets(compose):
    files = {"optimizer/adam": "lr: 1"}
    assert compose("defaults: [{optimizer: adam}]", **files) == {"optimizer": {"lr": 1}}
    ours = compose("defaults: [physicsnemo_default, {optimizer: adam}]", **files).optimizer
    assert (repr(ours.lr), ours.betas) == ("1.0", [0.9, 0.999])
    with pytest.raises(ValueError, match=r"adam.yaml', line 1: unknown key"):
        compose("defaults: [headrace_default]", **{"optimizer/adam": "rate: 1"})


def test_entries_under_hydra_are_accepted(compose):
    text = "defaults: [headrace_default, {override hydra/launcher: x}]\n"
    text += "hydra: {run: {dir: '${now:%Y}'}}"
    cfg = compose(text, "hydra.run.dir=a", "hydra/help=b", "network_dir=${hydra:job.name}")
    assert "hydra" not in cfg
    assert cfg.network_dir == "config"
    cfg = compose("b: 1\nname: ${hydra:job.override_dirname}", "b=1e3", "+a=true", "hydra.x=1")
    assert cfg.name == "+a=true,b=1e3"


BOMB = "k0: abcdefgh\n" + "".join(f"k{i + 1}: ${{k{i}}}${{k{i}}}\n" for i in range(60))
LIST_BOMB = "k0: [1]\n" + "".join(f"k{i + 1}: ['${{k{i}}}', '${{k{i}}}']\n" for i in range(60))


@pytest.mark.parametrize(
    ("text", "overrides", "message"),
    [
        (PRESET + "training:\n  max_step: 1", [], r"line 3: unknown key .* mean 'max_steps'"),
        (PRESET + "jit: maybe", [], r"config.yaml', line 2: 'jit' needs true or false"),
        (PRESET + "run_mode: test", [], "line 2: .* one of train, eval"),
        (PRESET, ["training.max_steps=1.5"], "override .* needs a whole number"),
        (PRESET, ["+optimizer=adm"], "did you mean 'adam'"),
        (PRESET, ["optimizer=adam"], r"with a '\+'"),
        ("a: 1\na: 2", [], "line 2: .* twice"),
        ("a:\n\tb: 1", [], "line 2: .* tabs"),
        ("a: ${b}\nb: ${a}", [], "line 1: .* cycle"),
        ("a:\n  b: ${a}", [], "line 2: .* cycle"),
        ("defaults:\n- config", [], "line 2: .* cycle"),
        ("a: ${eval:1+1}", [], "line 1: the resolver 'eval' is not supported"),
        ("a: !!python/object/apply:os.getpid []", [], "line 1: the tag"),
        ("a: ${b}\nb: ???", [], "line 1: 'b' is missing"),
        ("a: " + "${" * 5000 + "}" * 5000, [], "line 1: .* deep"),
        (BOMB, [], "line .* would add"),
        (LIST_BOMB, [], "line .* would add"),
        ("a: 1", ["a=" + "[" * 5000], "deep"),
        ("a: 1", ["a=1,2"], "--multirun"),
        ("a: 1", ["a=glob(*)"], "'glob' is not supported"),
        ("a: 1", ["a=range(1,stop=3)"], "named arguments are not supported"),
        ("a: 1", ["a=x>0"], "quotes"),
        ("hydra: {searchpath: [x]}", [], "not supported"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_faults(compose, text, overrides, message):
    with pytest.raises(ValueError, match=message):
        compose(text, *overrides)


def test_defaults_cannot_multiply_without_end(compose):
    files = {f"f{i}": f"defaults: [f{i + 1}, f{i + 1}]" for i in range(40)}
    with pytest.raises(ValueError, match=r"line 1: .* more than 2000"):
        compose("defaults: [f0]", f40="", **files)


def test_line_ends_and_byte_order_marks(tmp_path):
    text = "\n# @package é\n# Größe\nname: 流体\nlines: |\n  a\n  b\n"
    for encoding in ("utf-8", "utf-8-sig", "utf-16"):
        (tmp_path / "c.yaml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
        assert config.compose(tmp_path, "c") == {"é": {"name": "流体", "lines": "a\nb\n"}}
    (tmp_path / "LOUD.YAML").write_text("a: 1")
    assert config.compose(tmp_path, "LOUD.YAML") == {"a": 1}
    with pytest.raises(FileNotFoundError):
        config.compose(tmp_path, "absent")


def test_a_config_as_an_object(compose):
    cfg = compose(PRESET + "custom: {1: '\\${x}', l: [{a: 'no'}, -.inf]}")
    assert cfg.custom.l[0].a == "no"
    assert cfg["custom"][1] == "${x}"
    assert pickle.loads(pickle.dumps(cfg)) == cfg
    assert cfg.to_dict()["arch"] == "???"
    assert cfg.get("arch", 1) == 1
    with pytest.raises(config.MissingValueError, match="'arch'"):
        _ = cfg.arch
    with pytest.raises(AttributeError, match="did you mean 'max_steps'"):
        _ = cfg.training.max_step

    before, training = copy.deepcopy(cfg), cfg.training
    cfg.training.rec_results_freq = 5
    cfg.custom = {"new": 1}
    assert (training.rec_monitor_freq, before.training.rec_monitor_freq) == (5, 1000)
    assert cfg.custom == {"new": 1}
    with pytest.raises(ValueError, match="needs a whole number"):
        cfg.training.max_steps = "many"


def test_stored_schemas_with_choices(compose):
    @dataclasses.dataclass
    class Solver:
        mode: enum.Enum("Mode", "fast exact") = "fast"
        order: Literal["low", "high"] = "low"
        type: dict[str, Literal[1, 2]] = dataclasses.field(default_factory=dict)

    store = config.ConfigStore.instance()
    store.store(name="mine", node={"inner": Solver()}, group="solver")
    text = "defaults: [{solver: mine}]\nsolver: {other: 1, inner: {mode: exact}}"
    inner = {"mode": "exact", "order": "low", "type": {"a": 2}}
    assert compose(text, "+solver.inner.type.a=2").solver == {"other": 1, "inner": inner}
    with pytest.raises(ValueError, match="one of low, high"):
        compose(text, "solver.inner.order=mid")
    with pytest.raises(ValueError, match="one of 1, 2"):
        compose(text, "+solver.inner.type.a=3")


def test_sweeps():
    jobs = config.sweep(
        None,
        "headrace_default",
        ["network_dir=o", "optimizer=sgd,adam", "optimizer.lr=range(0,0.4,0.1)"],
    )
    assert [job.network_dir for job in jobs] == [f"o/{n}" for n in range(8)]
    assert [job.optimizer.lr for job in jobs] == [0, 0.1, 0.2, 0.3] * 2
    assert ["betas" in job.optimizer for job in jobs] == [False] * 4 + [True] * 4


@pytest.mark.parametrize("arguments", ["", "(config_path='conf', config_name='config')"])
def test_main(tmp_path, arguments):
    (tmp_path / "conf").mkdir()
    (tmp_path / "conf/config.yaml").write_text("defaults: [headrace_default]\nnetwork_dir: out")
    (tmp_path / "job.py").write_text(
        "import headrace\n"
        f"@headrace.main{arguments}\n"
        "def run(cfg): print(cfg.seed, cfg.network_dir)\n"
        "run()"
    )

    def job(*words):
        line = [sys.executable, tmp_path / "job.py", *words]
        return subprocess.run(line, capture_output=True, text=True, check=False)

    assert job("seed=4,5", "-m").stdout == "4 out/0\n5 out/1\n"
    assert all(word in job("--help").stdout for word in ("cosine_annealing", "network_dir: out"))
    refused = job("sed=1")
    assert refused.returncode == 1
    assert "did you mean 'seed'" in refused.stderr


def test_the_command(run, tmp_path):
    expected = config.compose(None, "headrace_default", ["seed=3", "+x=[{a:'1'},[{b:c}]]"])
    line = "config headrace_default seed=3 +x=[{a:'1'},[{b:c}]]"
    assert json.loads(run(line, "--json").stdout) == expected.to_dict()
    (tmp_path / "again.yaml").write_text(run(line).stdout)
    assert config.compose(tmp_path, "again") == expected
    (tmp_path / "solver").mkdir()
    (tmp_path / "solver/own.yaml").touch()
    assert "solver: own\n" in run("config --groups", tmp_path).stdout
    assert len(run("config headrace_default -m seed=1,2 --json").stdout.splitlines()) == 2
    run("config headrace_default sed=1", status=1)
    run("config", status=2)

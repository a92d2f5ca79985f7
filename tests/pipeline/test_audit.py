"""docs/audit.md, on a small made-up table."""

import re
import shlex
from itertools import product
from pathlib import Path

import pytest
import torch
from torch_geometric.data import Batch

from tests.pipeline.conftest import QUICK_ATTACK
from xsteal import api
from xsteal.errors import InputError
from xsteal.report.command import main as report

PAGE = (Path(__file__).parents[2] / "docs/audit.md").read_text()
MODEL, TRAINING, FROM_PYTHON = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
RUN, REPORT = map(shlex.split, re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1].replace("\\\n", "").splitlines())
OWN = [setting for setting in RUN if setting.startswith(("dataset", "victim"))]
QUICK = {"budget.queries": 60, "surrogate.epochs": 1, "surrogate.reference_nodes": None}


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The folder, and the names that the training script leaves."""
    folder, names = tmp_path_factory.mktemp("own"), {}
    parts = product(["C", "CC", "c1ccccc1", "ClC"], ["C", "CCC", "C(C)C", "C=CC"], ["C", "F", "Br", "O", "N", "C(=O)O"])
    rows = [f"{''.join(part)},{int(part[2] in ('C', 'F', 'Br'))}" for part in parts]
    (folder / "BBBP.csv").write_text("\n".join(["smiles,p_np", *rows, "C(,1"]))
    (folder / "mymodel.py").write_text(MODEL)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.syspath_prepend(folder)
        exec(TRAINING, names)
        yield folder, names


@pytest.fixture
def own(xsteal, trained):
    for name in ("BBBP.csv", "gin.pt", "trained_on.json"):
        (xsteal.folder / name).write_bytes((trained[0] / name).read_bytes())
    return xsteal


def test_the_example_ends_in_a_verdict(own, capsys):
    smaller = ["budget.queries=60", "attack.rounds=2", "explainer.steps=2", *QUICK_ATTACK[-2:], "device=cpu"]
    assert own(*RUN[1:], *smaller, "attack=active,active_noexp", "defense=none,plausibility", tiny=False) == 0, own.err
    for result in own.records("audit").values():
        assert (result["dataset"], result["n_skipped"], result["surrogate_arch"]) == ("BBBP", 1, "gin")
        assert result["private"]
        assert result["victim_accuracy"] > 0.8
        assert not any(warning.startswith("Unknown split") for warning in result["warnings"])
        assert ("honest_refused" in result) == (result["defense"] == "plausibility")
    report(REPORT[1:])
    assert "After 60 queries the strongest attack" in " ".join(capsys.readouterr().out.split())
    page = (own.folder / "multirun/audit/report.html").read_text()
    assert page.index("<h2>Verdict: BBBP, own model") < page.index("not a certificate") < page.index("<h2>Runs")


def test_unlabelled_graphs_give_fidelity_and_no_accuracy(own):
    assert (
        own(*OWN, "dataset.target=null", "dataset.split_file=null", "attack=shadow", *QUICK_ATTACK[-2:], tiny=False)
        == 0
    )
    result = own.record()
    assert result["fidelity"] is not None
    assert result["accuracy"] is result["victim_accuracy"] is None
    assert any(warning.startswith("Unknown split") for warning in result["warnings"])
    report(["run"])
    assert own(*OWN[:4], "dataset.target=null", tiny=False) == 2
    assert "no labels" in own.err


def test_own_data_keeps_wandb_offline_unless_asked(own, monkeypatch):
    modes = []

    def note(_, mode, **__):
        modes.append(mode)
        raise OSError("Only the mode is of interest.")

    monkeypatch.setattr("xsteal.report.tracking.open_run", note)
    monkeypatch.setattr("wandb.setup", lambda: type("Logged in", (), {"settings": type("", (), {"mode": "online"})}))
    for mode in ("auto", "online"):
        own(*OWN, "attack=shadow", "explainer=none", *QUICK_ATTACK[-2:], f"wandb.mode={mode}", tiny=False)
    own("attack=shadow", "explainer=none", "wandb.mode=auto")
    assert modes == ["offline", "online", "online"]


def test_from_python_the_model_is_left_as_it_was(xsteal, trained):
    names = dict(trained[1])
    before = {name: value.clone() for name, value in names["model"].state_dict().items()}
    exec(FROM_PYTHON.replace('"budget.queries": 2000', f'"attack.rounds": 3, **{QUICK}'), names)
    stolen = names["stolen"]
    assert stolen.record["queries"] == 60
    assert stolen.curve.fidelity.iloc[-1] == stolen.record["fidelity"]
    assert (stolen.record["n_shadow"], stolen.record["n_test"]) == (19, 19)
    assert names["model"].training
    torch.testing.assert_close(names["model"].state_dict(), before, rtol=0, atol=0)


def test_an_audit_from_python_needs_no_labels(xsteal, trained):
    graphs = list(trained[1]["graphs"].values())
    shadow = [graph.clone().update({"y": None}) for graph in graphs[::2]]
    settings = QUICK | {"budget.queries": 8, "budget.ladder": [], "victim.output": "logits"}
    given = {"shadow": shadow, "test": Batch.from_data_list(graphs[1::2]), "explainer": None, "folder": "a"}
    given["defenses"] = ["none", "prada", ["plausibility", "label_noise"]]
    with pytest.raises(InputError, match=r"No run of the audit has the setting attack\.round\."):
        api.audit(trained[1]["model"], **given, settings={"attack.round": 2})
    settings |= {"attack.rounds": 2, "defense.prada.window": 50}
    verdict = api.audit(trained[1]["model"], **given, settings=settings)
    assert "prada (window=50)" in verdict
    assert xsteal.record("a/label_noise+plausibility-active")["explainer"] == "none"
    assert verdict.startswith("Verdict: custom, own model")
    assert "did not finish" not in verdict
    assert xsteal.record("a/prada-active")["n_shadow"] == 48
    assert (xsteal.folder / "a/figures/verdict.png").exists()

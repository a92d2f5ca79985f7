import pandas as pd
import pytest
import torch
from torch_geometric.data import Data

from experiments.bench.stock_model import StockClassifier
from xsteal import record


def test_the_default_run_steals_the_planted_rule(xsteal):
    assert xsteal("device=cpu", tiny=False) == 0
    result = xsteal.record()
    assert result["victim_accuracy"] > 0.9
    assert result["fidelity_low"] > 0.8
    assert result["n_train"] == 140 == 2 * (result["pairs_phase1"] + result["pairs_phase2"])
    assert result["queries_phase1"] + result["queries_phase2"] == result["queries"] <= result["query_bound"]
    assert all(result[name] is not None for name in record.ALWAYS)
    assert not any(isinstance(value, dict) for value in result.values())
    assert f"fidelity   {100 * result['fidelity']:.1f}" in xsteal.out


@pytest.mark.parametrize("overrides", [["explainer=gnn"], ["explainer=pg", "victim=gat", "seed=3"]])
def test_a_seed_gives_one_record_from_a_cold_or_a_warm_store(xsteal, overrides):
    results = []
    for cache in ("first", "first", "second"):
        torch.manual_seed(len(results))
        assert xsteal(*overrides, "attack=boundary_phase2", f"paths.cache={cache}") == 0
        assert xsteal.out.count("from the store") == (3 if len(results) == 1 else 0)
        results.append((xsteal.timeless(xsteal.record()), (xsteal.folder / "run/labelled.csv").read_text()))
    assert results[0] == results[1] == results[2]


def test_another_seed_keeps_the_victim_and_attacks_afresh(xsteal):
    xsteal()
    first = xsteal.record()
    xsteal("seed=1")
    assert xsteal.out.count("from the store") == 1
    assert xsteal.record()["victim_digest"] == first["victim_digest"]


def test_plain_pyg_and_pandas_can_use_the_files(xsteal):
    assert xsteal("victim=sage", "surrogate.arch=gat") == 0
    graphs, table = Data(**torch.load("run/labelled.pt", weights_only=True)), pd.read_csv("run/labelled.csv")
    for name, arch in (("victim", "sage"), ("surrogate", "gat")):
        file = torch.load(f"run/{name}.pt", weights_only=True)
        model = StockClassifier(arch, file["in_dim"], file["config"]["hidden_dim"], file["num_classes"])
        model.load_state_dict(file["model_state_dict"])
        logits = model(graphs.x, graphs.edge_index, graphs.batch).detach()
        margins = (logits[:, 1] - logits[:, 0]) * (2 * graphs.y - 1)
        assert table[f"{name}_margin"].tolist() == pytest.approx(margins.tolist(), abs=1e-4)
    assert (table.victim_margin > 0).all()
    assert set(table.origin) <= set(file["shadow_idx"])
    assert pd.read_csv("run/training.csv").groupby("model").size().to_dict() == {"victim": 25, "surrogate": 5}


def test_our_own_victim_file_gives_the_same_run_and_brings_its_family_and_split(xsteal):
    xsteal("victim=gat", "dataset.split_seed=7", "hydra.run.dir=trained")
    assert xsteal("victim.weights=trained/victim.pt") == 0
    loaded, trained = xsteal.record(), xsteal.record("trained")
    assert (loaded["victim"], loaded["surrogate_arch"], loaded["victim_source"]) == ("gat", "gat", "loaded")
    assert all(loaded[name] == trained[name] for name in ("queries", "fidelity_all", "victim_digest"))


def test_an_attack_that_gets_nothing_has_no_fidelity(xsteal):
    assert xsteal("budget.queries=1") == 0
    result = xsteal.record()
    assert (result["status"], result["n_train"], result["queries"], result["fidelity"]) == ("ok", 0, 1, None)
    assert "No training set" in xsteal.out
    assert not (xsteal.folder / "run/surrogate.pt").exists()


@pytest.mark.parametrize("attack", ["shadow", "boundary", "egsteal_bb"])
def test_a_trajectory_point_is_the_run_with_that_budget(xsteal, attack):
    xsteal(f"attack={attack}", "budget.trajectory=[0.2,0.4]", "surrogate.epochs=40")
    curve = pd.read_csv("run/trajectory.csv")
    xsteal(f"attack={attack}", "budget.samples=0.4", "surrogate.epochs=40")
    assert curve.n_train.tolist() == [4, 8, 14]
    for name in ("fidelity_all", "agreement", "queries"):
        assert curve[name][1] == pytest.approx(xsteal.record()[name])


def test_the_grid_search_chooses_from_its_grid(xsteal):
    assert xsteal("victim.grid_search=true", "victim.grid.hidden=[8,24]", "victim.grid.epochs=[1,30]") == 0
    assert xsteal.record()["victim_epochs"] == 30
    assert xsteal.record()["victim_hidden"] in (8, 24)


def test_a_published_victim_is_found_in_a_folder(xsteal, shared):
    paths = [f"paths.data={shared}/data", f"paths.victims={shared}/victims"]
    assert xsteal("dataset=mutag", "victim=gat", "surrogate.epochs=5", *paths, tiny=False) == 0
    result = xsteal.record()
    assert (result["victim_accuracy"], result["pairs_phase1"], result["n_train"]) == (30 / 38, 9, 26)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
@pytest.mark.parametrize("explainer", ["gnn", "pg"])
def test_a_whole_run_on_cuda(xsteal, explainer):
    assert xsteal("device=cuda", "attack=hybrid_phase2", f"explainer={explainer}", tiny=False) == 0
    assert xsteal.record()["device"] == "cuda"
    assert xsteal.record()["fidelity"] > 0.8


def test_a_loaded_victim_warns_of_idle_settings_and_of_an_unknown_split(xsteal):
    xsteal("attack=shadow", "hydra.run.dir=first")
    torch.save(torch.load("first/victim.pt", weights_only=True)["model_state_dict"], "bare.pt")
    xsteal("attack=shadow", "victim.weights=first/victim.pt", "dataset.split_seed=1")
    assert "dataset.split_seed, victim.epochs, victim.lr changed nothing" in xsteal.out
    assert "Unknown split" not in xsteal.out
    xsteal("attack=shadow", "victim.weights=bare.pt")
    assert "Unknown split" in xsteal.out


def test_paths_need_no_quotes_of_their_own(xsteal, monkeypatch):
    monkeypatch.setenv("HOME", str(xsteal.folder / "home"))
    assert xsteal("attack=shadow", "paths.cache=~/données (1)", "budget.queries=1e1") == 0
    assert (xsteal.folder / "home/données (1)/victim").is_dir()
    assert xsteal.record()["queries"] == 10


def test_a_failure_to_write_keeps_the_earlier_files(xsteal, monkeypatch):
    xsteal("attack=shadow")
    before = {path.name: path.read_bytes() for path in (xsteal.folder / "run").glob("*.[cjp][st]*")}
    monkeypatch.setattr(pd.DataFrame, "to_csv", lambda *_, **__: (xsteal.folder / "no/such").touch())
    assert xsteal("attack=shadow", "victim.seed=1") == 1
    assert "result.json" in before
    assert before == {name: (xsteal.folder / "run" / name).read_bytes() for name in before}

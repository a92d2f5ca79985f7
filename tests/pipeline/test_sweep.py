import json

import pytest

from xsteal.pipeline.config import CONF
from xsteal.pipeline.sweep import job_name

PRESETS = sorted(path.stem for path in (CONF / "experiment").glob("*.yaml"))
NARROWER = {
    "table1": ["explainer=pg"],
    "table5": ["victim.grid.hidden=[8,16]", "victim.grid.epochs=[2,4]"],
    "table7": ["attack=hybrid"],
    "table8": ["attack=shadow,boundary", "explainer=gnn"],
    "table9": ["explainer=random"],
    "trajectory": ["victim=gcn", "attack=hybrid,egsteal_bb", "explainer=gnn"],
    "equal_queries": ["budget.queries=12"],
    "ablation": ["budget.queries=6"],
    "leakage": ["budget.queries=30", "attack.rounds=2"],
    "audit": ["budget.queries=3", "explainer=random"],
}


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_runs(xsteal, preset):
    assert xsteal("-m", f"+experiment={preset}", "dataset=motifs", "seed=0", *NARROWER.get(preset, [])) == 0
    results = xsteal.records(preset)
    assert results.keys() == json.loads((xsteal.folder / "multirun" / preset / "plan.json").read_text()).keys()
    assert {result["status"] for result in results.values()} == {"ok"}
    if preset in ("table1", "table2", "table7", "table8"):
        assert len({result["n_train"] for result in results.values()}) == 1
    if preset in ("table7", "table8"):
        assert {result["victim"] for result in results.values()} == {"gat" if preset == "table7" else "sage"}
    if preset == "equal_queries":
        assert max(result["queries"] for result in results.values()) <= 12


def test_a_matched_baseline_gets_the_smallest_yield_and_pays_only_for_itself(xsteal):
    yields = []
    for attack in ("boundary_all_flips", "non_boundary_all_flips"):
        xsteal(f"attack={attack}", "budget.samples=null")
        yields.append(xsteal.record()["n_train"])
    xsteal("-m", "+experiment=table2", "dataset=motifs", "seed=0", "attack=shadow")
    (result,) = xsteal.records("table2").values()
    assert result["n_train"] == result["queries"] == min(yields) < 20


def test_a_sweep_survives_a_failure_and_then_does_only_what_is_left(xsteal):
    sweep = ["-m", "attack=boundary,shadow", "explainer=none,random"]
    assert xsteal(*sweep) == 1
    assert "1 failed" in xsteal.err
    assert xsteal.err.count("needs explanations") == 2  # at once, and in the list
    (folder,) = (xsteal.folder / "multirun").iterdir()
    results = xsteal.records(folder.name)
    assert sorted(result["status"] for result in results.values()) == ["failed", "ok", "ok", "ok"]

    (folder / min(name for name in results if "shadow" in name) / "result.json").unlink()
    assert xsteal(*sweep) == 1
    assert xsteal.out.count("skipped") == 2
    assert list(map(xsteal.timeless, xsteal.records(folder.name).values())) == list(
        map(xsteal.timeless, results.values())
    )


def test_a_failure_never_replaces_a_finished_record(xsteal):
    sweep = ["-m", "name=kept", "attack=shadow", "seed=0,1"]
    assert xsteal(*sweep) == 0
    before = xsteal.records("kept")
    (xsteal.folder / "a_file").touch()
    assert xsteal(*sweep, "paths.cache=a_file", "device=gpu") == 1
    assert xsteal.records("kept") == before
    assert xsteal(*sweep) == 0


def test_a_job_is_run_again_when_its_victim_file_changes(xsteal):
    digests = []
    for seed in (0, 1):
        xsteal(f"victim.seed={seed}", "attack=shadow")
        xsteal("-m", "name=audit", "attack=shadow", "victim.weights=run/victim.pt")
        digests += [result["victim_digest"] for result in xsteal.records("audit").values()]
    assert len(digests) == len(set(digests)) == 2


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_results_depend_on_neither_launcher_nor_order(xsteal, launcher):
    assert xsteal("-m", "name=basic", "attack=boundary_phase2", "seed=1,0") == 0
    process = xsteal.start(
        "-m", "name=other", "attack=boundary_phase2", "seed=0,1", f"hydra/launcher={launcher}", "paths.cache=other"
    )
    assert process.wait() == 0, process.stdout.read()
    basic, other = (
        {name: xsteal.timeless(it) for name, it in xsteal.records(sweep).items()} for sweep in ("basic", "other")
    )
    assert len(basic) == 2
    assert basic == other


def test_job_folders_are_readable_and_distinct():
    assert job_name(["seed=2", "attack=hybrid", "dataset=aids", "paths.data=/x"]) == "aids-hybrid-seed2"
    assert job_name(["seed=2", "budget.queries=5"]) != job_name(["seed=2", "budget.queries=6"])
    assert "/" not in job_name(["dataset=../up"])


def test_a_misspelt_name_leaves_nothing_in_the_plan(xsteal):
    assert xsteal("-m", "name=typo", "attack=shadow,shadw") == 1
    assert json.loads((xsteal.folder / "multirun/typo/plan.json").read_text()) == {}


def test_a_signal_wrapped_by_numba_still_ends_the_sweep(xsteal, monkeypatch):
    def interrupted(_):
        raise SystemError("returned a result with an exception set") from SystemExit(143)

    monkeypatch.setattr("xsteal.pipeline.run.run", interrupted)
    assert xsteal("-m", "name=stopped", "seed=0,1") == 143
    assert not xsteal.records("stopped")


def test_a_defences_settings_go_to_the_jobs_that_have_it(xsteal):
    quick = ["attack=shadow", "explainer=none", "++defense.label_noise.near=0.5"]
    assert xsteal("-m", "name=some", "defense=none,label_noise", *quick) == 0
    got = {it["defense"]: it.get("config.defense.label_noise.near") for it in xsteal.records("some").values()}
    assert got == {"none": None, "label_noise": 0.5}
    assert xsteal(*quick) == 2
    assert "Add defense=label_noise" in xsteal.err


def test_a_password_in_a_url_stays_out_of_the_plan(xsteal):
    url = "victim.url='http://me:hunter2@127.0.0.1:1'"
    assert xsteal("-m", "name=url", "victim=http", url, "victim.version=1", "attack=active", tiny=False) == 1
    assert "hunter2" not in (xsteal.folder / "multirun/url/plan.json").read_text() + str(xsteal.records("url"))

"""A real sweep's offline W&B runs, read back."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from wandb_workspaces.workspaces import Workspace

from xsteal import record
from xsteal.report import command, dashboard, tracking

SETTINGS = "dataset.graphs=100 victim.epochs=20 surrogate.epochs=5 budget.trajectory=[0.3] budget.queries=20000"


def run_command(name, *arguments, **options):
    return subprocess.run([Path(sys.executable).with_name(name), *arguments], capture_output=True, text=True, **options)


def leet(*arguments):
    return json.loads(run_command("wandb", "leet", *arguments, check=True).stdout)


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    arguments = ["-m", "name=tiny", "attack=boundary", "explainer=gnn,none", *SETTINGS.split()]
    done = run_command("xsteal-run", *arguments, cwd=home, env=os.environ | {"WANDB_DATA_DIR": str(home)})
    assert "1 of 2 jobs finished" in done.stdout, done.stderr  # Boundary needs an explainer.
    return home / "multirun/tiny"


@pytest.fixture(scope="module")
def job(sweep):
    return next(sweep.glob("gnn-*"))


@pytest.fixture(scope="module")
def logged(sweep):
    runs = [leet("summary", folder) for folder in sweep.glob("wandb/offline-run-*")]
    return {run["config"]["explainer"]: run for run in runs}


def test_jobs_are_separate_runs_in_one_group(logged):
    assert {name: run["state"] for name, run in logged.items()} == {"gnn": "finished", "none": "failed"}
    assert logged["gnn"]["name"] == "motifs-gcn-gnn-boundary-seed0-20000queries"
    for run in logged.values():
        records = run_command("wandb", "leet", "inspect", run["source"]["path"], check=True).stdout
        assert 'run_group:"tiny"' in "".join(records.split())


def test_a_run_has_its_config_curves_figures_and_picture(logged, job):
    run, result = logged["gnn"], record.read_record(job)
    curves = run["history_keys"]
    assert (run["config"]["surrogate/epochs"], run["config"]["attack"]) == (5, "boundary")
    assert not any(isinstance(value, dict) for name, value in run["config"].items() if name != "_wandb")
    assert (run["summary"]["fidelity"], run["summary"]["queries"]) == (result["fidelity"], result["queries"])
    assert (curves["victim/loss"]["count"], curves["surrogate/loss"]["count"]) == (20, 5)
    assert curves["search/pairs"]["last"] == result["pairs_phase1"] + result["pairs_phase2"] > 0
    assert 0 < curves["search/queries"]["last"] <= result["queries"]
    assert list(Path(run["source"]["path"]).parent.glob("files/media/images/pairs_*.png"))


def test_every_panel_shows_what_real_runs_log(logged):
    run, view = logged["gnn"], dashboard.workspace("me", "xsteal", "xsteal")
    for panel in (panel for section in view.sections for panel in section.panels):
        wanted = [getattr(panel, axis, None) for axis in ("x", "y", "metrics", "media_keys")]
        metrics = [each for it in wanted if it for each in (it if isinstance(it, list) else [it])]
        assert metrics
        for name in (getattr(metric, "name", metric) for metric in metrics):
            keys = run["summary" if hasattr(panel, "media_keys") else "history_keys"]  # The latter has numbers only.
            assert name in {key.partition(".")[0] for key in keys}, panel.title
    assert set(dashboard.GROUPED_BY) <= run["config"].keys()
    assert run["summary"]["status"] == "ok"
    assert "budget/queries" in view._to_model().model_dump_json()


@pytest.mark.parametrize("upload", [False, True])
def test_online_graphs_and_weights_are_sent_only_on_request(job, monkeypatch, upload):
    wandb = MagicMock()
    run = wandb.init.return_value.__enter__.return_value
    run.offline = False
    monkeypatch.setattr(tracking, "wandb", wandb)
    tracking.log_run(job, record.read_record(job), job, "online", upload)
    sent = [Path(call.args[0]).name for call in (*wandb.Image.call_args_list, *run.save.call_args_list)]
    assert sent == (["pairs.png", "victim.pt", "surrogate.pt", "labelled.pt"] if upload else [])
    assert {name for name, *_ in run.method_calls} - {"save"} == {"summary.update", "define_metric", "log"}


def test_the_summary_run_has_tables_and_charts_but_no_graphs(sweep, tmp_path, monkeypatch):
    for name in ("WANDB_DATA_DIR", "WANDB_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    command.main([str(sweep), "--out", str(tmp_path), "--wandb"])
    keys = {key.partition(".")[0] for key in leet("summary", tmp_path / "wandb")["summary"]}
    assert {"results", "tables/fidelity", "figures/growth_by_size", "figures/margins"} <= keys
    assert (tmp_path / "figures/pairs_1.pdf").exists() and "figures/pairs_1" not in keys


@pytest.mark.parametrize("mode", ["online", "offline"])
def test_the_dashboard_is_saved_only_online(monkeypatch, capsys, mode):
    monkeypatch.setattr(Workspace, "save", lambda view: MagicMock(url=f"{view.entity}/{view.project}"))
    monkeypatch.setattr(dashboard, "choose_mode", lambda _: mode)
    if mode == "online":
        dashboard.main(["--entity", "me"])
    else:
        with pytest.raises(SystemExit, match="2"):
            dashboard.main(["--entity", "me"])
    assert capsys.readouterr().out == ("me/xsteal\n" if mode == "online" else "")

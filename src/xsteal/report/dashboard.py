"""`xsteal-dashboard`: a saved W&B workspace for a project's runs."""

import argparse
import os
from collections.abc import Sequence
from typing import Any

import wandb_workspaces.reports.v2 as panels
import wandb_workspaces.workspaces as workspaces
from requests import RequestException
from wandb.errors import Error

from xsteal.report.tracking import CURVES, choose_mode

# The panels average the runs that agree in their sweep and in all of these.
GROUPED_BY = ("dataset", "victim", "attack", "explainer", "defense", "budget/queries")


def workspace(entity: str, project: str, name: str) -> workspaces.Workspace:
    """Building it needs no server."""
    fidelity = [
        _bars("Fidelity by data set and attack", "fidelity"),
        _bars("Queries by data set and attack", "queries"),
        _scatter("Fidelity against queries", "queries"),
        _scatter("Fidelity against training graphs", "n_train"),
    ]
    search = [
        _line("Boundary pairs against queries", "search/pairs"),
        _line("Fidelity as the training set grows", "trajectory/fidelity"),
        panels.MediaBrowser(title="Boundary pairs", media_keys=["pairs"]),
    ]
    training = [
        _line(f"{model.capitalize()} {figure}", f"{model}/{figure}")
        for model in ("surrogate", "victim")
        for figure in ("loss", "accuracy")
    ]
    sections: dict[str, Any] = {"Fidelity": fidelity, "Attack": search, "Training": training}
    groups: list[Any] = [workspaces.Metric("Group"), *map(workspaces.Config, GROUPED_BY)]
    return workspaces.Workspace(
        entity=entity,
        project=project,
        name=name,
        sections=[workspaces.Section(name=title, panels=it, is_open=True) for title, it in sections.items()],
        runset_settings=workspaces.RunsetSettings(groupby=groups, filters="Summary('status') == 'ok'"),
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="xsteal-dashboard", description="Save a W&B workspace for xsteal's runs.")
    parser.add_argument("--entity", default=os.environ.get("WANDB_ENTITY"), help="your W&B user or team")
    parser.add_argument("--project", default="xsteal", help="default: %(default)s")
    parser.add_argument("--name", default="xsteal", help="of the saved view (default: %(default)s)")
    parser.add_argument("--dry-run", action="store_true", help="list the panels, and contact no server")
    options = parser.parse_args(arguments)
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    try:
        view = workspace(options.entity or "", options.project, options.name)
        if options.dry_run:
            for section in view.sections:
                print(f"{section.name}:", *(getattr(panel, "title", "") for panel in section.panels), sep="\n  ")
        elif not options.entity:
            parser.error("name your W&B user or team: --entity NAME")
        elif choose_mode("auto") != "online":
            parser.exit(2, "Error: W&B is offline. Run `wandb login` and unset WANDB_MODE, or try --dry-run.\n")
        else:
            print(view.save().url)
    except (Error, RequestException, ValueError) as error:
        parser.exit(1, f"Error: the workspace was not saved: {error}\n")


def _bars(title: str, metric: str) -> panels.BarPlot:
    return panels.BarPlot(title=title, metrics=[metric], groupby_aggfunc="mean", groupby_rangefunc="stddev")


def _scatter(title: str, x: str) -> panels.ScatterPlot:
    return panels.ScatterPlot(title=title, x=panels.SummaryMetric(x), y=panels.SummaryMetric("fidelity"), log_x=True)


def _line(title: str, metric: str) -> panels.LinePlot:
    step = next(step for step, metrics in CURVES.items() if metric in metrics)
    return panels.LinePlot(title=title, x=step, y=[metric], log_x=step.endswith("queries"))

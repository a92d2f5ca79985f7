"""A run's folder, as a W&B run."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import requests.utils
import wandb

from xsteal import record
from xsteal.record import Record
from xsteal.report.runs import NAMES

# Each curve's metrics, and the metric that they are plotted against.
CURVES = {
    "victim/epoch": ("victim/loss", "victim/accuracy"),
    "surrogate/epoch": ("surrogate/loss", "surrogate/accuracy"),
    "search/queries": ("search/pairs",),
    "trajectory/n_train": ("trajectory/fidelity", "trajectory/queries"),
}


def choose_mode(mode: str, private: bool = False) -> str:
    """For `auto`: WANDB_MODE, else what `wandb offline` or `wandb online` set, else online only if logged in.

    With `private` data or a private model, `auto` is never online. `wandb.login` would contact the server, or prompt.
    """
    if mode != "auto":
        return mode
    settings = wandb.setup().settings
    if private:
        return "disabled" if settings.mode == "disabled" else "offline"
    if settings.mode != "online" or "WANDB_MODE" in os.environ:
        return str(settings.mode)
    known = settings.api_key or settings.identity_token_file or requests.utils.get_netrc_auth(settings.base_url)
    return "online" if known else "offline"


@contextmanager
def open_run(folder: Path, mode: str, **options: Any) -> Iterator[wandb.Run]:
    """A run of its own, whatever ran in this process before, that sends only what is logged to it."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    settings = wandb.Settings(
        silent=True, console="off", save_code=False, disable_git=True, x_disable_meta=True, x_disable_stats=True,
        x_save_requirements=False,
    )  # fmt: skip
    chosen: Any = choose_mode(mode)
    with wandb.init(dir=folder, mode=chosen, reinit="create_new", settings=settings, **options) as run:
        yield run


def log_run(folder: Path, result: Record, home: Path, mode: str, upload: bool, **options: Any) -> None:
    """Log the run in `folder` under `home`. Online, graphs and weights are sent only with `upload`."""
    config = {name: result[name] for name in NAMES}
    config |= {name.replace(".", "/"): value for name, value in record.settings_of(result).items()}
    name = "{dataset}-{victim}-{explainer}-{attack}-seed{seed}".format(**result)
    name += "" if result["defense"] == "none" else f"-{result['defense']}"
    name += f"-{cap}queries" if (cap := config.get("budget/queries")) else ""
    figures = {name: value for name, value in result.items() if _is_metric(name, value)}
    mode = choose_mode(mode, private=result.get("private", True))  # A run that failed does not tell.
    with open_run(home, mode, name=name, job_type=result["attack"], config=config, **options) as run:
        run.summary.update(figures)
        if result["status"] != "ok":
            run.finish(exit_code=1)
            return
        for step, metrics in CURVES.items():
            for metric in metrics:
                run.define_metric(metric, step_metric=step, step_sync=False)
        for row in _history(folder):
            run.log(row)
        # Scatter plots read the summary, but line plots and `wandb leet` read the history.
        run.log({name: value for name, value in figures.items() if not isinstance(value, str | list)})
        if (folder / record.PICTURE).exists() and (upload or run.offline):
            run.log({"pairs": wandb.Image(str(folder / record.PICTURE))})
        for path in (folder / name for name in (record.VICTIM, record.SURROGATE, record.LABELLED_GRAPHS)):
            if upload and path.exists():
                run.save(path, base_path=folder, policy="now")


def _is_metric(name: str, value: Any) -> bool:
    return value is not None and name not in NAMES and not name.startswith("config.")


def _history(folder: Path) -> Sequence[dict[str, float]]:
    """The curves' points, side by side: row i holds the i-th point of each."""
    training, labelled = pd.read_csv(folder / record.TRAINING), pd.read_csv(folder / record.LABELLED_TABLE)
    curves = {str(model): rows.drop(columns="model") for model, rows in training.groupby("model")}
    found = labelled.queries[(labelled.phase > 0) & (labelled.distance > 0)].sort_values()
    curves["search"] = pd.DataFrame({"queries": found, "pairs": range(1, len(found) + 1)})
    if (folder / record.TRAJECTORY).exists():
        curves["trajectory"] = pd.read_csv(folder / record.TRAJECTORY)[["n_train", "queries", "fidelity"]].dropna()
    rows: list[dict[str, float]] = [{} for _ in range(max(map(len, curves.values())))]
    for name, curve in curves.items():
        for row, point in zip(rows, curve.add_prefix(f"{name}/").to_dict("records"), strict=False):
            row |= point
    return rows

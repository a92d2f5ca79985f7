"""The paper's figures, and the ways in which a run departs from the paper's settings."""

import csv
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from xsteal.report.runs import Run

_KEYS = ("table", "measure", "victim", "explainer", "attack")

# Appendix E. They catch an edited YAML file, of which a sweep's overrides know nothing.
_SETTINGS = {
    "defense": "none",
    "budget.queries": "null",
    "dataset.split_seed": "42",
    "surrogate.arch": "null",
    "surrogate.hidden": "64",
    "surrogate.epochs": "500",
    "surrogate.batch_size": "8",
    "surrogate.lr": "0.001",
    "surrogate.weight_decay": "0.0",
    "surrogate.dropout": "0.0",
}


def published(
    table: int | None, measure: str, dataset: str, victim: str = "", explainer: str = "", attack: str = ""
) -> float | None:
    """In the paper's units: shares are percentages. None where the paper has no such figure."""
    value = _rows().get((str(table), measure, victim, explainer, attack), {}).get(dataset)
    return float(value) if value else None


def departures(runs: Iterable[Run], ignore: tuple[str, ...] = ()) -> list[str]:
    """Why these runs of a preset are not the paper's own experiment, but for settings that start with `ignore`."""
    found = set()
    for run in runs:
        settings = run.changes | {name: run.settings[name] for name in _SETTINGS if name in run.settings}
        changed = {name: it for name, it in settings.items() if it != _SETTINGS.get(name)}
        found |= {f"{name}={it}" for name, it in changed.items() if not name.startswith(ignore)}
        if run["victim_source"] == "trained":
            found.add("a newly trained victim")
    return sorted(found)


@cache
def _rows() -> dict[tuple[str, ...], dict[str, str]]:
    lines = files("xsteal.report").joinpath("published.csv").read_text(encoding="utf-8").splitlines()
    rows = csv.DictReader(line for line in lines if not line.startswith("#"))
    return {tuple(row.pop(key) for key in _KEYS): row for row in rows}

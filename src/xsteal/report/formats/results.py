"""results.csv: a row for each run, compact enough to keep under version control."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Any

import pandas as pd

from xsteal.report.cells import differing_settings
from xsteal.report.runs import NAMES, Run, grouped

_LEFT_OUT = ("format", "fingerprint")
_FORMULA_SIGNS = ("=", "+", "-", "@", "\t", "\r", "\n")


def render(runs: Sequence[Run]) -> str:
    """A setting gets a column if it was given on the command line, or tells two runs of a preset apart."""
    settings = {name for run in runs for name in run.changes}
    for preset in grouped(runs, lambda run: run.preset).values():
        settings |= {name for differing in differing_settings(preset).values() for name in differing}
    kept = sorted(name for name in settings - {*NAMES, "victim_digest"} if not name.startswith("paths."))
    ordered = sorted(runs, key=lambda run: (run.sweep, run.folder.name))
    table = pd.DataFrame([_row(run, kept) for run in ordered], dtype=object).dropna(axis="columns", how="all")
    return table.rename(columns=_inert).to_csv(index=False, lineterminator="\n")


def _row(run: Run, settings: Sequence[str]) -> dict[str, Any]:
    row = {"sweep": run.sweep, "preset": run.preset} | {name: run[name] for name in (*NAMES, "status")}
    row |= {f"config.{name}": _without_folders(run.settings.get(name)) for name in settings}
    row |= {name: it for name, it in run.record.items() if name not in _LEFT_OUT and not name.startswith("config.")}
    row["warnings"] = "; ".join(dict.fromkeys(text.partition(":")[0] for text in run["warnings"])) or None
    return {name: round(value, 4) if isinstance(value, float) else _inert(value) for name, value in row.items()}


def _without_folders(value: str | None) -> str | None:
    return PurePath(value).name if value and PurePath(value).is_absolute() else value


def _inert(value: Any) -> Any:
    """A spreadsheet takes what follows an apostrophe as text."""
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_SIGNS) else value

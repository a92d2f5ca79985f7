"""A run's folder: one flat JSON record, and the files beside it. docs/records.md describes each."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from xsteal.errors import InputError

FORMAT = 1

RESULT = "result.json"
TRAINING = "training.csv"
TRAJECTORY = "trajectory.csv"
LABELLED_TABLE = "labelled.csv"
LABELLED_GRAPHS = "labelled.pt"
VICTIM = "victim.pt"
SURROGATE = "surrogate.pt"
PICTURE = "pairs.png"
FAILURE = "failure.log"
PLAN = "plan.json"  # in a sweep's folder: each job's folder and overrides

Record = dict[str, Any]

# The choices that name a run.
GROUPS = ("dataset", "victim", "explainer", "attack", "surrogate", "defense")

# Every record has these, null where a run got no such figure.
ALWAYS = (
    *("format", "status", *GROUPS, "seed"),
    *("n_train", "queries", "explanations", "pairs_phase1", "pairs_phase2", "victim_accuracy", "accuracy"),
    *("fidelity", "fidelity_low", "fidelity_high", "fidelity_subsample", "accuracy_subsample", "fidelity_all"),
    *("agreement", "seconds_victim", "seconds_attack", "seconds_surrogate", "warnings"),
)


def new_record(status: str, entries: Mapping[str, Any]) -> Record:
    return dict.fromkeys(ALWAYS) | {"format": FORMAT, "status": status, "warnings": []} | dict(entries)


def settings_of(record: Record) -> dict[str, Any]:
    return {name.removeprefix("config."): value for name, value in record.items() if name.startswith("config.")}


def write_json(path: Path, value: Any) -> None:
    """Readers see the old file or the new, never a part."""
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(value, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    partial.replace(path)


def read_record(folder: Path) -> Record | None:
    """The record in a run's folder, or None if the run has not written one."""
    path = folder / RESULT
    try:
        record = json.loads(path.read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise InputError(f"{path} is not JSON ({error}). Delete it and run the job again.") from None
    if not isinstance(record, dict) or record.get("format") != FORMAT or not record.keys() >= set(ALWAYS):
        raise InputError(f"{path} is not a record of format {FORMAT}. Upgrade xsteal, or move the file away.")
    if record["status"] not in ("ok", "failed"):
        raise InputError(f"{path} has the status {record['status']!r}, not ok or failed. Run the job again.")
    return record

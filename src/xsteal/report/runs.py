"""The runs in some folders: finished, failed, or planned and missing."""

import hashlib
import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import Any, TypeVar

from xsteal import record
from xsteal.errors import InputError
from xsteal.record import Record

NAMES = (*record.GROUPS, "seed")
_DEPTH = 2  # How far below a folder runs are looked for: outputs/DATE/TIME.

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Run:
    folder: Path
    sweep: str
    overrides: dict[str, str]
    record: Record

    def __getitem__(self, name: str) -> Any:
        return self.record.get(name)

    @property
    def ok(self) -> bool:
        return self["status"] == "ok"

    @property
    def preset(self) -> str | None:
        return self.overrides.get("experiment")

    @property
    def changes(self) -> dict[str, str]:
        """The overrides that do more than name what was run or where its files lie."""
        skipped = (*NAMES, "experiment")
        return {
            name: it for name, it in self.overrides.items() if name not in skipped and not name.startswith("paths.")
        }

    @cached_property
    def settings(self) -> dict[str, str]:
        """All that defines the run but its seed and its four names, as text."""
        config = {name: _text(value) for name, value in record.settings_of(self.record).items()}
        for name in ("seed", "paths.victims", "victim.weights"):  # `victim_digest` tells victims apart.
            config.pop(name, None)
        if config.get("attack.balance_classes") == config.get("budget.balance_classes"):
            config.pop("attack.balance_classes", None)  # It only echoes the budget's.
        if rivals := {name: config.pop(name) for name in sorted(config) if name.startswith("budget.match.")}:
            names = "+".join(sorted({name.split(".")[2] for name in rivals}))
            config["budget.match"] = f"{names} ({hashlib.sha256(_text(rivals).encode()).hexdigest()[:6]})"
        return config | {name: self[name] for name in ("surrogate", "defense", "victim_digest") if self[name]}


def load_runs(folders: Sequence[Path]) -> list[Run]:
    """Every run in these sweeps or run folders. A result that several jobs repeat is kept once."""
    found: dict[Path, Run] = {}
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder. Name a sweep's folder, such as multirun/table1.")
        runs = {run.folder: run for run in _find(folder.resolve(), _DEPTH)}
        if not runs:
            raise InputError(f"{folder} holds no {record.PLAN} and no {record.RESULT}. Name the folder of a sweep.")
        found = runs | found
    runs_by_job = grouped(_without_unused_explainers(_completed(list(found.values()))), _identity)
    return [first for first, *_ in runs_by_job.values()]


def mean(runs: Iterable[Run], figure: str) -> float | None:
    """Over the runs that have this figure."""
    values = [run[figure] for run in runs if run[figure] is not None]
    return fmean(values) if values else None


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _find(folder: Path, depth: int) -> Iterator[Run]:
    if (folder / record.PLAN).exists():
        unplanned = {path.parent.name: dict[str, str]() for path in sorted(folder.glob(f"*/{record.RESULT}"))}
        yield from (_read(folder / job, folder.name, it) for job, it in (unplanned | _plan(folder)).items())
    elif (folder / record.RESULT).exists():
        yield _read(folder, folder.parent.name, {})
    elif depth:
        for child in sorted(filter(Path.is_dir, folder.iterdir())):
            yield from _find(child, depth - 1)


def _plan(sweep: Path) -> dict[str, dict[str, str]]:
    path = sweep / record.PLAN
    try:
        jobs = json.loads(path.read_bytes()).items()
        return {job: {name: _text(value) for name, value in overrides.items()} for job, overrides in jobs}
    except (ValueError, AttributeError):
        raise InputError(f"{path} is not a sweep's plan. Delete it and run the sweep again.") from None


def _read(folder: Path, sweep: str, overrides: dict[str, str]) -> Run:
    result = record.read_record(folder)
    if result is None:
        planned = {name if name in NAMES else f"config.{name}": value for name, value in overrides.items()}
        planned.pop("config.experiment", None)  # A preset is no setting.
        result = record.new_record("missing", planned | {"error": "It left no record: it was killed, or has not run."})
    elif result["status"] == "ok" and (folder / record.FAILURE).exists():
        result["warnings"].append(f"Stale result: a later attempt at this job failed; see its {record.FAILURE}.")
    return Run(folder, sweep, overrides, result)


def _completed(runs: list[Run]) -> Iterator[Run]:
    """An unfinished job takes what it left unsaid from a finished job that differs only in its seed."""

    def job(run: Run) -> Hashable:
        return run.folder.parent, frozenset((run.overrides | {"seed": ""}).items())

    twins = {job(run): run for run in runs if run.ok and run.overrides}
    neighbours = {run.folder.parent: run for run in runs if run["status"] != "missing" and run.overrides}
    for run in runs:
        if run.ok:
            yield run
        elif twin := twins.get(job(run)):
            defining = (*NAMES, "victim_digest", "uses_explanations")
            known = {name: it for name, it in twin.record.items() if name in defining or name.startswith("config.")}
            yield replace(run, record=run.record | known | {"seed": run["seed"]})
        else:
            neighbour = neighbours.get(run.folder.parent, run)
            names = {name: run[name] or neighbour[name] or "default" for name in NAMES[:4]}
            yield replace(run, record=run.record | names)


def _without_unused_explainers(runs: Iterable[Run]) -> Iterator[Run]:
    for same_attack in grouped(runs, lambda run: run["attack"]).values():
        always_blind = {run["uses_explanations"] for run in same_attack if run.ok} == {False}
        for run in same_attack:
            if always_blind or run["uses_explanations"] is False:
                kept = {name: it for name, it in run.record.items() if not name.startswith("config.explainer.")}
                yield replace(run, record=kept | {"explainer": "none", "config.explainer._target_": None})
            else:
                yield run


def _identity(run: Run) -> Hashable:
    return (run.preset, *(run[name] for name in NAMES), frozenset(run.settings.items())) if run.ok else run.folder


def share_of_queries(runs: Sequence[Run], count: str) -> float:
    """The share of all the runs' queries that the figure `count` counts."""
    return float(sum(run[count] for run in runs) / max(sum(run["queries"] for run in runs), 1))

"""Runs that differ only in their seed make a cell. Nothing else is ever pooled."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, stdev
from typing import Any, NamedTuple

from xsteal.report.names import joined, label, rank
from xsteal.report.runs import Run, grouped

# A setting is compared among the runs that share its owner. The others belong to the data set and victim.
_OWNERS = ("attack", "explainer")


class Subject(NamedTuple):
    """What was attacked, and the settings in which it differs from other runs on that data set and victim."""

    dataset: str
    victim: str
    variant: str

    def __str__(self) -> str:
        return joined(label("dataset", self.dataset), label("victim", self.victim), self.variant)

    def order(self) -> tuple[Any, ...]:
        return rank("victim", self.victim), rank("dataset", self.dataset), _natural(self.variant)


class Method(NamedTuple):
    """How it was attacked, and the settings in which that differs from other runs of that attack or explainer."""

    attack: str
    explainer: str
    variant: str = ""

    def __str__(self) -> str:
        return joined(label("attack", self.attack), label("explainer", self.explainer), self.variant)

    def order(self) -> tuple[Any, ...]:
        return rank("explainer", self.explainer), rank("attack", self.attack), _natural(self.variant)


@dataclass(frozen=True, eq=False)
class Cell:
    subject: Subject
    method: Method
    runs: Sequence[Run]

    @cached_property
    def finished(self) -> list[Run]:
        return [run for run in self.runs if run.ok]

    def by_seed(self, figure: str) -> dict[int, float]:
        return {run["seed"]: run[figure] for run in self.finished if run[figure] is not None}

    def values(self, figure: str) -> list[float]:
        return list(self.by_seed(figure).values())

    def mean(self, figure: str) -> float | None:
        return fmean(values) if (values := self.values(figure)) else None

    def spread(self, figure: str) -> float | None:
        return stdev(values) if len(values := self.values(figure)) > 1 else None

    def gaps(self, figure: str) -> str:
        """The seeds that its mean leaves out, such as "1 failed, 1 missing"."""
        reasons = {str(run["seed"]): run["status"] for run in self.runs if not run.ok}
        reasons |= {str(run["seed"]): "undefined" if run[figure] is None else None for run in self.finished}
        return joined(*(f"{count} {reason}" for reason, count in Counter(reasons.values()).items() if reason))


def cells_of(runs: Sequence[Run]) -> list[Cell]:
    differing = differing_settings(runs)

    def variant(run: Run, *owners: str | None) -> str:
        return joined(*(f"{name}={value}" for name, value in differing[run].items() if _owner(name) in owners))

    def place(run: Run) -> tuple[Subject, Method]:
        subject = Subject(run["dataset"], run["victim"], variant(run, None))
        return subject, Method(run["attack"], run["explainer"], variant(run, *_OWNERS))

    cells = [Cell(*key, members) for key, members in grouped(runs, place).items()]
    return sorted(cells, key=lambda cell: (cell.subject.order(), cell.method.order()))


def differing_settings(runs: Sequence[Run]) -> dict[Run, dict[str, str]]:
    """For each run, the settings that tell it from others of the same name."""
    differing: dict[Run, dict[str, str]] = {run: {} for run in runs}
    for owner in (None, *_OWNERS):
        for peers in grouped(runs, _peer_key(owner)).values():
            for name in _varying(peers, owner):
                for run in peers:
                    if name in run.settings:
                        differing[run][name] = run.settings[name]
    return differing


def _peer_key(owner: str | None) -> Callable[[Run], Hashable]:
    return lambda run: run[owner] if owner else (run["dataset"], run["victim"])


def _varying(peers: Sequence[Run], owner: str | None) -> Iterator[str]:
    """An unfinished run may not know all its settings, so one that it lacks is no difference."""
    for name in sorted({name for run in peers for name in run.settings}):
        if _owner(name) == owner and len({r.settings.get(name) for r in peers if r.ok or name in r.settings}) > 1:
            yield name


def _owner(setting: str) -> str | None:
    group = setting.partition(".")[0].replace("surrogate", "attack")  # The surrogate is the attacker's choice.
    return group if group in _OWNERS else None


def _natural(text: str) -> str:
    """A key by which 500 sorts before 2000."""
    return re.sub(r"(?<![\d.])\d+", lambda digits: digits[0].zfill(12), text)

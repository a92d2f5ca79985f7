"""The three commands as functions. Each argument left out has the command line's default."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from torch import nn

from xsteal import record
from xsteal.api.subject import Graphs, Service, Subject
from xsteal.models import GraphClassifier
from xsteal.pipeline import presets
from xsteal.pipeline.config import Config, defense_name
from xsteal.pipeline.outputs import record_of, write_outputs
from xsteal.pipeline.run import provenance, run
from xsteal.progress import progress
from xsteal.record import Record

Overrides = Mapping[str, Any] | None  # by dotted names, such as {"budget.queries": 2000}


@dataclass(frozen=True)
class Stolen:
    record: Record  # docs/records.md
    curve: pd.DataFrame  # fidelity against queries
    surrogate: GraphClassifier | None  # None if the attack came back with nothing


def steal(
    model: nn.Module | Service,
    *,
    shadow: Graphs,
    test: Graphs,
    train: Graphs = (),
    attack: str = "active",
    explainer: str | None = None,
    defense: str | Sequence[str] | None = None,
    settings: Overrides = None,
    folder: str | Path | None = None,
) -> Stolen:
    """One attack from the `shadow` graphs, scored on the `test` graphs. With a `folder`, the run's files go there.

    `train` are the model's training graphs, from which its explainer and defences learn.
    """
    choices = _chosen(attack=attack, explainer=explainer, defense=defense)
    return _steal(
        Subject(model, train, shadow, test), choices, settings or {}, None if folder is None else Path(folder)
    )


def audit(
    model: nn.Module | Service,
    *,
    shadow: Graphs,
    test: Graphs,
    folder: str | Path,
    train: Graphs = (),
    explainer: str | None = None,
    settings: Overrides = None,
) -> str:
    """Run `+experiment=audit`, write its runs and report.html into `folder`, and return the verdict."""
    from xsteal.report.runs import load_runs
    from xsteal.report.writing import verdict_in, write_report

    subject, folder, settings = Subject(model, train, shadow, test), Path(folder), settings or {}
    choices = _chosen(explainer=explainer, experiment="audit")
    swept = presets.swept(subject.compose(choices, settings))
    jobs = {"-".join(values): choices | dict(zip(swept, values, strict=True)) for values in product(*swept.values())}
    folder.mkdir(parents=True, exist_ok=True)
    record.write_json(folder / record.PLAN, jobs)
    with progress("Auditing", len(jobs), "run") as bar:
        for name, job in jobs.items():
            _steal(subject, job, settings, folder / name)
            bar.update()
    return verdict_in(write_report(load_runs([folder]), folder))


def serve(
    model: nn.Module,
    *,
    train: Graphs,
    explainer: str | None = None,
    defense: str | Sequence[str] | None = None,
    settings: Overrides = None,
) -> None:
    """Serve until interrupted, as `xsteal-serve` does. `settings` may hold "port"."""
    from xsteal.pipeline.serving import Hosting

    graphs, choices = list(train), _chosen(explainer=explainer, defense=defense)
    subject = Subject(model, graphs, graphs[:2], graphs[:2])  # A service has no use for the last two.
    hosting, config = Hosting.parse(subject.compose(choices, settings or {}, top="serve"))
    hosting.serve(subject.experiment(config, choices))


def _chosen(**choices: str | Sequence[str] | None) -> dict[str, Any]:
    return {group: choice for group, choice in choices.items() if choice}


def _steal(subject: Subject, choices: presets.Choices, settings: Mapping[str, Any], folder: Path | None) -> Stolen:
    composed = subject.compose(choices, settings)
    config = Config.parse(composed)
    experiment = subject.experiment(config, [*choices, *settings])
    names = {group: composed.hydra.runtime.choices[group] for group in record.GROUPS}
    names |= {"dataset": experiment.source.name, "defense": defense_name(config.defense), "seed": config.seed}
    outcome = run(experiment)
    result = record_of(outcome, names | config.entries() | provenance(experiment))
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
        write_outputs(folder, result, outcome)
    return Stolen(result, pd.DataFrame(outcome.trajectory), outcome.surrogate.model if outcome.surrogate else None)

"""The three commands as functions. Each argument left out has the command line's default."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import DictConfig, OmegaConf
from torch import nn

from xsteal import record
from xsteal.api.subject import Graphs, Service, Subject
from xsteal.data.custom import as_list
from xsteal.errors import InputError
from xsteal.models import GraphClassifier
from xsteal.pipeline import presets
from xsteal.pipeline.config import Config
from xsteal.pipeline.outputs import record_of, write_outputs
from xsteal.pipeline.run import provenance, run
from xsteal.progress import progress
from xsteal.record import Record

Overrides = Mapping[str, Any] | None  # by dotted names, such as {"budget.queries": 2000}
USUAL = "usual"  # The explainer of conf/config.yaml, or a service's own. None stands for no explainer.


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
    explainer: str | None = USUAL,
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
    explainer: str | None = USUAL,
    attacks: Sequence[str] = (),
    defenses: Sequence[str | Sequence[str]] = (),
    settings: Overrides = None,
) -> str:
    """Run `+experiment=audit`, write its runs and report.html into `folder`, and return the verdict.

    `attacks` and `defenses` replace the preset's; a list among the latter is one combination. A setting of an attack or
    a defence goes to the runs that have it.
    """
    from xsteal.report.runs import load_runs
    from xsteal.report.writing import verdict_in, write_report

    subject, folder, settings = Subject(model, train, shadow, test), Path(folder), settings or {}
    choices = _chosen(explainer=explainer, experiment="audit")
    swept = presets.swept(subject.compose(choices, {}))
    combinations = [[it] if isinstance(it, str) else sorted(it) for it in defenses or swept["defense"]]
    jobs = {}
    for defense, attack in product(combinations, attacks or swept["attack"]):
        job = choices | {"defense": defense, "attack": attack}
        jobs[f"{'+'.join(defense)}-{attack}"] = job, _applicable(settings, subject.compose(job, {}))
    if unused := settings.keys() - {name for _, own in jobs.values() for name in own}:
        raise InputError(f"No run of the audit has the setting {', '.join(sorted(unused))}.")
    folder.mkdir(parents=True, exist_ok=True)
    record.write_json(folder / record.PLAN, {name: job | own for name, (job, own) in jobs.items()})
    with progress("Auditing", len(jobs), "run") as bar:
        for name, (job, own) in jobs.items():
            _steal(subject, job, own, folder / name)
            bar.update()
    return verdict_in(write_report(load_runs([folder]), folder))


def serve(
    model: nn.Module,
    *,
    train: Graphs,
    explainer: str | None = USUAL,
    defense: str | Sequence[str] | None = None,
    settings: Overrides = None,
) -> None:
    """Serve until interrupted, as `xsteal-serve` does. `settings` may hold "port"."""
    from xsteal.pipeline.serving import Hosting

    graphs, choices = as_list(train), _chosen(explainer=explainer, defense=defense)
    subject = Subject(model, graphs, graphs[:2], graphs[:2])  # A service has no use for the last two.
    hosting, config = Hosting.parse(subject.compose(choices, settings or {}, top="serve"))
    hosting.serve(subject.experiment(config, choices))


def _chosen(**choices: str | Sequence[str] | None) -> dict[str, Any]:
    return {group: choice or "none" for group, choice in choices.items() if choice != USUAL}


def _applicable(settings: Mapping[str, Any], composed: DictConfig) -> dict[str, Any]:
    return {
        name: value
        for name, value in settings.items()
        if not name.startswith(("attack.", "defense.")) or OmegaConf.select(composed, name, default=...) is not ...
    }


def _steal(subject: Subject, choices: presets.Choices, settings: Mapping[str, Any], folder: Path | None) -> Stolen:
    composed = subject.compose(choices, settings)
    config = Config.parse(composed)
    experiment = subject.experiment(config, [*choices, *settings])
    outcome = run(experiment)
    result = record_of(experiment, outcome, config.identity(composed.hydra.runtime.choices) | provenance(experiment))
    if folder is not None:
        folder.mkdir(parents=True, exist_ok=True)
        write_outputs(folder, result, outcome)
    return Stolen(result, pd.DataFrame(outcome.trajectory), outcome.surrogate.model if outcome.surrogate else None)

"""One run, top to bottom: dataset → victim → service → attack → surrogate → evaluation."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xsteal.attacks import LabelledSet
from xsteal.data import Split
from xsteal.evaluation import Judge, warnings_for
from xsteal.pipeline.experiment import Experiment, share_of, training_size
from xsteal.pipeline.keys import digest, outside_source, source
from xsteal.pipeline.stages import RUNNING, Model, Stages
from xsteal.pipeline.store import Store


@dataclass(frozen=True)
class Outcome:
    figures: dict[str, Any]  # for the record
    split: Split
    victim: Model
    labelled: LabelledSet
    surrogate: Model | None  # None if the attack came back with nothing
    trajectory: list[dict[str, Any]]
    computed: set[str]  # the stages that were not in the store


def run(experiment: Experiment) -> Outcome:
    budget, method, figures = experiment.config.budget, experiment.method, dict[str, Any]()
    stages = Stages(experiment, Store(Path(experiment.config.paths.cache).expanduser(), experiment.device))
    size = None if budget.samples is None else training_size(budget.samples, len(stages.shadow))
    smaller = [share_of(samples, len(stages.shadow)) for samples in budget.trajectory]
    for each in (method, *experiment.rivals):
        each.attack.check(stages.shadow)

    with _timed(figures, "victim"):
        victim = stages.victim()
    with _timed(figures, "explainer"):
        figures |= {} if method.explainer is None else stages.health(victim.model, method.explainer)
    with _timed(figures, "attack"):
        labelled, size = stages.matched_attack(victim.model, size)
    with _timed(figures, "surrogate"):
        sets = {len(part): part for part in map(labelled.head, [*sorted(smaller), None]) if len(part)}
        surrogates = dict(zip(sets, stages.surrogates(list(sets.values())), strict=True)) if sets else {}

    judge, surrogate = Judge(victim.model, experiment.dataset, stages.split), surrogates.get(len(labelled))
    figures |= _about_victim(experiment, victim) | judge.victim_figures() | _about_attack(labelled, size)
    figures |= judge.surrogate_figures(None if surrogate is None else surrogate.model)
    figures["inherited_agreement"] = judge.inherited_agreement(labelled)
    figures["warnings"] = [*warnings_for(figures), *_victim_warnings(experiment)]
    trajectory = [
        {"n_train": count, "queries": _cost(sets[count])} | judge.surrogate_figures(fitted.model)
        for count, fitted in surrogates.items()
        if smaller
    ]
    return Outcome(figures, stages.split, victim, labelled, surrogate, trajectory, stages.store.made)


def provenance(experiment: Experiment) -> dict[str, str]:
    """Hashes of the code, which count as settings, and a fingerprint of all that could change the run's record."""
    method, ready = experiment.method, experiment.ready
    code = {"config.code": source(*RUNNING)[:8], "config.attack.code": outside_source(type(method.attack))[:8]}
    if method.explainer is not None:
        code["config.explainer.code"] = outside_source(type(method.explainer))[:8]
    victim = ready and (ready.model, ready.split and vars(ready.split))
    inputs = vars(experiment.dataset), victim, method, experiment.rivals, experiment.device.type
    return code | {"fingerprint": digest(code, experiment.config.flat(), *inputs)}


@contextmanager
def _timed(figures: dict[str, Any], stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    figures[f"seconds_{stage}"] = round(time.perf_counter() - start, 3)


def _about_victim(experiment: Experiment, victim: Model) -> dict[str, Any]:
    graphs = experiment.dataset.graphs
    return {
        "device": experiment.device.type,
        "n_graphs": len(graphs),
        "n_classes": experiment.dataset.num_classes,
        "n_features": graphs.num_features,
        "mean_nodes": graphs.num_nodes / len(graphs),
        "mean_edges": graphs.num_edges / 2 / len(graphs),
        "victim": victim.model.arch,
        "victim_source": "trained" if experiment.ready is None else "loaded",
        "victim_digest": digest(victim.model),
        "victim_hidden": victim.model.hidden,
        "victim_epochs": len(victim.curves["loss"]) if victim.curves else None,
        "surrogate_arch": experiment.surrogate.arch,
        "uses_explanations": experiment.method.attack.needs_explanations,
    }


def _about_attack(labelled: LabelledSet, size: int | None) -> dict[str, Any]:
    pairs = {f"pairs_phase{phase}": labelled.pairs(phase) for phase in (1, 2)}
    return {"n_train": len(labelled), "n_wanted": size} | pairs | dict(labelled.stats)


def _cost(head: LabelledSet) -> int:
    """The queries spent by the time these graphs were in hand. Phase 1 always sweeps the whole shadow set."""
    return int(max(int(head.queries.max()), head.stats.get("queries_phase1", 0)))


def _victim_warnings(experiment: Experiment) -> Iterator[str]:
    ready = experiment.ready
    if ready is None:
        if experiment.config.paths.victims is not None:
            file = f"{experiment.victim.arch}/{experiment.source.name}.pt"
            yield f"No ready victim: paths.victims lacks {file}, so one was trained."
        return
    unused = [name for name in experiment.typed if name.startswith("victim.") and name != "victim.weights"]
    if ready.split is None:
        yield "Unknown split: the victim's file lists none, so it may have been trained on test or shadow graphs."
    elif "dataset.split_seed" in experiment.typed:
        unused.append("dataset.split_seed")
    if unused:
        yield f"Unused settings: the victim was loaded, so {', '.join(sorted(unused))} changed nothing."

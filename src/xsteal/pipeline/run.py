"""One run, top to bottom: dataset → victim → service → attack → surrogate → evaluation."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xsteal.attacks import LabelledSet
from xsteal.data import Split
from xsteal.evaluation import inherited_agreement, warnings_for
from xsteal.pipeline.entries import Trained
from xsteal.pipeline.experiment import Experiment, share_of, training_size
from xsteal.pipeline.keys import RUNNING, digest, function_source, outside_source, source
from xsteal.pipeline.stages import Stages, split_for
from xsteal.pipeline.store import Store
from xsteal.pipeline.targets import Target, target_of


@dataclass(frozen=True)
class Outcome:
    figures: dict[str, Any]  # for the record
    split: Split
    target: Target
    labelled: LabelledSet
    surrogate: Trained | None  # None if the attack came back with nothing
    trajectory: list[dict[str, Any]]
    computed: set[str]  # the stages that were not in the store


def run(experiment: Experiment) -> Outcome:
    budget, figures = experiment.config.budget, dict[str, Any]()
    store = Store(Path(experiment.config.paths.cache).expanduser(), experiment.device)
    split = split_for(experiment, store)
    stages = Stages(experiment, store, split)
    size = None if budget.samples is None else training_size(budget.samples, len(stages.shadow))
    for each in (experiment.method, *experiment.rivals):
        each.attack.check(stages.shadow)

    with _timed(figures, "victim"):
        target = target_of(experiment, store, split)
        judge = target.judge()
    with _timed(figures, "explainer"):
        figures |= target.figures(experiment.method)
    with _timed(figures, "attack"):
        haul, size = stages.matched_attack(target, size)
    with _timed(figures, "surrogate"):
        labelled = haul.labelled
        parts = _parts(experiment, labelled, len(stages.shadow), by_queries=not haul.drafts)
        fits = stages.surrogates(target, haul, [part for part, _ in parts]) if parts else []

    surrogate = fits[-1] if fits else None
    figures |= _about_inputs(experiment, target) | judge.victim_figures() | _about_attack(labelled, size)
    figures |= judge.surrogate_figures(None if surrogate is None else surrogate.model)
    figures["inherited_agreement"] = target.model and inherited_agreement(target.model, labelled)
    figures["warnings"] = [*warnings_for(figures), *target.warnings(), *experiment.dataset.notes]

    points = [(it.n_train, it.queries, experiment.surrogate.leaning(it.model, stages.shadow)) for it in haul.drafts]
    points += [(len(part), queries, fit.model) for (part, queries), fit in zip(parts, fits, strict=True)]
    trajectory = [
        {"n_train": count, "queries": queries} | judge.surrogate_figures(model)
        for count, queries, model in sorted(points, key=lambda point: point[:2])
        if haul.drafts or budget.trajectory or budget.ladder
    ]
    return Outcome(figures, split, target, labelled, surrogate, trajectory, store.made)


def provenance(experiment: Experiment) -> dict[str, str]:
    """Hashes of the code, which count as settings, and a fingerprint of all that could change the run's record."""
    method = experiment.method
    code = {"config.code": source(*RUNNING)[:8], "config.attack.code": outside_source(type(method.attack))[:8]}
    if method.explainer is not None:
        code["config.explainer.code"] = outside_source(type(method.explainer))[:8]
    data = experiment.dataset, function_source(experiment.source)
    inputs = data, experiment.ready, experiment.defenses, method, experiment.rivals, experiment.device.type
    return code | {"fingerprint": digest(code, experiment.config.flat(), *inputs)}


@contextmanager
def _timed(figures: dict[str, Any], stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    figures[f"seconds_{stage}"] = round(time.perf_counter() - start, 3)


def _parts(
    experiment: Experiment, labelled: LabelledSet, shadow_graphs: int, by_queries: bool
) -> list[tuple[LabelledSet, int]]:
    """The training sets to fit surrogates to, the whole last, each with the queries that it cost."""
    budget, parts = experiment.config.budget, dict[int, tuple[LabelledSet, int]]()
    swept = labelled.stats.get("queries_phase1", 0)  # Without a cap, Phase 1 sweeps the whole shadow set first.
    for head in map(labelled.head, [*(share_of(samples, shadow_graphs) for samples in budget.trajectory), None]):
        if len(head):
            parts[len(head)] = head, max(int(head.queries.max()), swept)
    for share in budget.ladder if by_queries and budget.queries else ():
        rung = share_of(share, budget.queries or 0)
        if len(part := labelled[labelled.queries <= rung]):
            parts.setdefault(len(part), (part, rung))
    return [parts[size] for size in sorted(parts)]


def _about_inputs(experiment: Experiment, target: Target) -> dict[str, Any]:
    graphs = experiment.dataset.graphs
    return {
        "device": experiment.device.type,
        "private": experiment.is_private,
        "n_graphs": len(graphs),
        "n_skipped": sum(experiment.dataset.skipped.values()),
        "n_classes": target.num_classes,
        "n_features": graphs.num_features,
        "mean_nodes": graphs.num_nodes / len(graphs),
        "mean_edges": graphs.num_edges / 2 / len(graphs),
        "surrogate_arch": experiment.surrogate.arch,
    }


def _about_attack(labelled: LabelledSet, size: int | None) -> dict[str, Any]:
    pairs = {f"pairs_phase{phase}": labelled.pairs(phase) for phase in (1, 2)}
    return {"n_train": len(labelled), "n_wanted": size} | pairs | dict(labelled.stats)

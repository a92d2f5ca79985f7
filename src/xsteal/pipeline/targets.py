"""What is attacked: a model in this process behind its explainer and defences, or a service over HTTP."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from xsteal.data import Split
from xsteal.defenses import Shield
from xsteal.errors import InputError
from xsteal.evaluation import Judge, explanation_figures, price
from xsteal.explainers import Explainer
from xsteal.graphs import GraphBatch
from xsteal.models import Classifier, GraphClassifier
from xsteal.oracle import REFUSED
from xsteal.pipeline.entries import pack_fits, unpack_fits
from xsteal.pipeline.experiment import Experiment, Method
from xsteal.pipeline.keys import ATTACKING, EXPLAINING, FITTING, digest, source
from xsteal.pipeline.store import Entry, Store
from xsteal.pipeline.victims import VictimPlan
from xsteal.randomness import Stream
from xsteal.remote import HttpVictim
from xsteal.service import BlackBox, Metered
from xsteal.training import Task

_UNKNOWN_SPLIT = (
    "Unknown split: the victim may have been trained on test or shadow graphs. "
    "List the graphs that it was trained on in dataset.split_file, or [] if there are none."
)


class Target(ABC):
    model: Classifier | None = None  # if it can be seen
    curves: Mapping[str, Tensor] = {}  # of its training, if that was done here
    num_classes: int

    @abstractmethod
    def open(self, explainer: Explainer | None, run: str) -> Metered:
        """A service for the attack named `run`, with a fresh ledger."""

    @abstractmethod
    def identity(self, explainer: Explainer | None) -> Any:
        """All that decides that service's answers, for the store."""

    @abstractmethod
    def judge(self) -> Judge: ...

    @abstractmethod
    def figures(self, method: Method) -> dict[str, Any]:
        """For the record."""

    @abstractmethod
    def warnings(self) -> Iterator[str]: ...


def target_of(experiment: Experiment, store: Store, split: Split) -> Target:
    """It trains the victim, if need be."""
    if isinstance(experiment.victim, HttpVictim):
        return Remote(experiment, experiment.victim, store, split)
    return Local(experiment, store, split)


class Local(Target):
    model: Classifier

    def __init__(self, experiment: Experiment, store: Store, split: Split) -> None:
        self.experiment, self.store, self.split = experiment, store, split
        if experiment.ready is None:
            assert isinstance(experiment.victim, VictimPlan)
            self._train(experiment.victim)
        else:
            self.model = experiment.ready.model.to(experiment.device)
        self.num_classes = self.model.num_classes

    def _train(self, plan: VictimPlan) -> None:
        labels, classes = self.experiment.dataset.labels, self.experiment.dataset.num_classes
        assert labels is not None and classes is not None
        task, grid = Task(self.own_graphs, labels[self.split.train], plan.seed), plan.grid if plan.grid_search else None

        def make() -> Entry:
            recipe = plan.recipe if grid is None else grid.best(plan.recipe, task, classes)
            return pack_fits([recipe.fit(task, classes)])

        entry = self.store.fetch("victim", digest(source(*FITTING), task, classes, plan.recipe, grid), make)
        (trained,) = unpack_fits(entry, self.experiment.device)
        self.model, self.curves = trained.model, trained.curves

    @cached_property
    def own_graphs(self) -> GraphBatch:
        """What the owner's explainer and defences learn from: the training graphs, if there are any."""
        return self._graphs(self.split.train if len(self.split.train) else self.split.shadow)

    @cached_property
    def shield(self) -> Shield:
        return Shield.of(self.experiment.defenses, self.model, self.own_graphs)

    def prepared(self, explainer: Explainer | None) -> Explainer | None:
        """The explainer, having learnt what it needs."""
        if explainer is None:
            return None
        seed = self.experiment.victim.seed if isinstance(self.experiment.victim, VictimPlan) else 0

        def make() -> Entry:
            return Entry(explainer.learn(self.model, self.own_graphs, Stream(seed).child("explainer")))

        key = digest(source(*EXPLAINING), self.model, self.own_graphs, explainer, seed)
        return explainer.with_weights(self.store.fetch("explainer", key, make).tensors)

    def open(self, explainer: Explainer | None, run: str = "") -> BlackBox:
        config = self.experiment.config
        rng = Stream(config.seed).child("service")
        return BlackBox(self.model, self.prepared(explainer), config.budget.queries, rng, self.shield)

    def identity(self, explainer: Explainer | None) -> Any:
        defenses = self.experiment.defenses
        return self.model, self.prepared(explainer), sorted(map(digest, defenses)), defenses and self.own_graphs

    def judge(self) -> Judge:
        unseen = torch.cat([self.split.test, self.split.train])  # by the attack
        labels = self.model.predict(self.experiment.dataset.graphs[unseen])
        return Judge(self.experiment.dataset, self.split, labels)

    def figures(self, method: Method) -> dict[str, Any]:
        return {
            "victim": self.model.arch,
            "victim_source": "trained" if self.experiment.ready is None else "loaded",
            "victim_digest": digest(self.model),
            "victim_hidden": self.model.hidden if isinstance(self.model, GraphClassifier) else None,
            "victim_epochs": len(self.curves["loss"]) if self.curves else None,
            "fidelity_to": "undefended victim",
            "uses_explanations": method.attack.uses_explanations and method.explainer is not None,
            **self._health(method.explainer),
            **self._price(method.explainer),
        }

    def _health(self, explainer: Explainer | None) -> Mapping[str, Any]:
        if (prepared := self.prepared(explainer)) is None:
            return {}
        shadow = self._graphs(self.split.shadow)
        key = digest(source(*ATTACKING, "evaluation"), self.model, shadow, prepared)
        return self.store.fetch(
            "health", key, lambda: Entry(info=explanation_figures(self.model, prepared, shadow))
        ).info

    def _price(self, explainer: Explainer | None) -> Mapping[str, Any]:
        if not self.experiment.defenses:
            return {}
        labels, honest = self.experiment.dataset.labels, self._graphs(self.split.test)
        truth = None if labels is None else labels[self.split.test]

        def make() -> Entry:
            return Entry(info=price(self.model, self.prepared(explainer), self.shield, honest, truth))

        key = digest(source(*ATTACKING, "evaluation"), self.identity(explainer), honest, truth)
        return self.store.fetch("price", key, make).info

    def warnings(self) -> Iterator[str]:
        experiment, victim, ready = self.experiment, self.experiment.victim, self.experiment.ready
        if ready is None:
            if experiment.config.paths.victims is not None:
                file = f"{self.model.arch}/{experiment.source.name}.pt"
                yield f"No ready victim: paths.victims lacks {file}, so one was trained."
            return
        unused = [name for name in experiment.typed if name.startswith("victim.") and name != "victim.weights"]
        unused = unused if isinstance(victim, VictimPlan) else []
        if ready.split is None and experiment.dataset.split is None:
            yield _UNKNOWN_SPLIT
        elif experiment.dataset.split is None and "dataset.split_seed" in experiment.typed:
            unused.append("dataset.split_seed")
        if unused:
            yield f"Unused settings: the victim was loaded, so {', '.join(sorted(unused))} changed nothing."

    def _graphs(self, index: Tensor) -> GraphBatch:
        return self.experiment.dataset.graphs[index].compact()


class Remote(Target):
    def __init__(self, experiment: Experiment, victim: HttpVictim, store: Store, split: Split) -> None:
        self.experiment, self.victim, self.cache, self.split = experiment, victim, store.root, split
        self.info, dataset = victim.info(), experiment.dataset
        self.num_classes = self.info.num_classes
        if dataset.num_classes not in (None, self.num_classes):
            raise InputError(f"The service tells {self.num_classes} classes apart, the data {dataset.num_classes}.")
        if experiment.method.attack.needs_explanations and not self.info.explains:
            raise InputError(
                "This attack needs explanations, but the service gives none. "
                "Set explainer=none, and use an attack that needs labels only, such as active."
            )
        victim.open(0, self.cache, "check").check(dataset.graphs[torch.cat([split.shadow, split.test])])

    def open(self, explainer: Explainer | None, run: str) -> Metered:
        oracle = self.victim.open(self.experiment.config.budget.queries, self.cache, run)
        oracle.explains &= explainer is not None
        return oracle

    def identity(self, explainer: Explainer | None) -> Any:
        return self.victim.url, self.victim.version, self.num_classes, self.info.explains and explainer is not None

    @cached_property
    def labels(self) -> Tensor:
        return self.victim.label(self.experiment.dataset.graphs[self.split.test], self.cache)

    def judge(self) -> Judge:
        answered = self.labels != REFUSED
        if not answered.any():
            raise InputError("The service refused every test graph, so no copy of it can be scored.")
        split = Split(self.split.train[:0], self.split.shadow, self.split.test[answered])
        return Judge(self.experiment.dataset, split, self.labels[answered], test_only=True)

    def figures(self, method: Method) -> dict[str, Any]:
        explains = self.info.explains and method.explainer is not None
        return {
            "victim": "http",
            "explainer": "service" if explains else "none",
            "victim_source": "service",
            "victim_digest": digest(self.victim.url, self.victim.version),
            "fidelity_to": "service",
            "uses_explanations": method.attack.uses_explanations and explains,
            "evaluation_queries": len(self.labels),
            "honest_refused": float((self.labels == REFUSED).double().mean()),
        }

    def warnings(self) -> Iterator[str]:
        yield "Defences unknown: fidelity is to the service's own answers, which its defences may have changed."
        if self.experiment.dataset.split is None:
            yield _UNKNOWN_SPLIT

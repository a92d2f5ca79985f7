"""The stages of a run. Each is stored under its inputs, and draws from a random stream of its own."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

from torch import Tensor

from xsteal import data
from xsteal.attacks import LabelledSet
from xsteal.errors import InputError
from xsteal.evaluation import explanation_figures
from xsteal.explainers import Explainer
from xsteal.graphs import GraphBatch
from xsteal.models import GraphClassifier, from_pyg_state_dict
from xsteal.pipeline.experiment import Experiment, Method
from xsteal.pipeline.keys import digest, source
from xsteal.pipeline.store import Entry, Store
from xsteal.randomness import Stream
from xsteal.service import BlackBox
from xsteal.training import Fitted, Task

_FITTING = ("kernels", "graphs", "models", "training")
_EXPLAINING = (*_FITTING, "explainers")
_ATTACKING = (*_EXPLAINING, "service", "attacks")
RUNNING = (*_ATTACKING, "data", "evaluation", "pipeline")


@dataclass(frozen=True)
class Model:
    model: GraphClassifier
    curves: Mapping[str, Tensor]  # loss and accuracy by epoch; empty for a model that was loaded


class Stages:
    def __init__(self, experiment: Experiment, store: Store) -> None:
        self.experiment, self.store = experiment, store
        self.split = self._split()
        self.shadow = self._part(self.split.shadow)

    @cached_property
    def train(self) -> GraphBatch:
        """The victim's training graphs, which every use of an explainer also needs for its key."""
        return self._part(self.split.train)

    def victim(self) -> Model:
        experiment, plan = self.experiment, self.experiment.victim
        if experiment.ready is not None:
            return Model(experiment.ready.model.to(experiment.device), {})
        task = Task(self.train, experiment.dataset.labels[self.split.train], plan.seed)
        classes, grid = experiment.dataset.num_classes, plan.grid if plan.grid_search else None

        def make() -> Entry:
            recipe = plan.recipe if grid is None else grid.best(plan.recipe, task, classes)
            return Entry(_packed([recipe.fit(task, classes)]))

        key = digest(source(*_FITTING), vars(task), classes, plan.recipe, grid)
        return self._unpacked(self.store.fetch("victim", key, make), 1)[0]

    def explainer(self, victim: GraphClassifier, explainer: Explainer) -> Explainer:
        """The explainer, having learnt what it needs from the victim's training graphs."""
        seed, graphs = self.experiment.victim.seed, self.train

        def make() -> Entry:
            return Entry(explainer.learn(victim, graphs, Stream(seed).child("explainer")))

        key = digest(source(*_EXPLAINING), victim, graphs, explainer, seed)
        return explainer.with_weights(self.store.fetch("explainer", key, make).tensors)

    def health(self, victim: GraphClassifier, explainer: Explainer) -> Mapping[str, float]:
        explainer = self.explainer(victim, explainer)
        key = digest(source(*_ATTACKING, "evaluation"), victim, self.shadow, explainer)
        return self.store.fetch(
            "health", key, lambda: Entry(info=explanation_figures(victim, explainer, self.shadow))
        ).info

    def attack(self, victim: GraphClassifier, method: Method, size: int | None) -> LabelledSet:
        """The labelled set. Its `stats` include the ledger's counts."""
        seed, cap = self.experiment.config.seed, self.experiment.config.budget.queries
        explainer = None if method.explainer is None else self.explainer(victim, method.explainer)

        def make() -> Entry:
            service = BlackBox(victim, explainer, cap, Stream(seed).child("service"))
            labelled = method.attack.run(service, self.shadow, size, Stream(seed).child("attack")).head(size)
            if ((labelled.labels < 0) | (labelled.labels >= victim.num_classes)).any():
                raise InputError("The attack returned a label that is no class. Leave refused queries (label -1) out.")
            counts = {"queries": service.ledger.queries, "explanations": service.ledger.explanations}
            return Entry(labelled.tensors(), {**labelled.stats, **counts})

        key = digest(source(*_ATTACKING), victim, self.shadow, explainer, method.attack, size, cap, seed)
        entry = self.store.fetch("attack", key, make)
        return LabelledSet.from_tensors(entry.tensors, entry.info)

    def matched_attack(self, victim: GraphClassifier, size: int | None) -> tuple[LabelledSet, int | None]:
        """The run's labelled set and the size that it aimed at, which is no more than any rival yields.

        A rival is itself cut to that size, and has paid for its whole search. Any other attack is just asked for less.
        """
        method, rivals = self.experiment.method, self.experiment.rivals
        matched = min((len(self.attack(victim, rival, size)) // 2 * 2 for rival in rivals), default=size)  # whole pairs
        is_rival = any(method.attack == rival.attack for rival in rivals)
        return self.attack(victim, method, size if is_rival else matched).head(matched), matched

    def surrogates(self, sets: Sequence[LabelledSet]) -> list[Model]:
        """One for each set, fitted as one stack."""
        recipe, classes = self.experiment.surrogate, self.experiment.dataset.num_classes
        seed = Stream(self.experiment.config.seed).child("surrogate").key
        tasks = [Task(labelled.graphs.compact(), labelled.labels, seed) for labelled in sets]
        key = digest(source(*_FITTING), [vars(task) for task in tasks], classes, recipe)
        entry = self.store.fetch("surrogate", key, lambda: Entry(_packed(recipe.fit_many(tasks, classes))))
        return self._unpacked(entry, len(tasks))

    def _split(self) -> data.Split:
        ready, labels, seed = self.experiment.ready, self.experiment.dataset.labels, self.experiment.source.split_seed
        if ready is not None and ready.split is not None:
            return data.Split(**{name: index.to(labels.device) for name, index in asdict(ready.split).items()})
        key = digest(source("data"), labels, seed)
        return data.Split(
            **self.store.fetch("split", key, lambda: Entry(asdict(data.split(labels.cpu(), seed)))).tensors
        )

    def _part(self, index: Tensor) -> GraphBatch:
        return self.experiment.dataset.graphs[index].compact()

    def _unpacked(self, entry: Entry, count: int) -> list[Model]:
        def under(prefix: str) -> dict[str, Tensor]:
            return {name.removeprefix(prefix): it for name, it in entry.tensors.items() if name.startswith(prefix)}

        return [
            Model(
                from_pyg_state_dict(under(f"{number}/weights/")).to(self.experiment.device), under(f"{number}/curves/")
            )
            for number in range(count)
        ]


def _packed(fits: Sequence[Fitted]) -> dict[str, Tensor]:
    tensors: dict[str, Tensor] = {}
    for number, fitted in enumerate(fits):
        tensors |= {f"{number}/weights/{name}": value for name, value in fitted.model.pyg_state_dict().items()}
        tensors |= {f"{number}/curves/loss": fitted.loss, f"{number}/curves/accuracy": fitted.accuracy}
    return tensors

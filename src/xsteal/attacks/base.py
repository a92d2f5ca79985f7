"""What every attack is."""

from abc import abstractmethod

import torch
from torch import Tensor

from xsteal.attacks.labelled import LabelledSet
from xsteal.graphs import GraphBatch
from xsteal.oracle import Oracle
from xsteal.randomness import Stream
from xsteal.settings import Settings


class Strategy(Settings):
    """An `Attack` or a `LearningAttack`. Settings are fields; the data comes with the call."""

    @property
    def needs_explanations(self) -> bool:
        """Whether it calls `oracle.explain`. A run with no explainer is then refused before it starts."""
        return False

    @property
    def uses_explanations(self) -> bool:
        """Whether it asks for explanations if the service gives any."""
        return self.needs_explanations

    @property
    def needs_budget(self) -> bool:
        """Whether it would never run out of graphs to ask about."""
        return False

    def check(self, shadow: GraphBatch) -> None:
        """Raise an InputError if it cannot attack these graphs. Called before any training."""


class Attack(Strategy):
    @abstractmethod
    def run(self, oracle: Oracle, shadow: GraphBatch, size: int | None, rng: Stream) -> LabelledSet:
        """A training set of at most `size` graphs, or as many as can be had. Out of queries, it returns what it has."""


def shuffled(shadow: GraphBatch, rng: Stream) -> Tensor:
    """The order in which an attack takes on the shadow graphs."""
    return rng.child("order").permutation(len(shadow), shadow.device)


def ask(oracle: Oracle, shadow: GraphBatch, index: Tensor, explain: bool = False) -> LabelledSet:
    """The oracle's answers on the shadow graphs `index`, as far as the budget goes."""
    index = index[: int(min(len(index), oracle.remaining))]
    return ask_about(oracle, shadow[index], index, torch.zeros_like(index), explain)


def ask_about(oracle: Oracle, graphs: GraphBatch, origin: Tensor, distance: Tensor, explain: bool) -> LabelledSet:
    """The oracle's answers on graphs that lie `distance` edits from the shadow graphs `origin`."""
    queries = oracle.spent + torch.ones_like(origin).cumsum(0)
    answers = oracle.explain(graphs) if explain else oracle.predict(graphs)
    return LabelledSet.of(graphs, answers.labels, origin, queries, answers.masks, distance)

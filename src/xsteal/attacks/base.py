"""What every attack is."""

from abc import abstractmethod

from torch import Tensor

from xsteal.attacks.labelled import LabelledSet
from xsteal.graphs import GraphBatch
from xsteal.oracle import Oracle
from xsteal.randomness import Stream
from xsteal.settings import Settings


class Attack(Settings):
    """Settings are fields; the data comes with the call."""

    @property
    def needs_explanations(self) -> bool:
        """Whether it calls `oracle.explain`. A run with no explainer is then refused before it starts."""
        return False

    def check(self, shadow: GraphBatch) -> None:
        """Raise an InputError if it cannot attack these graphs. Called before any training."""

    @abstractmethod
    def run(self, oracle: Oracle, shadow: GraphBatch, size: int | None, rng: Stream) -> LabelledSet:
        """A training set of at most `size` graphs, or as many as can be had. Out of queries, it returns what it has."""


def shuffled(shadow: GraphBatch, rng: Stream) -> Tensor:
    """The order in which an attack takes on the shadow graphs."""
    return rng.child("order").permutation(len(shadow), shadow.device)


def ask(oracle: Oracle, shadow: GraphBatch, index: Tensor, explain: bool = False) -> LabelledSet:
    """The oracle's answers on the shadow graphs `index`, as far as the budget goes."""
    index = index[: int(min(len(index), oracle.remaining))]
    graphs, queries = shadow[index], oracle.spent + index.new_ones(len(index)).cumsum(0)
    answers = oracle.explain(graphs) if explain else oracle.predict(graphs)
    return LabelledSet.of(graphs, answers.labels, index, queries, answers.masks)

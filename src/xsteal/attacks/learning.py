"""Attacks that fit surrogates as they go."""

from abc import abstractmethod
from dataclasses import dataclass

from xsteal.attacks.base import Strategy
from xsteal.attacks.labelled import LabelledSet
from xsteal.graphs import GraphBatch
from xsteal.models import GraphClassifier
from xsteal.oracle import Oracle
from xsteal.randomness import Stream
from xsteal.training import Reading, Surrogate


@dataclass(frozen=True)
class Draft:
    """The attack's best surrogate at some point."""

    model: GraphClassifier
    queries: int  # spent by then
    n_train: int


@dataclass(frozen=True)
class Haul:
    """All that an attack came back with."""

    labelled: LabelledSet
    drafts: tuple[Draft, ...] = ()  # The evaluation scores them afterwards, for the curve of fidelity against queries.
    start: GraphClassifier | None = None  # from which the final surrogate is trained
    reading: Reading | None = None  # by which it learns from the masks


class LearningAttack(Strategy):
    @abstractmethod
    def run(self, oracle: Oracle, shadow: GraphBatch, size: int | None, rng: Stream, surrogate: Surrogate) -> Haul:
        """As `Attack.run`, with the recipe by which to fit surrogates."""

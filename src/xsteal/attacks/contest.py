"""Finding out whether masks help: surrogates that read them in different ways compete with one that ignores them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import torch

from xsteal.attacks.labelled import LabelledSet
from xsteal.graphs import GraphBatch, ragged
from xsteal.models import GraphClassifier
from xsteal.training import Reading, Surrogate, Task

_FADING = 0.75  # A round's evidence counts this much a round later: masks may help at first, and mislead in the end.
_CLEAR = 1.5  # standard errors
_PATIENCE = 0.6  # of the rounds
_MOST_WORTH = 20  # of one answer with a rare label; each of two equally common labels is worth 2
_NOISE = 0.6  # Masks that are foreseen no better than this hold little else.


@dataclass
class Entrant:
    name: str
    reading: Reading | None
    model: GraphClassifier | None = None
    wins: float = 0  # fresh answers that it foresaw and the label-only surrogate did not, less the reverse
    variance: float = 0  # of `wins`, if the two were equally good

    @property
    def lead(self) -> float:
        """The statistic of a sign test."""
        return self.wins / math.sqrt(self.variance) if self.variance else 0


class Contest:
    """Each round's answers test the entrants before any trains on them, so the test costs no queries.

    A surrogate is at its worst on the graphs that it chose, so all entrants must choose equally many.
    """

    def __init__(self, readings: Mapping[str, Reading], recipe: Surrogate, classes: int, seed: int) -> None:
        self.recipe, self.classes, self.seed = recipe, classes, seed
        self.entrants = [Entrant("labels", None), *(Entrant(*it) for it in readings.items() if it[1].weight)]

    @property
    def models(self) -> list[GraphClassifier]:
        return [entrant.model for entrant in self.entrants if entrant.model is not None]

    @property
    def wants_masks(self) -> bool:
        return len(self.entrants) > 1

    @property
    def leader(self) -> Entrant:
        """The label-only surrogate, unless another is clearly ahead."""
        best = max(self.entrants, key=lambda entrant: entrant.lead)
        return best if best.lead > _CLEAR else self.entrants[0]

    def train(self, labelled: LabelledSet, shadow: GraphBatch, effort: float) -> None:
        self.seed += 1
        tasks = [
            Task(labelled.graphs, labelled.labels, self.seed, it.model, labelled.masks.nodes, it.reading)
            for it in self.entrants
        ]
        for entrant, fitted in zip(self.entrants, self.recipe.learn(tasks, self.classes, shadow, effort), strict=True):
            entrant.model = fitted.model

    def score(self, fresh: LabelledSet, progress: float) -> None:
        """Test the entrants on answers that none has seen, and drop those that are of no use."""
        if not self.wants_masks or not self.models or not len(fresh):
            return
        worth = (len(fresh) / fresh.labels.bincount()[fresh.labels]).clamp(max=_MOST_WORTH)  # Fidelity is balanced.
        plain, *others = (worth * (model.predict(fresh.graphs) == fresh.labels) for model in self.models)
        for entrant, right in zip(self.entrants[1:], others, strict=True):
            entrant.wins = _FADING * entrant.wins + float((right - plain).sum())
            entrant.variance = _FADING**2 * entrant.variance + float((right - plain).square().sum())
        best = max(entrant.lead for entrant in self.entrants)
        bar = max(0, best - _CLEAR) if progress >= _PATIENCE else best - 2 * _CLEAR
        self.entrants[1:] = [
            entrant
            for entrant in self.entrants[1:]
            if entrant.lead > bar and (progress < _PATIENCE / 3 or _foresight(entrant, fresh) > _NOISE)
        ]


def _foresight(entrant: Entrant, fresh: LabelledSet) -> float:
    """How often the entrant ranks a node inside a fresh mask above one outside it. Chance is a half."""
    assert entrant.model is not None and entrant.reading is not None
    model, graphs, inside = entrant.model, fresh.graphs, fresh.masks.nodes
    mixture = entrant.reading.mixture(fresh.labels, model.num_classes)[graphs.batch]
    scores = (torch.cat([model.node_scores(chunk) for chunk in model.chunks(graphs)]) * mixture).sum(1)
    marked = ragged.totals(inside, graphs.batch, len(graphs))
    wrong = ragged.ranks(scores, graphs.batch)[inside].sum() - (marked * (marked - 1) // 2).sum()
    pairs = int((marked * (graphs.node_counts - marked)).sum())
    return 1 - int(wrong) / pairs if pairs else 0

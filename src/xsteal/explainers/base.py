"""What every explainer is, and the threshold that makes its scores binary."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Self

import torch
from pydantic import Field
from torch import Tensor

from xsteal.graphs import GraphBatch, ragged
from xsteal.models import GraphClassifier
from xsteal.oracle import Masks
from xsteal.randomness import Stream, derive
from xsteal.settings import Settings


class Explainer(Settings):
    """Settings are fields. It never changes the model."""

    weights: Mapping[str, Tensor] = Field(default_factory=dict, exclude=True, repr=False)  # what `learn` returned

    def learn(self, model: GraphClassifier, graphs: GraphBatch, rng: Stream) -> dict[str, Tensor]:
        """Whatever it must learn once, from the owner's training graphs. Most learn nothing."""
        return {}

    def with_weights(self, weights: Mapping[str, Tensor]) -> Self:
        return self.model_copy(update={"weights": weights})

    @abstractmethod
    def explain(self, model: GraphClassifier, graphs: GraphBatch, labels: Tensor, keys: Tensor) -> Masks:
        """Masks for the frozen model's `labels` of `graphs`. A graph's randomness comes from its entry in `keys`."""


def node_bits(graphs: GraphBatch, keys: Tensor) -> Tensor:
    """[N] random bits for each node, from its graph's key."""
    return derive(keys[graphs.batch], ragged.positions(graphs.node_counts))


def above_median(scores: Tensor, counts: Tensor) -> Tensor:
    """The scores above their own list's median (Appendix E.4) or, if more than half tie for the top, those."""
    owner, first = ragged.owners(counts), ragged.offsets(counts)[:-1]
    falling = scores[ragged.descending(scores, owner)]
    median, top = falling[(first + counts // 2)[owner]], falling[first[owner]]
    return torch.where(top > median, scores > median, scores == top)

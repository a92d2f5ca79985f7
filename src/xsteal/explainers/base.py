"""What every explainer is, and the threshold that makes its scores binary."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import ClassVar, Self

import torch
from pydantic import Field
from torch import Tensor

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, ragged
from xsteal.models import Ability, Classifier
from xsteal.oracle import Masks
from xsteal.randomness import Stream, derive
from xsteal.settings import Settings
from xsteal.threads import in_parallel


class Explainer(Settings):
    """Settings are fields. It never changes the model."""

    needs: ClassVar[tuple[Ability, ...]] = ()

    weights: Mapping[str, Tensor] = Field(default_factory=dict, exclude=True, repr=False)  # what `learn` returned

    def check(self, model: Classifier) -> None:
        """Refuse a model that it cannot explain, before any long work."""
        if obstacles := dict.fromkeys(filter(None, map(model.obstacle, self.needs))):
            raise InputError(
                f"{type(self).__name__} cannot explain this victim. {' '.join(obstacles)} "
                "Choose another explainer, or explainer=none."
            )

    def learn(self, model: Classifier, graphs: GraphBatch, rng: Stream) -> dict[str, Tensor]:
        """Whatever it must learn once, from the owner's training graphs. Most learn nothing."""
        return {}

    def with_weights(self, weights: Mapping[str, Tensor]) -> Self:
        return self.model_copy(update={"weights": weights})

    @abstractmethod
    def explain(self, model: Classifier, graphs: GraphBatch, labels: Tensor, keys: Tensor) -> Masks:
        """Masks for the frozen model's `labels` of `graphs`. A graph's randomness comes from its entry in `keys`."""


def item_bits(keys: Tensor, counts: Tensor) -> Tensor:
    """Random bits for each of the `counts` nodes, or edges, of each graph, from its key."""
    return derive(keys.repeat_interleave(counts), ragged.positions(counts))


def node_bits(graphs: GraphBatch, keys: Tensor) -> Tensor:
    """[N] random bits for each node, from its graph's key."""
    return item_bits(keys, graphs.node_counts)


def by_chunk(score: Callable[[GraphBatch, Tensor], Tensor], chunks: list[GraphBatch], per_graph: Tensor) -> Tensor:
    """`score` of each chunk and its graphs' entries of `per_graph`, on all cores, joined."""
    work = list(zip(chunks, per_graph.split([len(chunk) for chunk in chunks]), strict=True))
    return torch.cat(in_parallel(lambda part: score(*part), work, per_graph.device))


def above_median(scores: Tensor, counts: Tensor) -> Tensor:
    """The scores above their own list's median (Appendix E.4) or, if more than half tie for the top, those."""
    owner, first = ragged.owners(counts), ragged.offsets(counts)[:-1]
    falling = scores[ragged.descending(scores, owner)]
    median, top = falling[(first + counts // 2)[owner]], falling[first[owner]]
    return torch.where(top > median, scores > median, scores == top)

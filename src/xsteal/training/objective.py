"""What training minimises: each member's weighted mean cross-entropy, plus its ranking loss if it reads masks."""

from collections.abc import Iterator, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from xsteal.models import GraphClassifier
from xsteal.training.feed import Feed, Leg
from xsteal.training.ranking import Reading, ranking_loss


class Objective:
    def __init__(self, feed: Feed, num_classes: int) -> None:
        self.graphs, self.reads_masks, tasks = feed.graphs, any(task.reading for task in feed.tasks), feed.tasks
        self.weights = torch.cat([torch.ones_like(it.labels) if it.weights is None else it.weights for it in tasks])
        if self.reads_masks:
            readings = [task.reading or Reading(by_class=False, weight=0) for task in tasks]
            self.strength = torch.tensor([reading.weight for reading in readings], device=feed.graphs.device)
            self.mixture = torch.cat(
                [it.mixture(task.labels, num_classes) for it, task in zip(readings, tasks, strict=True)]
            )
            self.inside = torch.cat([it.graphs.rows < 0 if it.node_mask is None else it.node_mask for it in tasks])

    def steps(
        self, model: GraphClassifier, weights: Sequence[Tensor], leg: Leg
    ) -> Iterator[tuple[Tensor, Sequence[Tensor]]]:
        """For each minibatch in turn: its logits, and the gradients of the model's `weights` as they are by then."""
        shares = (leg.weight * self.weights[leg.index])[:, None]
        offsets = -F.one_hot(leg.labels, model.num_classes) * shares
        batches = leg.graphs.split(leg.sizes)
        columns = (column.split(leg.sizes) for column in (leg.member, shares, offsets))
        rankings = self._rankings(leg, [graphs.num_nodes for graphs in batches])
        for graphs, member, share, offset in zip(batches, *columns, strict=True):
            if self.reads_masks:
                logits, scores = model.logits_and_scores(graphs, member)
                mixture, inside, strength = next(rankings)
                extra = [(ranking_loss((scores * mixture).sum(1), inside, graphs), strength)]
            else:
                logits, extra = model.forward(graphs, member=member), []
            seen = logits.detach()
            slope = torch.addcmul(offset, seen.softmax(1), share)  # of the cross-entropy: (softmax − one-hot) × share
            outputs, slopes = zip((logits, slope), *extra, strict=True)
            yield seen, torch.autograd.grad(outputs, weights, slopes)

    def _rankings(self, leg: Leg, nodes: list[int]) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        mixture, inside = self.mixture[leg.index][leg.graphs.batch], self.inside[self.graphs.nodes_of(leg.index)]
        strength = leg.weight * self.strength[leg.member]
        yield from zip(mixture.split(nodes), inside.split(nodes), strength.split(leg.sizes), strict=True)

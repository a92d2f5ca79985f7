"""Learning from binary explanations: nodes inside a mask should outrank those outside (EGSteal, arXiv 2506.03087)."""

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat
from torch import Tensor

from xsteal.graphs import GraphBatch, ragged
from xsteal.settings import Settings


class Reading(Settings):
    """A guess at what masks mean, and the weight of the loss that follows from it.

    `by_class`: they mark the evidence for the label, so nodes are ranked by its score. Otherwise they mark
    what matters for any label, and nodes are ranked by the sum of all scores, on which no label depends.
    """

    by_class: bool
    weight: NonNegativeFloat

    def mixture(self, labels: Tensor, num_classes: int) -> Tensor:
        """[G, C] how much of each class's score goes into the ranking of a graph's nodes."""
        one_hot = F.one_hot(labels, num_classes).float()
        return one_hot if self.by_class else torch.ones_like(one_hot)


def ranking_loss(scores: Tensor, inside: Tensor, graphs: GraphBatch) -> Tensor:
    """[G] log(1 + Σ exp(s_v − s_u)) over all u inside and v outside the mask, in linear time. 0 if there are none."""
    signed, side = torch.where(inside, -scores, scores), 2 * graphs.batch + inside
    peak = scores.new_full((2 * len(graphs),), -torch.inf).scatter_reduce_(0, side, signed.detach(), "amax")
    sums = ragged.totals((signed - peak.index_select(0, side)).exp(), side, len(peak))
    return F.softplus((sums.clamp(min=1).log() + peak).view(-1, 2).sum(1))

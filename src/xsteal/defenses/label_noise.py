"""Wrong labels near the decision boundary."""

import torch
from torch import Tensor

from xsteal.defenses.base import Defense, Queries
from xsteal.graphs import GraphBatch
from xsteal.models import Classifier, gaps
from xsteal.randomness import uniform
from xsteal.settings import Share


class LabelNoise(Defense):
    """A graph near the boundary gets the second-best label with probability `chance`, by a coin fixed for that graph.

    Near means a smaller lead of the best logit than all but a share `near` of the owner's graphs have.
    """

    near: Share
    chance: Share

    def calibrate(self, victim: Classifier, graphs: GraphBatch) -> float:
        """The lead below which a graph is near. It lies between two graphs' leads, so rounding moves neither across."""
        leads = gaps(victim.logits(graphs)).sort().values
        bounds = torch.cat([leads.new_zeros(1), (leads[:-1] + leads[1:]) / 2, leads.new_full((1,), torch.inf)])
        return float(bounds[round(self.near * len(leads))])

    def relabel(self, state: float, queries: Queries, logits: Tensor, labels: Tensor) -> Tensor:
        near = (gaps(logits) < state).nonzero().squeeze(1)
        wrong = near[uniform(Queries(queries.graphs[near], queries.rng).keys()) < self.chance]
        return labels.index_put((wrong,), logits[wrong].scatter(1, labels[wrong, None], -torch.inf).argmax(1))

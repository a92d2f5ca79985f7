"""Moving graphs onto a surrogate's decision boundary. It costs no queries."""

from dataclasses import dataclass, replace

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from xsteal.attacks.editor import Editor
from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.domain import Domain
from xsteal.models import GraphClassifier, gaps
from xsteal.settings import Settings

_MOST_TRIES = 8  # for one graph in one step


@dataclass(frozen=True, eq=False)
class Climbers:
    graphs: GraphBatch
    gap: Tensor  # [G] infinite until a graph has been edited
    edits: Tensor  # [G]


class Climb(Settings):
    """Hill-climbing by random edits."""

    steps: PositiveInt
    tolerance: NonNegativeFloat  # A graph stops once its gap is smaller.

    def run(self, model: GraphClassifier, editor: Editor, starts: GraphBatch, domain: Domain) -> Climbers:
        """Each graph takes one edit whatever it brings, and then only edits that narrow its gap."""
        nowhere = torch.full((len(starts),), torch.inf, device=starts.device)
        climbers = Climbers(starts, nowhere, torch.zeros_like(starts.node_counts))
        for step in range(self.steps):
            unfinished = (climbers.gap > self.tolerance).nonzero()[:, 0]
            if len(unfinished):
                tries = min(_MOST_TRIES, 3 * len(starts) // (2 * len(unfinished))) if step else 1
                climbers = _step(model, editor, climbers, unfinished.repeat(tries))
            if domain.refresh is not None and step in (self.steps // 2, self.steps - 1):  # It can be slow.
                graphs = replace(climbers.graphs, domain=domain).refreshed()
                gap = gaps(model.logits(graphs)).where(climbers.edits > 0, torch.inf)
                climbers = Climbers(graphs, gap.where(editor.allows(graphs), torch.inf), climbers.edits)
        return climbers


def _step(model: GraphClassifier, editor: Editor, climbers: Climbers, index: Tensor) -> Climbers:
    """Try an edit on each of the graphs `index`, and keep the best version of every graph."""
    edited, source = editor.propose(climbers.graphs, index)
    owner = torch.cat([torch.arange(len(climbers.gap), device=source.device), source])
    gap = torch.cat([climbers.gap, gaps(model.logits(edited))])
    best = ragged.descending(-gap, owner)[ragged.offsets(owner.bincount())[:-1]]
    graphs = editor.trimmed(GraphBatch.cat([climbers.graphs, edited])[best])
    return Climbers(graphs, gap[best], climbers.edits + (best >= len(climbers.gap)))

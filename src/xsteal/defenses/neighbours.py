"""How like each graph of a stream is to the most similar of those just before it."""

from dataclasses import replace

import torch
from torch import Tensor

from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.hashing import colours, weisfeiler_lehman
from xsteal.graphs.plausibility import categorical_columns
from xsteal.randomness import derive

_WIDTH = 256
_LARGEST = 255  # of a sketch's entries. Products of sketches are then exact in float32, in any order of summing.
# Of the nodes' features, and of their neighbours'. An edit keeps most nodes, where related molecules differ in some.
_WEIGHTS = (4, 1)
_CHUNK = 256  # graphs


class Neighbours:
    """It remembers the last `memory` graphs, so a graph costs the same however many came before.

    Similarity is the overlap of two graphs' Weisfeiler-Lehman colours, as the cosine of short sketches. Continuous
    features are first rounded to the standard deviation that they have in `like`, so that jitter hides little.
    """

    def __init__(self, like: GraphBatch, memory: int) -> None:
        spread = like.x.std(0, correction=0)
        self.steps = torch.where(categorical_columns(like), 0, spread)  # [F] 0: not rounded
        self.memory, self.sketches, self.hashes = memory, spread.new_zeros(memory, _WIDTH), like.rows.new_zeros(memory)

    def meet(self, graphs: GraphBatch) -> Tensor:
        """[G] each graph's highest similarity to a remembered one; 0 for an exact repeat, which tells nothing new."""
        rounded = (graphs.features / self.steps).round() + 0.0
        coarse = replace(graphs, features=torch.where(self.steps > 0, rounded, graphs.features))
        nearest: list[Tensor] = []
        for start in range(0, len(graphs), 64 * _CHUNK):  # Sketching in larger pieces hashes the feature table less.
            part = slice(start, start + 64 * _CHUNK)
            sketches, hashes = _sketches(coarse[part]), weisfeiler_lehman(graphs[part])
            nearest += map(self._meet, sketches.split(_CHUNK), hashes.split(_CHUNK))
        return torch.cat(nearest)

    def _meet(self, sketches: Tensor, hashes: Tensor) -> Tensor:
        known, known_hashes, count = torch.cat([self.sketches, sketches]), torch.cat([self.hashes, hashes]), len(hashes)
        lengths = known.square().sum(1).sqrt().clamp(min=1)
        products = (sketches @ known.T).div_(lengths)
        # Row i of each view holds the `memory` graphs before the i-th.
        before = products.as_strided((count, self.memory), (len(known) + 1, 1))
        repeats = (known_hashes.unfold(0, self.memory, 1)[:count] == hashes[:, None]).any(1)
        self.sketches, self.hashes = known[count:], known_hashes[count:]
        return (before.amax(1) / lengths[self.memory :]).masked_fill(repeats, 0)


def _sketches(graphs: GraphBatch) -> Tensor:
    """[G, width] a graph's k-th node of a colour adds or takes its round's weight, in a place of that colour and k."""
    sums = graphs.features.new_zeros(len(graphs) * _WIDTH)
    for weight, colour in zip(_WEIGHTS, colours(graphs, len(_WEIGHTS) - 1), strict=True):
        groups, order = derive(colour, graphs.batch).sort()
        bits = derive(colour[order], ragged.positions(groups.unique_consecutive(return_counts=True)[1]))
        sums.index_add_(0, graphs.batch[order] * _WIDTH + (bits >> 1) % _WIDTH, weight * (2.0 * (bits & 1) - 1))
    return sums.view(-1, _WIDTH).clamp_(-_LARGEST, _LARGEST)

"""The Monte Carlo estimate of how flipping a pair moves a graph's label (Section 3.1)."""

from collections.abc import Iterator
from itertools import pairwise

import torch
from torch import Tensor

from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.edits import flip, random_pairs
from xsteal.graphs.pairs import Pairs, pair_counts
from xsteal.oracle import Oracle
from xsteal.randomness import derive

_CHUNK_SIZE = {"cpu": 1_000_000, "cuda": 20_000_000}  # nodes and edges of the perturbed graphs that exist at a time


def estimate_sensitivity(
    oracle: Oracle, graphs: GraphBatch, labels: Tensor, candidates: Pairs, keys: Tensor, samples: int, p_flip: float
) -> Tensor:
    """Eq. 4 for each candidate, at 2 × `samples` queries each.

    It is the mean over samples of 1[y(G̃ ⊕ e) != y0] − 1[y(G̃) != y0], where y0 is the graph's entry in `labels`. G̃
    flips each pair but e with probability `p_flip`, afresh for each candidate and sample, by the graph's key.
    """
    owner, pairs = candidates.graph(), pair_counts(graphs)
    sums = torch.zeros_like(owner)
    sizes = 2 * (graphs.node_counts + graphs.edge_counts + (2 * p_flip * pairs).long())
    for draws in _chunks(candidates.counts * samples, sizes, _CHUNK_SIZE[graphs.device.type]):
        candidate = draws // samples
        graph, pair = owner[candidate], candidates.numbers[candidate]
        noise = random_pairs(pairs[graph], derive(keys[graph], pair * samples + draws % samples), p_flip, skip=pair)
        perturbed = flip(graphs, noise, graph, toggles=torch.stack([torch.full_like(pair, -1), pair], dim=1))
        without, with_flip = oracle.predict(perturbed).differ_from(labels[graph].repeat_interleave(2)).view(-1, 2).T
        sums.index_add_(0, candidate, with_flip.long() - without.long())
    return sums / samples


def _chunks(draws: Tensor, sizes: Tensor, limit: int) -> Iterator[Tensor]:
    """Number all draws, `draws[g]` for graph g at `sizes[g]` each, and yield them in runs of about `limit` in size."""
    ends, first = ragged.offsets(draws * sizes), ragged.offsets(draws)
    marks = torch.arange(0, int(ends[-1]), limit, device=draws.device)
    graph = torch.searchsorted(ends, marks, right=True) - 1
    cuts = torch.cat([first[graph] + (marks - ends[graph]) // sizes[graph], first[-1:]]).unique().tolist()
    for start, stop in pairwise(cuts):
        yield torch.arange(start, stop, device=draws.device)

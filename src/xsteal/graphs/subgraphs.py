"""Cutting graphs apart and putting them together, many at once."""

from dataclasses import replace

import torch
from torch import Tensor

from xsteal.graphs import ragged
from xsteal.graphs.batch import GraphBatch


def ball(graphs: GraphBatch, centres: Tensor, hops: Tensor) -> Tensor:
    """[N] true within `hops` [G] edges of each graph's node among `centres`, which are numbered across the batch."""
    source, target = graphs.edge_index
    fuel = torch.zeros_like(graphs.rows).index_put_((centres,), hops + 1)
    for _ in range(int(hops.max()) if len(hops) else 0):
        fuel.scatter_reduce_(0, target, fuel.index_select(0, source) - 1, "amax")
    return fuel > 0


def induced(graphs: GraphBatch, keep: Tensor) -> GraphBatch:
    """The nodes marked in `keep` [N], and the edges between them."""
    before, (source, target) = ragged.offsets(keep.long()), graphs.edge_index
    kept = keep.index_select(0, source) & keep.index_select(0, target)
    numbers = (before[:-1] - before[graphs.ptr].index_select(0, graphs.batch)).int()
    edges = kept.nonzero().squeeze(1)
    return replace(
        graphs,
        rows=graphs.rows[keep],
        edges=torch.stack([numbers.index_select(0, end.index_select(0, edges)) for end in (source, target)], dim=1),
        node_counts=before[graphs.ptr].diff(),
        edge_counts=ragged.offsets(kept.long())[graphs.edge_ptr].diff(),
        edge_attr=None if graphs.edge_attr is None else graphs.edge_attr[edges],
    )


def union(first: GraphBatch, second: GraphBatch) -> GraphBatch:
    """Each graph of `first` with the same graph of `second` after it, as one graph in two pieces."""
    shifted = replace(second, edges=second.edges + first.node_counts.int().index_select(0, second.edge_batch)[:, None])
    in_turn = torch.arange(2 * len(first), device=first.device).view(2, -1).T.flatten()
    return replace(
        GraphBatch.cat([first, shifted])[in_turn],
        node_counts=first.node_counts + second.node_counts,
        edge_counts=first.edge_counts + second.edge_counts,
    )

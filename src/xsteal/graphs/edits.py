"""Edits on many graphs at once."""

import math
from dataclasses import replace

import torch
from torch import Tensor

from xsteal import kernels
from xsteal.graphs import ragged
from xsteal.graphs.batch import GraphBatch
from xsteal.graphs.pairs import Pairs, check_size, pair_counts, pair_ends, pair_number
from xsteal.kernels import edits as fused
from xsteal.kernels.checks import check_batch
from xsteal.randomness import derive, uniform


def flip(graphs: GraphBatch, pairs: Pairs, index: Tensor | None = None, toggles: Tensor | None = None) -> GraphBatch:
    """Copies of `graphs[index]`, the i-th with the i-th list of `pairs` flipped (Eq. 2).

    Flipping {u, v} removes both directions if either is there, and otherwise adds both, as their domain says.
    With `toggles` [len(index), K], each graph gives K copies in a row. For the k-th, the pair `toggles[i, k]` joins the
    list, or leaves it if it is there already; -1 changes nothing.
    """
    index = torch.arange(len(graphs), device=graphs.device) if index is None else index
    toggles = torch.full_like(index, -1)[:, None] if toggles is None else toggles
    if not len(index) == len(pairs.counts) == len(toggles) or len(pairs.numbers) != pairs.counts.sum():
        raise ValueError(f"{len(index)} graphs need as many rows of toggles, and lists of pairs whose counts add up.")
    check_size(graphs)
    if not kernels.apply_to(index) or graphs.edge_attr is not None:
        each = torch.arange(len(index), device=graphs.device).repeat_interleave(toggles.shape[1])
        return _flip(graphs[index[each]], pairs.of(each), toggles.flatten()).refreshed()
    structure = graphs.node_counts, graphs.edge_counts, graphs.edges, graphs.rows
    check_batch(*(array.numpy() for array in structure), len(graphs.features))
    arrays = (graphs.rows, graphs.edges, graphs.ptr, graphs.edge_ptr, index, pairs.numbers, pairs.counts, toggles)
    node_counts = graphs.node_counts.index_select(0, index).repeat_interleave(toggles.shape[1])
    rows, edges, edge_counts = map(torch.from_numpy, fused.flip(*(array.contiguous().numpy() for array in arrays)))
    return replace(graphs, rows=rows, edges=edges, node_counts=node_counts, edge_counts=edge_counts).refreshed()


def _flip(graphs: GraphBatch, pairs: Pairs, toggle: Tensor) -> GraphBatch:
    """The plain torch form of `flip`. Adding `start` numbers the pairs across the batch."""
    start, toggled = ragged.offsets(pair_counts(graphs)), (toggle >= 0).nonzero().squeeze(1)
    graph = torch.cat([pairs.graph(), toggled])
    numbers = torch.cat([pairs.numbers, toggle[toggled]])
    if ((numbers < 0) | (numbers >= pair_counts(graphs)[graph])).any():
        raise IndexError(fused.OUT_OF_RANGE)
    flips = start[graph] + numbers
    _, same, times = flips.unique(return_inverse=True, return_counts=True)
    once = times[same] == 1

    source, target = graphs.edges.T
    present = torch.where(source != target, start[graphs.edge_batch] + pair_number(source, target), -1)
    kept, added = ~torch.isin(present, flips[once]), once & ~torch.isin(flips, present)
    low, high = pair_ends(numbers[added])
    new_edges = torch.stack([low, high, high, low], dim=1).view(-1, 2).int()

    edge_batch = torch.cat([graphs.edge_batch[kept], graph[added].repeat_interleave(2)])
    order, edge_attr = edge_batch.argsort(stable=True), graphs.edge_attr
    if edge_attr is not None:
        new_attr = edge_attr.new_zeros(len(new_edges), *edge_attr.shape[1:])
        if graphs.domain.new_edge is not None:
            new_attr[:] = graphs.domain.new_edge
        edge_attr = torch.cat([edge_attr[kept], new_attr])[order]
    edges, edge_counts = torch.cat([graphs.edges[kept], new_edges])[order], edge_batch.bincount(minlength=len(graphs))
    return replace(graphs, edges=edges, edge_counts=edge_counts, edge_attr=edge_attr)


def random_pairs(counts: Tensor, keys: Tensor, chance: float, skip: Tensor) -> Pairs:
    """For each key, every pair number below its count but `skip`, with probability `chance`, independently.

    The gaps between chosen pairs are geometric, so only those pairs cost anything.
    """
    if chance == 0:
        return Pairs.none(len(counts), counts.device)
    if kernels.apply_to(counts):
        return Pairs(*map(torch.from_numpy, fused.sample(counts.numpy(), keys.numpy(), chance, skip.numpy())))
    draws = (counts * chance * 2).long() + 8
    while True:
        owner, last = ragged.owners(draws), draws.cumsum(0) - 1
        stretched = uniform(derive(keys[owner], ragged.positions(draws))).log() * (1 / math.log1p(-chance))
        gaps = torch.minimum(stretched, counts[owner]).long() + 1
        numbers = ragged.running_totals(gaps, draws) - 1
        if (numbers[last] >= counts).all():
            return Pairs(numbers, draws).where((numbers < counts[owner]) & (numbers != skip[owner]))
        draws = draws * 2

"""Unordered node pairs, numbered within each graph: {u < v} is number v(v − 1)/2 + u."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from xsteal.errors import InputError
from xsteal.graphs import ragged
from xsteal.graphs.batch import GraphBatch

MAX_NODES = 5_000  # Such a graph has 12.5 million pairs, and a search keeps a few numbers for each.
_STRIDE = 2**32  # more than any pair number


def check_size(graphs: GraphBatch) -> None:
    """Refuse graphs whose pairs are too many to search."""
    if len(graphs) and (largest := int(graphs.node_counts.max())) > MAX_NODES:
        raise InputError(
            f"A graph has {largest:,} nodes, and attacks that flip edges take at most {MAX_NODES:,}. "
            "Leave such graphs out of the data set."
        )


def pair_counts(graphs: GraphBatch) -> Tensor:
    """[G] how many pairs each graph has, joined by an edge or not."""
    return graphs.node_counts * (graphs.node_counts - 1) // 2


def pair_number(u: Tensor, v: Tensor) -> Tensor:
    """The number of {u, v}, for u != v."""
    high = torch.maximum(u, v).long()
    return high * (high - 1) // 2 + torch.minimum(u, v)


def pair_ends(number: Tensor) -> tuple[Tensor, Tensor]:
    """The lower and the higher node of each pair."""
    high = ((1 + (1 + 8 * number).double().sqrt()) / 2).long()
    return number - high * (high - 1) // 2, high


@dataclass(frozen=True, eq=False)
class Pairs:
    """A list of distinct pairs for each graph of a batch."""

    numbers: Tensor  # [sum of counts] int64
    counts: Tensor  # [G] int64

    @staticmethod
    def none(lists: int, device: torch.device) -> "Pairs":
        counts = torch.zeros(lists, dtype=torch.long, device=device)
        return Pairs(counts[:0], counts)

    @staticmethod
    def cat(parts: Sequence["Pairs"]) -> "Pairs":
        """The lists of one part after those of another."""
        return Pairs(torch.cat([part.numbers for part in parts]), torch.cat([part.counts for part in parts]))

    @staticmethod
    def one_each(numbers: Tensor) -> "Pairs":
        return Pairs(numbers, torch.ones_like(numbers))

    @staticmethod
    def every(graphs: GraphBatch) -> "Pairs":
        """All pairs of each graph, in order of their numbers."""
        counts = pair_counts(graphs)
        return Pairs(ragged.positions(counts), counts)

    @staticmethod
    def joined(graphs: GraphBatch) -> "Pairs":
        """The pairs with an edge in either direction, ordered by their lower node and then their higher."""
        source, target = graphs.edge_index
        keys = (torch.minimum(source, target) * graphs.num_nodes + torch.maximum(source, target))[source != target]
        keys = keys.unique()
        low, high = keys // graphs.num_nodes, keys % graphs.num_nodes
        graph = graphs.batch[low]
        start = graphs.ptr[graph]
        return Pairs(pair_number(low - start, high - start), graph.bincount(minlength=len(graphs)))

    def graph(self) -> Tensor:
        """The graph that each pair is in."""
        return ragged.owners(self.counts)

    def ends(self, graphs: GraphBatch) -> tuple[Tensor, Tensor]:
        """Each pair's two nodes, numbered across the batch."""
        start = graphs.ptr[self.graph()]
        low, high = pair_ends(self.numbers)
        return start + low, start + high

    def where(self, keep: Tensor) -> "Pairs":
        """The pairs marked in `keep`, still listed by graph."""
        return Pairs(self.numbers[keep], ragged.totals(keep, self.graph(), len(self.counts)))

    def of(self, index: Tensor) -> "Pairs":
        """The lists of the graphs `index`, which may repeat."""
        counts = self.counts[index]
        return Pairs(self.numbers[ragged.ranges(ragged.offsets(self.counts)[index], counts)], counts)

    def best(self, scores: Tensor, count: int) -> "Pairs":
        """Each list's `count` pairs with the highest scores."""
        return self.where(ragged.ranks(scores, self.graph()) < count)

    def __xor__(self, other: "Pairs") -> "Pairs":
        """For each graph, the pairs that are in exactly one of the two lists."""
        keys, times = torch.cat([self._keys(), other._keys()]).unique(return_counts=True)
        keys = keys[times == 1]
        return Pairs(keys % _STRIDE, (keys // _STRIDE).bincount(minlength=len(self.counts)))

    def _keys(self) -> Tensor:
        return self.graph() * _STRIDE + self.numbers

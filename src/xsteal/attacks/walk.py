"""The state of the graphs that Phase 2 is moving towards a boundary."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from xsteal.attacks.labelled import LabelledSet
from xsteal.graphs import GraphBatch
from xsteal.graphs.edits import flip
from xsteal.graphs.pairs import Pairs
from xsteal.oracle import Masks


@dataclass(frozen=True, eq=False)
class Walk:
    start: LabelledSet  # G(0) and y(0)
    flipped: Pairs  # where G(t) differs from G(0)
    carried: Pairs  # the best candidates of the last step
    steps: Tensor  # t

    @staticmethod
    def begin(start: LabelledSet) -> "Walk":
        nothing = Pairs.none(len(start), start.graphs.device)
        return Walk(start, nothing, nothing, torch.zeros_like(start.labels))

    def __len__(self) -> int:
        return len(self.start)

    def __add__(self, other: "Walk") -> "Walk":
        return Walk(
            LabelledSet.cat([self.start, other.start]),
            Pairs.cat([self.flipped, other.flipped]),
            Pairs.cat([self.carried, other.carried]),
            torch.cat([self.steps, other.steps]),
        )

    def __getitem__(self, keep: Tensor) -> "Walk":
        index = keep.nonzero()[:, 0]
        return Walk(self.start[index], self.flipped.of(index), self.carried.of(index), self.steps[index])

    @property
    def graphs(self) -> GraphBatch:
        """G(t)."""
        return flip(self.start.graphs, self.flipped)

    @property
    def distance(self) -> Tensor:
        return self.flipped.counts

    def explained(self, graphs: GraphBatch, masks: Masks) -> "Walk":
        """Keep, of the `masks` of the current `graphs`, those that explain a graph that has not moved yet."""
        fresh, start = self.steps == 0, self.start.graphs
        nodes = torch.where(fresh[start.batch], masks.nodes, self.start.masks.nodes)
        edges = self.start.masks.edges.masked_scatter(fresh[start.edge_batch], masks.edges[fresh[graphs.edge_batch]])
        return replace(self, start=replace(self.start, masks=Masks(nodes, edges)))

    def flip(self, pairs: Pairs, carried: Pairs) -> "Walk":
        """One step on. Flipping a pair again undoes it."""
        return replace(self, flipped=self.flipped ^ pairs, carried=carried, steps=self.steps + 1)

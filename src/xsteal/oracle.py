"""All that an attack can see of a victim."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor

from xsteal.graphs import GraphBatch

REFUSED = -1  # the label of a query that got no answer


@dataclass(frozen=True, eq=False)
class Masks:
    """Binary explanations of a batch of graphs."""

    nodes: Tensor  # [N] bool
    edges: Tensor  # [E] bool

    @staticmethod
    def blank(graphs: GraphBatch) -> "Masks":
        sizes = graphs.num_nodes, graphs.num_edges
        return Masks(*(torch.zeros(size, dtype=torch.bool, device=graphs.device) for size in sizes))

    @staticmethod
    def of_nodes(graphs: GraphBatch, nodes: Tensor) -> "Masks":
        """A node mask's edges are those between its nodes."""
        return Masks(nodes, nodes[graphs.edge_index].all(0))

    @staticmethod
    def of_edges(graphs: GraphBatch, edges: Tensor) -> "Masks":
        """An edge mask's nodes are its edges' ends."""
        return Masks(
            edges.new_zeros(graphs.num_nodes).index_fill_(0, graphs.edge_index[:, edges].flatten(), True), edges
        )

    @staticmethod
    def cat(parts: Sequence["Masks"]) -> "Masks":
        return Masks(torch.cat([part.nodes for part in parts]), torch.cat([part.edges for part in parts]))

    def of(self, graphs: GraphBatch, index: Tensor) -> "Masks":
        """The masks of `graphs[index]`."""
        return Masks(self.nodes[graphs.nodes_of(index)], self.edges[graphs.edges_of(index)])


@dataclass(frozen=True, eq=False)
class Answers:
    labels: Tensor  # [G] int64: a class, or REFUSED
    masks: Masks | None = None  # if asked for; blank on refused graphs

    @property
    def refused(self) -> Tensor:
        return self.labels == REFUSED

    def differ_from(self, labels: Tensor) -> Tensor:
        """[G] true where the query was answered, and with another label."""
        return (self.labels != labels) & ~self.refused


class Oracle(Protocol):
    """A black box. Each graph sent costs one query; those past the budget are refused and cost nothing."""

    @property
    def num_classes(self) -> int: ...

    @property
    def explains(self) -> bool:
        """Whether `explain` may be called."""

    @property
    def spent(self) -> int:
        """Queries so far."""

    @property
    def remaining(self) -> float:
        """Queries left: a whole number, or infinity."""

    def predict(self, graphs: GraphBatch) -> Answers:
        """Labels."""

    def explain(self, graphs: GraphBatch) -> Answers:
        """Labels and masks."""

"""What a data set's graphs must keep to when they are edited."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from torch import Tensor

if TYPE_CHECKING:
    from xsteal.graphs.batch import GraphBatch


@dataclass(frozen=True, eq=False)
class Domain:
    """It travels with a batch, so that every attack's edits follow it."""

    new_edge: Tensor | None = None  # the features of an added edge; zeros if None
    # Recomputes the features that follow from structure, such as degrees. Nodes and edges keep their order.
    refresh: "Callable[[GraphBatch], GraphBatch] | None" = None


def with_commonest_edge(graphs: "GraphBatch") -> "GraphBatch":
    """The same graphs, whose added edges take the features that their edges have most often, self-loops aside."""
    joins = graphs.edges[:, 0] != graphs.edges[:, 1]
    if graphs.edge_attr is None or not joins.any():
        return graphs
    kinds, counts = graphs.edge_attr[joins].unique(dim=0, return_counts=True)
    tied = kinds[counts == counts.max()]  # Real numbers all tie, and then the median is more typical than the least.
    return replace(graphs, domain=replace(graphs.domain, new_edge=tied[len(tied) // 2]))

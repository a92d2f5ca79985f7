"""Recomputing features after an edit, with code that takes one graph at a time."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch

from xsteal.data.graph import Graph, each, join
from xsteal.graphs import GraphBatch
from xsteal.user_code import described

log = logging.getLogger(__name__)


class OneByOne(ABC):
    """A `Domain.refresh`. A graph on which `recompute` raises keeps its features, and the first such is logged."""

    def __init__(self, subject: str) -> None:
        self.subject, self.failures = subject, 0

    @abstractmethod
    def recompute(self, graph: Graph) -> Graph:
        """The same nodes and edges, with fresh features."""

    def __call__(self, graphs: GraphBatch) -> GraphBatch:
        fresh = join([self._attempt(graph) for graph in each(graphs.to("cpu"))]).to(graphs.device)
        edge_attr = graphs.edge_attr if fresh.edge_attr is None else fresh.edge_attr
        return replace(graphs, features=fresh.features, rows=fresh.rows, edge_attr=edge_attr)

    def _attempt(self, graph: Graph) -> Graph:
        try:
            return self.recompute(graph) if len(graph.x) else graph
        except Exception as error:  # The user's code was not written for impossible graphs.
            self.failures += 1
            if self.failures == 1:
                log.warning(
                    "%s failed on an edited graph (%s). Such graphs keep the features that they had.",
                    self.subject,
                    described(error),
                )
            return graph


class Transform(OneByOne):
    """Through the user's function from `Data` to `Data`."""

    def __init__(self, subject: str, function: Callable[..., Any], integer_features: bool) -> None:
        super().__init__(subject)
        self.function, self.dtype = function, torch.long if integer_features else torch.float32

    def recompute(self, graph: Graph) -> Graph:
        from torch_geometric.data import Data

        data = Data(  # of copies, since transforms often work in place
            x=torch.tensor(graph.x, dtype=self.dtype),
            edge_index=torch.tensor(graph.edges.T, dtype=torch.long).contiguous(),
            edge_attr=None if graph.edge_attr is None else torch.tensor(graph.edge_attr),
        )
        return graph.with_features_of(Graph.from_data(self.function(data)))

"""What lets the built-in families, which read only numbers on nodes, read categories and edge features."""

from collections.abc import Mapping
from dataclasses import replace

import torch
from torch import Tensor, nn

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.domain import Domain
from xsteal.graphs.hashing import edge_rows
from xsteal.models.columns import Columns, row_hashes

PREFIX = "encoding."  # of its tensors among a model's weights


class Encoding(nn.Module):
    """A column of integers becomes one-hot over the values that it was learnt on, and one of 0 and 1 stays. Any other
    is standardised, and a constant one is dropped. Edge features are treated alike, and each node gets their sums over
    its incoming edges as further columns.
    """

    def __init__(self, nodes: Columns, edges: Columns) -> None:
        super().__init__()
        self.nodes, self.edges = nodes, edges
        self.inputs, self.outputs = nodes.inputs, nodes.outputs + edges.outputs  # features of a node

    @staticmethod
    def of(graphs: GraphBatch) -> "Encoding":
        return Encoding(Columns.of(graphs.x, at_least_one=True), Columns.of(_edge_features(graphs)))

    def forward(self, graphs: GraphBatch) -> GraphBatch:
        """The same nodes and edges, with no edge features. They have no domain: edit the raw graphs, not these."""
        attributes, rows = self._checked_edge_features(graphs), graphs.rows
        if attributes is None and len(graphs.features) < graphs.num_nodes:
            table = self.nodes.forward(graphs.features)
        else:
            rows, examples = _kinds(graphs, attributes)
            table = self.nodes.forward(graphs.features.index_select(0, graphs.rows.index_select(0, examples)))
            if attributes is not None:
                target = graphs.edge_index[1]
                is_example = torch.zeros_like(rows, dtype=torch.bool).index_fill_(0, examples, True)
                edges = is_example.index_select(0, target).nonzero().squeeze(1)
                encoded = self.edges.forward(attributes.index_select(0, edges))
                table = torch.cat([table, ragged.totals(encoded, rows[target[edges]], len(table))], dim=1)
        return replace(graphs, features=table, rows=rows, edge_attr=None, domain=Domain())

    def _checked_edge_features(self, graphs: GraphBatch) -> Tensor | None:
        """[E, D] if it reads any."""
        if graphs.num_features != self.inputs:
            raise InputError(f"The model reads {self.inputs} node features, but the graphs have {graphs.num_features}.")
        if not self.edges.outputs:
            return None
        if not graphs.num_edges:
            return graphs.features.new_zeros(0, self.edges.inputs)
        attributes = _edge_features(graphs)
        if (found := attributes.shape[1]) != self.edges.inputs:
            raise InputError(f"The model reads {self.edges.inputs} edge features, but the graphs have {found}.")
        return attributes

    def tensors(self) -> dict[str, Tensor]:
        """A copy of all that it has learnt, on the CPU."""
        parts = {"nodes": self.nodes, "edges": self.edges}
        return {f"{PREFIX}{part}.{name}": it for part, own in parts.items() for name, it in own.tensors().items()}

    @staticmethod
    def from_tensors(tensors: Mapping[str, Tensor]) -> "Encoding":
        """The inverse of `tensors`. Entries with other names are left alone."""
        nodes, edges = (
            Columns.from_tensors({name.removeprefix(f"{PREFIX}{part}."): it for name, it in tensors.items()})
            for part in ("nodes", "edges")
        )
        return Encoding(nodes, edges)


def _edge_features(graphs: GraphBatch) -> Tensor:
    if graphs.edge_attr is None:
        return graphs.features.new_zeros(graphs.num_edges, 0)
    return edge_rows(graphs.edge_attr).float()


def _kinds(graphs: GraphBatch, attributes: Tensor | None) -> tuple[Tensor, Tensor]:
    """Each node's kind, by its features and those of its incoming edges, and one node of each kind.

    Molecules have few kinds, so little is left to encode, and for the first layer to multiply.
    """
    if len(graphs.features) < graphs.num_nodes:
        hashes = row_hashes(graphs.features, key=0).index_select(0, graphs.rows)
    else:
        hashes = row_hashes(graphs.x, key=0)
    if attributes is not None:
        hashes.index_add_(0, graphs.edge_index[1], row_hashes(attributes, key=1))
    distinct, kinds = hashes.unique(return_inverse=True)
    return kinds, torch.empty_like(distinct).scatter_(0, kinds, torch.arange(len(kinds), device=graphs.device))

"""Many graphs packed in flat tensors on one device."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import accumulate
from typing import Any

import torch
from torch import Tensor

from xsteal.graphs import ragged
from xsteal.graphs.domain import Domain
from xsteal.randomness import derive


@dataclass(frozen=True, eq=False)
class GraphBatch:
    """G graphs with N nodes and E directed edges in all, graph after graph.

    Nodes point into a table of features, so copying or editing a graph copies no features, and a model's first layer
    multiplies each kind of atom once. Edges number their nodes from 0 in each graph, so cutting and joining batches
    renumbers nothing. The constructor trusts its arguments; `xsteal.graphs.pack` checks them.
    """

    features: Tensor  # [R, F] float32
    rows: Tensor  # [N] int64: each node's row of `features`
    edges: Tensor  # [E, 2] int32: source and target
    node_counts: Tensor  # [G] int64
    edge_counts: Tensor  # [G] int64
    edge_attr: Tensor | None = None  # [E, ...]
    domain: Domain = Domain()  # noqa: RUF009 (it is immutable)

    def __len__(self) -> int:
        return self.node_counts.shape[0]

    @property
    def device(self) -> torch.device:
        return self.rows.device

    @property
    def num_nodes(self) -> int:
        return self.rows.shape[0]

    @property
    def num_edges(self) -> int:
        return self.edges.shape[0]

    @property
    def num_features(self) -> int:
        return self.features.shape[1]

    @property
    def x(self) -> Tensor:
        """[N, F] node features."""
        return self.features.index_select(0, self.rows)

    @cached_property
    def ptr(self) -> Tensor:
        """[G + 1] where each graph's nodes start."""
        return ragged.offsets(self.node_counts)

    @cached_property
    def edge_ptr(self) -> Tensor:
        """[G + 1] where each graph's edges start."""
        return ragged.offsets(self.edge_counts)

    @cached_property
    def batch(self) -> Tensor:
        """[N] each node's graph."""
        return torch.repeat_interleave(self.node_counts, output_size=self.num_nodes)

    @cached_property
    def edge_batch(self) -> Tensor:
        """[E] each edge's graph."""
        return torch.repeat_interleave(self.edge_counts, output_size=self.num_edges)

    @cached_property
    def edge_index(self) -> Tensor:
        """[2, E] sources and targets, numbered across the batch as in PyG."""
        return (self.edges.T + self.ptr[self.edge_batch]).contiguous()

    def nodes_of(self, index: Tensor) -> Tensor:
        """Where the nodes of the graphs `index` lie."""
        return ragged.ranges(self.ptr[index], self.node_counts[index])

    def edges_of(self, index: Tensor) -> Tensor:
        """Where the edges of the graphs `index` lie."""
        return ragged.ranges(self.edge_ptr[index], self.edge_counts[index])

    def __getitem__(self, index: Tensor | slice) -> "GraphBatch":
        """The graphs picked by a slice, a boolean mask or their numbers, which may repeat."""
        if isinstance(index, slice) or index.dtype == torch.bool:
            index = torch.arange(len(self), device=self.device)[index]
        edges = self.edges_of(index)
        return GraphBatch(
            self.features,
            self.rows.index_select(0, self.nodes_of(index)),
            self.edges.index_select(0, edges),
            self.node_counts[index],
            self.edge_counts[index],
            None if self.edge_attr is None else self.edge_attr[edges],
            self.domain,
        )

    def split(self, sizes: list[int]) -> list["GraphBatch"]:
        """Consecutive batches of `sizes` graphs. They are views, so nothing is copied."""
        cuts = torch.tensor([0, *accumulate(sizes)], device=self.device)
        nodes, edges = self.ptr[cuts].diff().tolist(), self.edge_ptr[cuts].diff().tolist()
        parts = zip(
            self.rows.split(nodes),
            self.edges.split(edges),
            self.node_counts.split(sizes),
            self.edge_counts.split(sizes),
            [None] * len(sizes) if self.edge_attr is None else self.edge_attr.split(edges),
            strict=True,
        )
        return [GraphBatch(self.features, *part, self.domain) for part in parts]

    @staticmethod
    def cat(batches: Sequence["GraphBatch"]) -> "GraphBatch":
        """The graphs of one or more batches, in order."""
        features, rows = batches[0].features, [part.rows for part in batches]
        if any(part.features is not features for part in batches):
            features = torch.cat([part.features for part in batches])
            starts = accumulate((len(part.features) for part in batches), initial=0)
            rows = [own + start for own, start in zip(rows, starts, strict=False)]
        edge_attr = [part.edge_attr for part in batches if part.edge_attr is not None]
        return GraphBatch(
            features,
            torch.cat(rows),
            torch.cat([part.edges for part in batches]),
            torch.cat([part.node_counts for part in batches]),
            torch.cat([part.edge_counts for part in batches]),
            torch.cat(edge_attr) if len(edge_attr) == len(batches) else None,
            batches[0].domain,
        )

    def feature_hashes(self) -> Tensor:
        """[R] 64 bits for each row of `features`, equal for equal rows."""
        hashes = self.rows.new_zeros(len(self.features))
        for column in self.features.view(torch.int32).T:
            hashes = derive(hashes, column.long())
        return hashes

    def compact(self) -> "GraphBatch":
        """The same graphs, with a table that holds each of their feature rows once and nothing of other graphs."""
        hashes, rows = self.feature_hashes()[self.rows].unique(return_inverse=True)
        old_rows = self.rows.new_empty(len(hashes)).scatter_(0, rows, self.rows)
        return replace(self, features=self.features[old_rows], rows=rows)

    def tensors(self) -> dict[str, Tensor]:
        """The tensors by name, for storing, hashing or moving."""
        return {field.name: value for field in fields(self) if isinstance(value := getattr(self, field.name), Tensor)}

    @staticmethod
    def from_tensors(tensors: Mapping[str, Tensor]) -> "GraphBatch":
        """The inverse of `tensors`. Entries with other names are left alone."""
        own: dict[str, Any] = {field.name: tensors[field.name] for field in fields(GraphBatch) if field.name in tensors}
        return GraphBatch(**own)

    def to(self, device: torch.device | str) -> "GraphBatch":
        moved = GraphBatch.from_tensors({name: tensor.to(device) for name, tensor in self.tensors().items()})
        return replace(moved, domain=self.domain)

    def refreshed(self) -> "GraphBatch":
        """After an edit: the same graphs, with the features that follow from structure recomputed."""
        refresh = self.domain.refresh
        return self if refresh is None or not len(self) else replace(refresh(self), domain=self.domain)

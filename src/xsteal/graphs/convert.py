"""From PyG's tensors and objects to a GraphBatch, and back."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import torch
from torch import Tensor

from xsteal.errors import InputError
from xsteal.graphs import ragged
from xsteal.graphs.batch import GraphBatch

if TYPE_CHECKING:  # Importing PyG takes over a second, and a run does not need it.
    from torch_geometric.data import Batch, Data


def pack(
    x: Tensor, edge_index: Tensor, node_counts: Tensor, *, rows: Tensor | None = None, edge_attr: Tensor | None = None
) -> GraphBatch:
    """Check and pack graphs whose nodes are numbered across the batch. Each graph's edges keep their order.

    `x` has a row for each node or, with `rows`, is a table that the nodes point into.
    """
    node_counts, edge_index = node_counts.long(), edge_index.long()
    batch = ragged.owners(node_counts)
    rows = torch.arange(len(x), device=x.device) if rows is None else rows.long()
    if x.dim() != 2 or len(rows) != len(batch):
        raise InputError(f"{len(batch)} nodes need one row of features each, but x has shape {tuple(x.shape)}.")
    if edge_index.dim() != 2 or len(edge_index) != 2:
        raise InputError(f"edge_index must have the shape (2, edges), not {tuple(edge_index.shape)}.")
    if edge_attr is not None and len(edge_attr) != edge_index.shape[1]:
        raise InputError(f"edge_attr has {len(edge_attr)} rows for {edge_index.shape[1]} edges.")
    if not x.isfinite().all():
        raise InputError("The node features hold NaN or infinite values. Replace or remove them.")
    if edge_attr is not None and not edge_attr.isfinite().all():
        raise InputError("The edge features hold NaN or infinite values. Replace or remove them.")
    _check_range("rows", rows, len(x))
    _check_range("edge_index", edge_index, len(batch))
    edge_batch = batch[edge_index[0]]
    if not torch.equal(edge_batch, batch[edge_index[1]]):
        raise InputError("An edge joins nodes of two different graphs.")
    edges = (edge_index - ragged.offsets(node_counts)[edge_batch]).int().T
    if (edge_batch.diff() < 0).any():
        order = edge_batch.argsort(stable=True)
        edges, edge_attr = edges[order], None if edge_attr is None else edge_attr[order]
    edge_counts = edge_batch.bincount(minlength=len(node_counts))
    return GraphBatch(
        x.float().contiguous(), rows.contiguous(), edges.contiguous(), node_counts, edge_counts, edge_attr
    )


def _check_range(name: str, index: Tensor, size: int) -> None:
    if index.numel() and not 0 <= index.min() <= index.max() < size:
        raise InputError(f"{name} runs from {index.min()} to {index.max()}, but must lie between 0 and {size - 1}.")


def from_pyg(graphs: "Data | Batch | Iterable[Data]") -> GraphBatch:
    """Pack one `Data`, a `Batch`, or a list or data set of `Data`."""
    from torch_geometric.data import Batch, Data

    if not isinstance(graphs, Batch):
        each = [graphs] if isinstance(graphs, Data) else list(graphs)
        for graph in each:  # Once batched, an edge beyond its own graph would pass for the next one's.
            if graph.edge_index is not None:
                _check_range("edge_index", graph.edge_index, graph.num_nodes)
        graphs = Batch.from_data_list(each)
    if graphs.x is None or graphs.edge_index is None:
        raise InputError("Every graph needs node features `x` and an `edge_index`, which may be empty.")
    return pack(graphs.x, graphs.edge_index, graphs.ptr.diff(), edge_attr=graphs.edge_attr)


def to_data_list(graphs: GraphBatch) -> "list[Data]":
    """One PyG `Data` a graph."""
    from torch_geometric.data import Data

    return [
        Data(x=graph.x, edge_index=graph.edges.T.long().contiguous(), edge_attr=graph.edge_attr)
        for graph in graphs.split([1] * len(graphs))
    ]


def to_pyg(graphs: GraphBatch) -> "Batch":
    """One PyG `Batch`."""
    from torch_geometric.data import Batch

    return Batch.from_data_list(to_data_list(graphs))

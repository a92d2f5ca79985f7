"""From graphs and answers to the protocol's JSON values, and back with checks."""

from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, pack
from xsteal.graphs.hashing import edge_rows
from xsteal.oracle import REFUSED, Answers, Masks
from xsteal.remote.protocol import Limits, Query, Reply


def encode_graphs(graphs: GraphBatch) -> dict[str, Any]:
    """Only their own feature rows. A float32 is written as the float64 that equals it, so it comes back exactly."""
    own = graphs.compact()
    tensors = {"features": own.features, "rows": own.rows, "edge_index": own.edge_index, "node_counts": own.node_counts}
    if own.edge_attr is not None:
        tensors["edge_attr"] = edge_rows(own.edge_attr if own.edge_attr.is_floating_point() else own.edge_attr.long())
    return {name: tensor.tolist() for name, tensor in tensors.items()}


def decode_graphs(query: Query, like: GraphBatch) -> GraphBatch:
    """Graphs with the kinds of features, the device and the domain of `like`."""
    sources, targets = query.edge_index
    if len(sources) != len(targets):
        raise InputError(f"edge_index has {len(sources)} sources and {len(targets)} targets. Send one of each an edge.")
    if (nodes := sum(query.node_counts)) != len(query.rows):
        raise InputError(f"node_counts adds up to {nodes}, but rows has {len(query.rows)} entries. Send one a node.")
    edge_index, counts, rows = map(_integers, (query.edge_index, query.node_counts, query.rows))
    features = _table("features", query.features, like.num_features, torch.float32)
    graphs = pack(features, edge_index, counts, rows=rows, edge_attr=_edge_attr(query.edge_attr, like.edge_attr))
    if not torch.equal(graphs.edge_index, edge_index):
        raise InputError("edge_index mixes the edges of different graphs. List them graph after graph.")
    return replace(graphs.to(like.device), domain=like.domain)


def too_large(graphs: GraphBatch, limits: Limits) -> str | None:
    """What is wrong, if a graph is larger than the limits allow."""
    for name, counts in (("nodes", graphs.node_counts), ("edges", graphs.edge_counts)):
        if len(counts) and (largest := int(counts.max())) > (limit := getattr(limits, name)):
            return f"A graph has {largest:,} {name}, and the service takes at most {limit:,} (limits.{name})."
    return None


def encode_answers(answers: Answers) -> dict[str, Any]:
    masks = {} if answers.masks is None else {"node_mask": answers.masks.nodes, "edge_mask": answers.masks.edges}
    return {"labels": answers.labels.tolist()} | {name: mask.byte().tolist() for name, mask in masks.items()}


def decode_answers(reply: Reply, graphs: GraphBatch, explained: bool, num_classes: int) -> Answers:
    if len(reply.labels) != len(graphs):
        raise InputError(f"{len(reply.labels)} labels for {len(graphs)} graphs")
    if not REFUSED <= min(reply.labels) <= max(reply.labels) < num_classes:
        raise InputError(f"a label that is neither {REFUSED} nor a class from 0 to {num_classes - 1}")
    labels = _integers(reply.labels).to(graphs.device)
    if not explained:
        return Answers(labels)

    def mask(name: str, marks: list[bool] | None, owner: Tensor) -> Tensor:
        if marks is None or len(marks) != len(owner):
            raise InputError(f"{len(marks or ())} entries in {name}_mask for {len(owner)} {name}s")
        return torch.from_numpy(np.array(marks, bool)).to(graphs.device) & (labels != REFUSED)[owner]

    nodes, edges = mask("node", reply.node_mask, graphs.batch), mask("edge", reply.edge_mask, graphs.edge_batch)
    return Answers(labels, Masks(nodes, edges))


def _integers(values: Any) -> Tensor:
    return torch.from_numpy(np.array(values, np.int64))  # NumPy reads lists faster than torch.


def _table(name: str, rows: list[list[float]], width: int, dtype: torch.dtype) -> Tensor:
    if wrong := set(map(len, rows)) - {width}:
        raise InputError(f"A row of {name} has {min(wrong)} numbers. The model reads {width}.")
    exact = torch.from_numpy(np.array(rows, np.float64).reshape(len(rows), width))
    table = exact.to(dtype)
    if not (table.isfinite() if dtype.is_floating_point else table == exact).all():
        raise InputError(f"{name} holds a number that does not fit the model's {str(dtype).removeprefix('torch.')}.")
    return table


def _edge_attr(rows: list[list[float]] | None, like: Tensor | None) -> Tensor | None:
    if like is None:
        if rows is not None:
            raise InputError("The model reads no edge features. Leave edge_attr out.")
        return None
    if rows is None:
        raise InputError(f"edge_attr is missing. The model reads {like.shape[1:].numel()} numbers an edge.")
    return _table("edge_attr", rows, like.shape[1:].numel(), like.dtype).view(len(rows), *like.shape[1:])

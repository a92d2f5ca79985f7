"""Telling graphs apart by their structure and features, however their nodes are numbered."""

from dataclasses import replace

from torch import Tensor

from xsteal.graphs import ragged
from xsteal.graphs.batch import GraphBatch
from xsteal.randomness import derive


def weisfeiler_lehman(graphs: GraphBatch, rounds: int = 3) -> Tensor:
    """[G] 64 bits, equal for graphs that `rounds` rounds of colour refinement cannot tell apart."""
    return ragged.totals(colours(graphs, rounds)[-1], graphs.batch, len(graphs))


def colours(graphs: GraphBatch, rounds: int) -> list[Tensor]:
    """For r from 0 to `rounds`, [N] 64 bits that stand for all that reaches each node along r edges."""
    (source, target), attr = graphs.edge_index, graphs.edge_attr
    kinds = None if attr is None else replace(graphs, features=edge_rows(attr).float()).feature_hashes()
    found = [graphs.feature_hashes()[graphs.rows]]
    for _ in range(rounds):
        messages = found[-1][source] if kinds is None else derive(found[-1][source], kinds)
        found.append(derive(found[-1], ragged.totals(messages, target, graphs.num_nodes)))
    return found


def edge_rows(edge_attr: Tensor) -> Tensor:
    """[E, K] each edge's features as one row, whatever their shape."""
    return edge_attr.reshape(len(edge_attr), edge_attr.shape[1:].numel()).contiguous()

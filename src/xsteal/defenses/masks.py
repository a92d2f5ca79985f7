"""An explainer marks either nodes or edges, and the other mask follows. Whatever changes a mask must keep to that."""

import torch
from torch import Tensor

from xsteal.graphs import GraphBatch, ragged
from xsteal.oracle import Masks
from xsteal.randomness import derive


def marks_edges(graphs: GraphBatch, masks: Masks) -> Tensor:
    """[G] true where the edge mask is not just the edges between the marked nodes."""
    differs = masks.edges != Masks.of_nodes(graphs, masks.nodes).edges
    return ragged.totals(differs, graphs.edge_batch, len(graphs)) > 0


def edge_bits(graphs: GraphBatch, node_bits: Tensor) -> Tensor:
    """[E] random bits from those of each edge's ends, the same for both directions."""
    return derive(0, node_bits[graphs.edge_index].sum(0))


def either(graphs: GraphBatch, by_edges: Tensor, nodes: Tensor, edges: Tensor) -> Masks:
    """The masks that follow from `edges` [E] for the graphs in `by_edges` [G], and from `nodes` [N] for the others."""
    of_edges, of_nodes = Masks.of_edges(graphs, edges), Masks.of_nodes(graphs, nodes)
    return Masks(
        torch.where(by_edges[graphs.batch], of_edges.nodes, of_nodes.nodes),
        torch.where(by_edges[graphs.edge_batch], of_edges.edges, of_nodes.edges),
    )

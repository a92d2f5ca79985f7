"""GNNExplainer (Ying et al. 2019) with edge masks."""

import torch
from torch import Tensor

from xsteal.explainers.base import above_median, item_bits
from xsteal.explainers.gnn import GNNExplainer
from xsteal.graphs import GraphBatch, ragged
from xsteal.models import Classifier
from xsteal.oracle import Masks
from xsteal.randomness import normal


class GNNEdgeExplainer(GNNExplainer):
    """As in PyG, each direction of an edge has its own entry, and a mask's size is a sum, not a mean.

    The threshold then takes the mean of both directions, so it marks both or neither.
    """

    needs = ("edge_mask",)

    def explain(self, model: Classifier, graphs: GraphBatch, labels: Tensor, keys: Tensor) -> Masks:
        spread = (2 / graphs.node_counts[graphs.edge_batch]).sqrt()  # PyG's
        scores = self.scores(model, graphs, labels, start=spread * normal(item_bits(keys, graphs.edge_counts)))
        return Masks.of_edges(graphs, above_median(_undirected(scores.sigmoid(), graphs), graphs.edge_counts))

    def _owners(self, graphs: GraphBatch) -> Tensor:
        return graphs.edge_batch

    def _logits(self, model: Classifier, graphs: GraphBatch, mask: Tensor) -> Tensor:
        return model.forward(graphs, edge_mask=mask)

    def _size_weights(self, matters: Tensor, share: Tensor) -> Tensor:
        return matters.float()


def _undirected(values: Tensor, graphs: GraphBatch) -> Tensor:
    """[E] the mean over all edges between the same two nodes."""
    source, target = graphs.edge_index
    ends = torch.minimum(source, target) * graphs.num_nodes + torch.maximum(source, target)
    _, pair, counts = ends.unique(return_inverse=True, return_counts=True)
    return (ragged.totals(values, pair, len(counts)) / counts)[pair]

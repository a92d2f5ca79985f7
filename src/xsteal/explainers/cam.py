"""Class activation maps: each node's part in the prediction."""

import torch
from torch import Tensor

from xsteal.explainers.base import Explainer, above_median, by_chunk
from xsteal.graphs import GraphBatch
from xsteal.models import Classifier
from xsteal.oracle import Masks


class CAMExplainer(Explainer):
    """The nodes that add most to the predicted class's logit."""

    needs = ("node_scores",)

    def explain(self, model: Classifier, graphs: GraphBatch, labels: Tensor, keys: Tensor) -> Masks:
        @torch.no_grad()
        def score(chunk: GraphBatch, labels: Tensor) -> Tensor:
            return model.node_scores(chunk).gather(1, labels[chunk.batch, None])[:, 0]

        scores = by_chunk(score, model.chunks(graphs), labels)
        return Masks.of_nodes(graphs, above_median(scores, graphs.node_counts))

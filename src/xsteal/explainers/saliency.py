"""Saliency: how steeply the prediction depends on each node."""

from torch import Tensor

from xsteal.explainers.base import Explainer, above_median, by_chunk
from xsteal.graphs import GraphBatch
from xsteal.models import Classifier
from xsteal.oracle import Masks


class SaliencyExplainer(Explainer):
    """The nodes whose features give the predicted class's logit the largest gradient, by its L1 norm."""

    needs = ("input_gradient",)

    def explain(self, model: Classifier, graphs: GraphBatch, labels: Tensor, keys: Tensor) -> Masks:
        def score(chunk: GraphBatch, labels: Tensor) -> Tensor:
            return model.input_gradient(chunk, labels).abs().sum(1)

        scores = by_chunk(score, model.chunks(graphs, for_gradients=True), labels)
        return Masks.of_nodes(graphs, above_median(scores, graphs.node_counts))

"""The control: explanations that know nothing of the model."""

from torch import Tensor

from xsteal.explainers.base import Explainer, above_median, node_bits
from xsteal.graphs import GraphBatch
from xsteal.models import Classifier
from xsteal.oracle import Masks


class RandomExplainer(Explainer):
    """A random half of the nodes, as many as GNNExplainer's masks hold."""

    def explain(self, model: Classifier, graphs: GraphBatch, labels: Tensor, keys: Tensor) -> Masks:
        return Masks.of_nodes(graphs, above_median(node_bits(graphs, keys), graphs.node_counts))

"""GNNExplainer (Ying et al. 2019) with node masks, on many graphs at once."""

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from xsteal.explainers.base import Explainer, above_median, node_bits
from xsteal.graphs import GraphBatch, ragged
from xsteal.models import GraphClassifier
from xsteal.oracle import Masks
from xsteal.randomness import normal
from xsteal.threads import in_parallel
from xsteal.training.adam import Adam


class GNNExplainer(Explainer):
    """Each graph's mask m minimises its own cross-entropy + size × mean(m) + entropy × mean(H(m)), as in PyG."""

    steps: PositiveInt
    lr: PositiveFloat
    size: NonNegativeFloat
    entropy: NonNegativeFloat

    def explain(self, model: GraphClassifier, graphs: GraphBatch, labels: Tensor, keys: Tensor) -> Masks:
        scores = self.scores(model, graphs, labels, start=0.1 * normal(node_bits(graphs, keys)))
        return Masks.of_nodes(graphs, above_median(scores, graphs.node_counts))

    def scores(self, model: GraphClassifier, graphs: GraphBatch, labels: Tensor, start: Tensor) -> Tensor:
        """[N] the masks before their sigmoid, from `start`. Nodes with no bearing on the label get −inf."""
        chunks = model.chunks(graphs, for_gradients=True)
        parts = labels.split([len(chunk) for chunk in chunks]), start.split([chunk.num_nodes for chunk in chunks])
        work = list(zip(chunks, *parts, strict=True))
        return torch.cat(in_parallel(lambda part: self._optimise(model, *part), work, graphs.device))

    @torch.enable_grad()
    def _optimise(self, model: GraphClassifier, graphs: GraphBatch, labels: Tensor, start: Tensor) -> Tensor:
        scores, one_hot = start.clone(), F.one_hot(labels, model.num_classes).float()
        adam = Adam([scores], self.lr)

        def label_gradient() -> tuple[Tensor, Tensor]:
            """The summed cross-entropy's gradient with respect to the masks, and the masks' to the scores."""
            mask = scores.sigmoid()
            slope = torch.addcmul(mask, mask, mask, value=-1)
            logits = model.forward(graphs, node_mask=mask.requires_grad_())
            return torch.autograd.grad(logits, mask, logits.detach().softmax(1).sub_(one_hot))[0], slope

        # As in PyG, the first step has no penalties, and tells which nodes matter at all. Only those are penalised.
        gradient, slope = label_gradient()
        matters = gradient != 0
        share = matters / ragged.totals(matters, graphs.batch, len(graphs)).clamp(min=1)[graphs.batch]
        adam.step([gradient * slope])
        for _ in range(self.steps - 1):
            gradient, slope = label_gradient()
            gradient.add_(share, alpha=self.size).addcmul_(share, scores, value=-self.entropy)  # H'(m) = −score
            adam.step([gradient.mul_(slope)])
        return scores.masked_fill(~matters, -torch.inf)

"""GNNExplainer (Ying et al. 2019) with node masks, on many graphs at once."""

from typing import ClassVar

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from xsteal.explainers.base import Explainer, above_median, node_bits
from xsteal.graphs import GraphBatch, ragged
from xsteal.models import Ability, Classifier
from xsteal.oracle import Masks
from xsteal.randomness import normal
from xsteal.threads import in_parallel
from xsteal.training.adam import Adam


class GNNExplainer(Explainer):
    """Each graph's mask m minimises its own cross-entropy + size × mean(m) + entropy × mean(H(m)), as in PyG."""

    needs: ClassVar[tuple[Ability, ...]] = ("node_mask",)

    steps: PositiveInt
    lr: PositiveFloat
    size: NonNegativeFloat
    entropy: NonNegativeFloat

    def explain(self, model: Classifier, graphs: GraphBatch, labels: Tensor, keys: Tensor) -> Masks:
        scores = self.scores(model, graphs, labels, start=0.1 * normal(node_bits(graphs, keys)))
        return Masks.of_nodes(graphs, above_median(scores, graphs.node_counts))

    def scores(self, model: Classifier, graphs: GraphBatch, labels: Tensor, start: Tensor) -> Tensor:
        """The masks before their sigmoid, from `start`. Entries with no bearing on the label get −inf."""
        chunks = model.chunks(graphs, for_gradients=True)
        starts = start.split([len(self._owners(chunk)) for chunk in chunks])
        work = list(zip(chunks, labels.split([len(chunk) for chunk in chunks]), starts, strict=True))
        return torch.cat(in_parallel(lambda part: self._optimise(model, *part), work, graphs.device))

    def _owners(self, graphs: GraphBatch) -> Tensor:
        """The graph that each entry of the masks belongs to."""
        return graphs.batch

    def _logits(self, model: Classifier, graphs: GraphBatch, mask: Tensor) -> Tensor:
        return model.forward(graphs, node_mask=mask)

    def _size_weights(self, matters: Tensor, share: Tensor) -> Tensor:
        """How much each entry counts in its mask's size, given its `share` of a mean."""
        return share

    @torch.enable_grad()
    def _optimise(self, model: Classifier, graphs: GraphBatch, labels: Tensor, start: Tensor) -> Tensor:
        scores, one_hot = start.clone(), F.one_hot(labels, model.num_classes).float()
        adam = Adam([scores], self.lr)

        def label_gradient() -> tuple[Tensor, Tensor]:
            """The summed cross-entropy's gradient with respect to the masks, and the masks' to the scores."""
            mask = scores.sigmoid()
            slope = torch.addcmul(mask, mask, mask, value=-1)
            logits = self._logits(model, graphs, mask.requires_grad_())
            return torch.autograd.grad(logits, mask, logits.detach().softmax(1).sub_(one_hot))[0], slope

        # As in PyG, the first step has no penalties, and tells which entries matter. Only those are penalised.
        gradient, slope = label_gradient()
        matters, owners = gradient != 0, self._owners(graphs)
        share = matters / ragged.totals(matters, owners, len(graphs)).clamp(min=1)[owners]
        sizes = self._size_weights(matters, share)
        adam.step([gradient * slope])
        for _ in range(self.steps - 1):
            gradient, slope = label_gradient()
            gradient.add_(sizes, alpha=self.size).addcmul_(share, scores, value=-self.entropy)  # H'(m) = −score
            adam.step([gradient.mul_(slope)])
        return scores.masked_fill(~matters, -torch.inf)

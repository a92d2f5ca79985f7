"""What the rest of xsteal needs of a model, be it a built-in family or a user's own module."""

import copy
from abc import ABC, abstractmethod
from typing import Literal, Self

import torch
from torch import Tensor, nn

from xsteal.graphs import GraphBatch, ragged
from xsteal.threads import in_parallel

Ability = Literal["node_mask", "edge_mask", "input_gradient", "embed", "node_scores"]  # what explainers ask of a model


class Classifier(nn.Module, ABC):
    arch: str
    num_classes: int
    num_features: int  # of each node, in the graphs that it is given

    @abstractmethod
    def forward(self, graphs: GraphBatch, node_mask: Tensor | None = None, edge_mask: Tensor | None = None) -> Tensor:
        """[G, C] logits.

        `node_mask` [N] scales each node's features and `edge_mask` [E] each edge's messages, as in PyG's explainers.
        """

    @abstractmethod
    def embed(self, graphs: GraphBatch) -> Tensor:
        """[N, hidden] what the last layer makes of each node."""

    @abstractmethod
    def node_scores(self, graphs: GraphBatch) -> Tensor:
        """[N, C] each node's class scores: its class activation map."""

    @property
    @abstractmethod
    def row_size(self) -> int:
        """About how many numbers a layer holds for each node."""

    @abstractmethod
    def pyg_state_dict(self) -> dict[str, Tensor]:
        """A copy of the weights, on the CPU and as a PyG module would name them."""

    def input_gradient(self, graphs: GraphBatch, labels: Tensor) -> Tensor:
        """[N, D] the gradient of each graph's logit for its label, with respect to its nodes' features.

        Categories have no gradient, so a model that reads them gives it at the vectors that it turns them into.
        """
        raise NotImplementedError

    def obstacle(self, ability: Ability) -> str | None:
        """Why it lacks this ability, if it does."""
        return None

    def logits(self, graphs: GraphBatch) -> Tensor:
        """[G, C] logits of any number of graphs, without gradients, in bounded memory and on all cores."""
        return torch.cat(in_parallel(torch.no_grad()(self.forward), self.chunks(graphs), graphs.device))

    def predict(self, graphs: GraphBatch) -> Tensor:
        """[G] labels."""
        return self.logits(graphs).argmax(1)

    def chunks(self, graphs: GraphBatch, for_gradients: bool = False) -> list[GraphBatch]:
        """Pieces whose activations fit a CPU's cache, or are large enough to fill a GPU."""
        nodes = (2**18 if graphs.device.type == "cpu" else 2**25) // self.row_size // (2 if for_gradients else 1)
        return graphs.split(ragged.chunk_sizes(graphs.node_counts, nodes)) if graphs.num_nodes > nodes else [graphs]

    def frozen(self) -> Self:
        """A copy in evaluation mode whose weights need no gradients."""
        return copy.deepcopy(self).eval().requires_grad_(False)


def gaps(logits: Tensor) -> Tensor:
    """[G] the best logit less the second best: 0 on the boundary."""
    best, second = logits.topk(2).values.T
    return best - second

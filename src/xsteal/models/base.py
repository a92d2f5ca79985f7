"""What the rest of xsteal needs of a model, be it a built-in family or a user's own module."""

import copy
from abc import ABC, abstractmethod
from typing import Self

import torch
from torch import Tensor, nn

from xsteal.graphs import GraphBatch, ragged
from xsteal.threads import in_parallel


class Classifier(nn.Module, ABC):
    arch: str
    num_classes: int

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

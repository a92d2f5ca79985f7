"""The layers of the four families: project, aggregate over neighbours, add a bias, ReLU, dropout.

A layer keeps all its weights in one tensor, [members, rows, columns], padded with zeros that stay zero. One model has
one member; a stack has several, and sends each graph through one of them. `layout` ties the tensor to PyG's names.
GIN's layer is two such layers in a row.
"""

from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from xsteal import kernels
from xsteal.graphs import GraphBatch, ragged
from xsteal.kernels import attention, messages
from xsteal.kernels.simd import HEADS
from xsteal.models import fused

Home = tuple[Tensor, Tensor, float]  # of a PyG parameter: the tensor that holds it, its places there, its initial bound


def numbered(weight: Tensor) -> Tensor:
    """The place of each entry in one member's weight, in its shape."""
    return torch.arange(weight[0].numel(), device="cpu").view(weight.shape[1:])


class Pass:
    """What all layers of one forward pass share."""

    def __init__(
        self, graphs: GraphBatch, aggregation: int, edge_mask: Tensor | None = None, member: Tensor | None = None
    ) -> None:
        self.graphs, self.edge_mask, self.member = graphs, edge_mask, member
        self.arrays = fused.Arrays(graphs, aggregation, edge_mask, member) if kernels.apply_to(graphs.rows) else None

    @cached_property
    def not_loop(self) -> Tensor:
        """[E] false on self-loops, which GCN and GAT replace by exactly one a node."""
        return self.graphs.edges[:, 0] != self.graphs.edges[:, 1]

    @cached_property
    def without_edges(self) -> "Pass":
        """The same nodes, each of which hears only from itself."""
        graphs = self.graphs
        bare = replace(graphs, edges=graphs.edges[:0], edge_counts=torch.zeros_like(graphs.edge_counts), edge_attr=None)
        return Pass(bare, fused.SUM, member=self.member)

    def per_node(self, values: Tensor) -> Tensor:
        """From a value for each member to one for each node (or one for all, to broadcast)."""
        return values if self.member is None else values[self.member[self.graphs.batch]]

    def project(self, x: Tensor, weight: Tensor) -> Tensor:
        """Each node's row of `x` times its member's matrix."""
        if self.member is None:
            return x @ weight[0]
        return (x @ weight)[self.member[self.graphs.batch], torch.arange(len(x), device=x.device)]

    def at_targets(self, values: Tensor) -> Tensor:
        """Each node's sum of a value over its incoming edges."""
        return ragged.totals(values, self.graphs.edge_index[1], self.graphs.num_nodes)

    def collect(self, sent: Tensor) -> Tensor:
        """Each node's sum of its incoming messages, [E, width], under the edge mask."""
        return self.at_targets(sent if self.edge_mask is None else sent * self.edge_mask[:, None])


class Layer(nn.Module):
    """Rows of the weight: the projection, then `extra_rows` vectors, of which the last is the bias."""

    extra_rows: ClassVar[int] = 1
    projections: ClassVar[int] = 1
    aggregation: ClassVar[int]  # which kernel does the work of `aggregate`
    zeros: ClassVar[tuple[str, ...]] = ()  # entries of PyG's state dict that are fixed at 0 here

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__()
        self.inputs, self.width = inputs, width
        self.weight = nn.Parameter(torch.zeros(1, inputs + self.extra_rows, width * self.projections, device="cpu"))

    @staticmethod
    def channels(hidden: int) -> Tensor:
        """The column that holds each of PyG's channels."""
        return torch.arange(hidden, device="cpu")

    def layout(self, grid: Tensor, inputs: Tensor, outputs: Tensor) -> dict[str, Tensor]:
        """PyG's parameters, cut from a `grid` shaped like one member's weight."""
        raise NotImplementedError

    def initial_bound(self, name: str, shape: torch.Size, inputs: int) -> float:
        """PyG draws this parameter uniformly within ± this bound: Glorot's, and zero for a bias."""
        return 0 if name == "bias" else (6 / (shape[-2] + shape[-1])) ** 0.5

    def homes(self, inputs: Tensor, outputs: Tensor) -> dict[str, Home]:
        """Where each of PyG's parameters lives, given the rows and columns that are in use."""
        return {
            name: (self.weight, places, self.initial_bound(name, places.shape, len(inputs)))
            for name, places in self.layout(numbered(self.weight), inputs, outputs).items()
        }

    def aggregate(self, h: Tensor, on: Pass) -> Tensor:
        raise NotImplementedError

    def forward(
        self, x: Tensor, on: Pass, dropout: float, is_table: bool = False, node_mask: Tensor | None = None
    ) -> Tensor:
        """With `is_table`, `x` is the table of features that the nodes point into."""
        if on.arrays is not None:
            return fused.layer(x, self.weight, node_mask, on.edge_mask, (on.arrays, is_table, self.width, dropout))
        h = on.project(x[on.graphs.rows] if is_table else x, self.weight[:, : self.inputs])
        h = self.aggregate(h if node_mask is None else h * node_mask[:, None], on)
        return F.dropout((h + on.per_node(self.weight[:, -1, : self.width])).relu(), dropout)


class GCN(Layer):
    """Kipf and Welling's layer, as PyG's `GCNConv`."""

    aggregation = messages.SYMMETRIC

    def layout(self, grid: Tensor, inputs: Tensor, outputs: Tensor) -> dict[str, Tensor]:
        return {"bias": grid[-1, outputs], "lin.weight": grid[inputs][:, outputs].T}

    def aggregate(self, h: Tensor, on: Pass) -> Tensor:
        norm = (1 + on.at_targets(on.not_loop.to(h.dtype))).rsqrt()[:, None]
        h = h * norm
        return (h + on.collect(h[on.graphs.edge_index[0]] * on.not_loop[:, None])) * norm


class SAGE(Layer):
    """GraphSAGE with a mean, as PyG's `SAGEConv`. The neighbours' projection is left of the node's own."""

    projections = 2
    aggregation = messages.MEAN

    def layout(self, grid: Tensor, inputs: Tensor, outputs: Tensor) -> dict[str, Tensor]:
        return {
            "lin_l.weight": grid[inputs][:, outputs].T,
            "lin_l.bias": grid[-1, outputs],
            "lin_r.weight": grid[inputs][:, self.width + outputs].T,
        }

    def initial_bound(self, name: str, shape: torch.Size, inputs: int) -> float:
        return inputs**-0.5

    def aggregate(self, h: Tensor, on: Pass) -> Tensor:
        neighbours, own = h.chunk(2, dim=1)
        degree = on.at_targets(h.new_ones(on.graphs.num_edges)).clamp(min=1)
        return own + on.collect(neighbours[on.graphs.edge_index[0]]) / degree[:, None]


class GAT(Layer):
    """Attention with eight heads, as PyG's `GATConv`. Here column c belongs to head c % 8."""

    extra_rows = 3
    aggregation = messages.ATTENTION

    @staticmethod
    def channels(hidden: int) -> Tensor:
        return torch.arange(hidden, device="cpu").view(-1, HEADS).T.flatten()

    def layout(self, grid: Tensor, inputs: Tensor, outputs: Tensor) -> dict[str, Tensor]:
        return {
            "att_src": grid[-3, outputs].view(1, HEADS, -1),
            "att_dst": grid[-2, outputs].view(1, HEADS, -1),
            "bias": grid[-1, outputs],
            "lin.weight": grid[inputs][:, outputs].T,
        }

    def aggregate(self, h: Tensor, on: Pass) -> Tensor:
        source, target = on.graphs.edge_index
        as_source, as_target = (
            (h * on.per_node(self.weight[:, row])).unflatten(1, (-1, HEADS)).sum(1) for row in (-3, -2)
        )
        own = F.leaky_relu(as_source + as_target, attention.SLOPE)
        edge = F.leaky_relu(as_source[source] + as_target[target], attention.SLOPE)
        peak = own.detach().scatter_reduce(0, target[:, None].expand_as(edge), edge.detach(), "amax")
        own, edge = (own - peak).exp(), (edge - peak[target]).exp() * on.not_loop[:, None]
        total = own + on.at_targets(edge)
        h = h.unflatten(1, (-1, HEADS))
        sent = h[source] * (edge / total[target])[:, None]
        return (h * (own / total)[:, None]).flatten(1) + on.collect(sent.flatten(1))


class Sum(Layer):
    """`nn.Linear` on the sum of a node and its neighbours. Without edges, it is `nn.Linear` alone."""

    aggregation = fused.SUM

    def layout(self, grid: Tensor, inputs: Tensor, outputs: Tensor) -> dict[str, Tensor]:
        return {"weight": grid[inputs][:, outputs].T, "bias": grid[-1, outputs]}

    def initial_bound(self, name: str, shape: torch.Size, inputs: int) -> float:
        return inputs**-0.5

    def aggregate(self, h: Tensor, on: Pass) -> Tensor:
        return h + on.collect(h[on.graphs.edge_index[0]])


class GIN(Sum):
    """Xu et al.'s layer with ε = 0, as PyG's `GINConv(Sequential(Linear, ReLU, Linear))`."""

    zeros = ("eps",)

    def __init__(self, inputs: int, width: int) -> None:
        super().__init__(inputs, width)
        self.second = Sum(width, width)

    def homes(self, inputs: Tensor, outputs: Tensor) -> dict[str, Home]:
        linears = {0: super().homes(inputs, outputs), 2: self.second.homes(outputs, outputs)}
        return {f"nn.{number}.{name}": home for number, own in linears.items() for name, home in own.items()}

    def forward(
        self, x: Tensor, on: Pass, dropout: float, is_table: bool = False, node_mask: Tensor | None = None
    ) -> Tensor:
        return self.second.forward(super().forward(x, on, 0.0, is_table, node_mask), on.without_edges, dropout)


FAMILIES: dict[str, type[Layer]] = {"gcn": GCN, "gat": GAT, "sage": SAGE, "gin": GIN}

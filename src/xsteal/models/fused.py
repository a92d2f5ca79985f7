"""A whole layer, the readout and a score for each edge, as one autograd operation each over the CPU kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, from_numpy

from xsteal.graphs import GraphBatch
from xsteal.kernels import attention, averaging, edge_scores, messages, projection, readout
from xsteal.kernels.checks import check_batch

SUM = -1  # GIN's aggregation: the messages of a mean, each with a whole share
_NO_ROWS, _NO_MASK = np.empty(0, np.int64), np.empty(0, np.float32)


class Arrays:
    """A batch as the kernels take it, converted once for all layers."""

    __slots__ = ("kernel", "member", "nodes", "rows", "structure")

    def __init__(self, graphs: GraphBatch, aggregation: int, edge_mask: Tensor | None, member: Tensor | None) -> None:
        self.rows, self.nodes, edge_counts = graphs.rows.numpy(), graphs.node_counts.numpy(), graphs.edge_counts.numpy()
        self.member = np.zeros(len(self.nodes), np.int64) if member is None else member.numpy()
        self.kernel = attention if aggregation == messages.ATTENTION else averaging
        edges = graphs.edges.numpy()
        check_batch(self.nodes, edge_counts, edges, self.rows, graphs.features.shape[0])
        like = messages.MEAN if aggregation == SUM else aggregation
        links, shares = messages.sort(self.nodes, edge_counts, edges, len(self.rows), like)
        if aggregation == SUM:
            shares.fill(1)
        mask = _NO_MASK if edge_mask is None else edge_mask.detach().contiguous().numpy()
        self.structure = self.nodes, edge_counts, self.member, links, shares, mask


def _incoming(grad: Tensor) -> np.ndarray:
    if torch.is_grad_enabled():
        raise RuntimeError("The CPU kernels have no second derivative. Use `with xsteal.kernels.disabled():`.")
    return grad.contiguous().numpy()


class _Layer(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        x: Tensor,
        weight: Tensor,
        node_mask: Tensor | None,
        edge_mask: Tensor | None,
        call: tuple[Arrays, bool, int, float],
    ) -> Tensor:
        batch, is_table, width, dropout = call
        inputs, weights, rows = x.numpy(), weight.numpy(), batch.rows if is_table else _NO_ROWS
        if inputs.dtype != np.float32 or weights.dtype != np.float32:
            raise TypeError("The CPU kernels take float32 only. Use `with xsteal.kernels.disabled():`.")
        factors = None if node_mask is None else node_mask.contiguous().numpy()
        seed = int(torch.randint(2**32, (), device="cpu")) if dropout else 0

        projected = projection.forward(inputs, rows, weights, batch.nodes, batch.member)
        h = projected if factors is None else projection.scale(projected, factors)
        saved = batch.kernel.forward(h, weights, width, *batch.structure, dropout, seed)
        ctx.state = batch, inputs, weights, rows, factors, projected, h, saved, dropout
        return from_numpy(saved[0])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        batch, inputs, weights, rows, factors, projected, h, saved, dropout = ctx.state
        needs_x, needs_weight, needs_node_mask, needs_edge_mask, _ = ctx.needs_input_grad
        grad_x = grad_node_mask = None

        grad_h, grad_weight, grad_mask = batch.kernel.backward(
            _incoming(grad), h, weights, *saved, *batch.structure, dropout
        )
        if needs_node_mask:
            grad_node_mask = from_numpy(projection.row_products(grad_h, projected))
        if factors is not None and (needs_x or needs_weight):
            grad_h = projection.scale(grad_h, factors)
        if needs_weight:
            projection.weight_gradient(grad_h, inputs, rows, grad_weight, batch.nodes, batch.member)
        if needs_x:
            grad_x = from_numpy(projection.input_gradient(grad_h, weights, inputs.shape[1], batch.nodes, batch.member))
            if rows is not _NO_ROWS:
                grad_x = grad_x.new_zeros(inputs.shape).index_add_(0, from_numpy(rows), grad_x[:, : inputs.shape[1]])
        return (
            grad_x,
            from_numpy(grad_weight) if needs_weight else None,
            grad_node_mask,
            from_numpy(grad_mask) if needs_edge_mask else None,
            None,
        )


class _Readout(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, h: Tensor, weight: Tensor, batch: Arrays) -> Tensor:
        weights = weight.numpy()
        logits, pooled = readout.forward(h.numpy(), weights, batch.nodes, batch.member)
        ctx.state = pooled, weights, batch.nodes, batch.member, len(batch.rows)
        return from_numpy(logits)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        grad_h, grad_weight = readout.backward(_incoming(grad), *ctx.state)
        return from_numpy(grad_h), from_numpy(grad_weight), None


class _EdgeScores(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, hidden: Tensor, weight: Tensor, edge_index: Tensor) -> Tensor:
        ctx.state = hidden.numpy(), weight.numpy(), edge_index.numpy()
        return from_numpy(edge_scores.forward(*ctx.state))

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        return *map(from_numpy, edge_scores.backward(_incoming(grad), *ctx.state)), None


score_edges: Callable[..., Tensor] = _EdgeScores.apply
layer: Callable[..., Tensor] = _Layer.apply
pool_and_classify: Callable[..., Tensor] = _Readout.apply

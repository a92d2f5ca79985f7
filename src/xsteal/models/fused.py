"""A whole layer, and the readout, as one autograd operation each over the CPU kernels."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor, from_numpy

from xsteal.graphs import GraphBatch
from xsteal.kernels import attention, averaging, projection, readout

_NO_ROWS, _NO_MASK = np.empty(0, np.int64), np.empty(0, np.float32)


class Arrays:
    """A batch as the kernels take it, converted once for all layers."""

    __slots__ = ("edge_counts", "edges", "member", "nodes", "rows", "shares")

    def __init__(self, graphs: GraphBatch, member: Tensor | None, aggregation: str) -> None:
        self.rows, self.edges = graphs.rows.numpy(), graphs.edges.numpy()
        self.nodes, self.edge_counts = graphs.node_counts.numpy(), graphs.edge_counts.numpy()
        self.member = np.zeros(len(self.nodes), np.int64) if member is None else member.numpy()
        structure = self.nodes, self.edge_counts, self.edges, len(self.rows)
        self.shares = () if aggregation == "attention" else averaging.shares(*structure, aggregation == "mean")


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
        aggregation = averaging if batch.shares else attention
        inputs, weights, rows = x.numpy(), weight.numpy(), batch.rows if is_table else _NO_ROWS
        factors = None if node_mask is None else node_mask.contiguous().numpy()
        mask = _NO_MASK if edge_mask is None else edge_mask.contiguous().numpy()
        seed = int(torch.randint(2**32, (), device="cpu")) if dropout else 0

        projected = projection.forward(inputs, rows, weights, batch.nodes, batch.member)
        h = projected if factors is None else projection.scale(projected, factors)
        structure = batch.nodes, batch.edge_counts, batch.edges, batch.member, mask, dropout
        saved = aggregation.forward(h, weights, width, *structure, seed, *batch.shares)
        ctx.state = aggregation, batch, inputs, weights, rows, factors, projected, h, saved, structure
        return from_numpy(saved[0])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor | None, ...]:
        aggregation, batch, inputs, weights, rows, factors, projected, h, saved, structure = ctx.state
        needs_x, needs_weight, needs_node_mask, needs_edge_mask, _ = ctx.needs_input_grad
        grad_x = grad_node_mask = None

        grad_h, grad_weight, grad_mask = aggregation.backward(
            _incoming(grad), h, weights, *saved, *structure, *batch.shares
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


layer: Callable[..., Tensor] = _Layer.apply
pool_and_classify: Callable[..., Tensor] = _Readout.apply

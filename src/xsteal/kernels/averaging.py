"""Aggregation with shares that follow from degrees alone: GCN's and GraphSAGE's.

GraphSAGE's `h` is twice as wide as the output, and a node's message to itself comes from its second half.
"""

import numpy as np
from numpy import ndarray

from xsteal.kernels.activation import activate, deactivate
from xsteal.kernels.messages import EDGE, SOURCE, TARGET, gate, span
from xsteal.kernels.simd import LANES, add_to, kernel, load, matrix, store, total, zeros


@kernel
def forward(
    h: ndarray,
    weight: ndarray,
    width: int,
    nodes: ndarray,
    edge_counts: ndarray,
    member: ndarray,
    links: ndarray,
    shares: ndarray,
    mask: ndarray,
    dropout: float,
    seed: int,
) -> tuple[ndarray]:
    """The layer's output."""
    root, out = h.shape[1] - width, matrix(len(h), width)
    start = first = 0
    for graph in range(len(nodes)):
        stop, count = start + nodes[graph], nodes[graph] + edge_counts[graph]
        for j in range(0, width, LANES):
            row = zeros()
            for m in span(first, count):  # Storing after every message costs less than a branch at each node's last.
                edge = links[m, EDGE]
                message = load(h, links[m, SOURCE], j + root * (edge < 0)) * (shares[m] * gate(mask, edge))
                row = row * np.float32(edge >= 0) + message
                store(out, links[m, TARGET], j, row)
        activate(out, start, stop, weight[member[graph]], weight.shape[1] - 1, dropout, seed)
        start, first = stop, first + count
    return (out,)


@kernel
def backward(
    grad: ndarray,
    h: ndarray,
    weight: ndarray,
    out: ndarray,
    nodes: ndarray,
    edge_counts: ndarray,
    member: ndarray,
    links: ndarray,
    shares: ndarray,
    mask: ndarray,
    dropout: float,
) -> tuple[ndarray, ndarray, ndarray]:
    """The gradients of `h`, of `weight` (the bias alone) and of `mask`."""
    width = out.shape[1]
    root, grad_h, inner = h.shape[1] - width, matrix(len(h), h.shape[1]), matrix(len(h), width)
    grad_weight, grad_mask = np.zeros(weight.shape, np.float32), np.zeros(len(mask), np.float32)
    start = first = 0
    for graph in range(len(nodes)):
        stop, count = start + nodes[graph], nodes[graph] + edge_counts[graph]
        deactivate(grad, out, start, stop, inner, grad_weight[member[graph]], weight.shape[1] - 1, dropout)
        for i in range(start, stop):
            for j in range(0, h.shape[1], LANES):
                store(grad_h, i, j, zeros())
        for j in range(0, width, LANES):
            for m in span(first, count):
                edge, source = links[m, EDGE], links[m, SOURCE]
                message = load(inner, links[m, TARGET] - start, j)
                add_to(grad_h, source, j + root * (edge < 0), message * (shares[m] * gate(mask, edge)))
                if len(mask) and edge >= 0:
                    grad_mask[edge] += shares[m] * total(message * load(h, source, j))
        start, first = stop, first + count
    return grad_h, grad_weight, grad_mask

"""GAT's aggregation. Channel c belongs to head c % 8, so one vector of eight weights serves a whole row.

The last three rows of `weight` are att_src, att_dst and the bias. Running sums and maxima start afresh at each node's
first message, and are stored after every one.
"""

from typing import Any

import numpy as np
from numpy import ndarray

from xsteal.kernels.activation import activate, deactivate
from xsteal.kernels.messages import EDGE, SOURCE, TARGET, gate, span
from xsteal.kernels.simd import (
    HEADS,
    LANES,
    add_to,
    exp,
    if_above,
    inline,
    kernel,
    load,
    load_heads,
    matrix,
    maximum,
    store,
    sum_by_head,
    total,
    zeros,
)

SLOPE = 0.2  # of the leaky ReLU

# What is kept for each node, eight columns each: its score as a source and as a target, and two running figures.
AS_SOURCE, AS_TARGET, PEAK, SUM = 0, HEADS, 2 * HEADS, 3 * HEADS


@inline
def _dot(a: ndarray, i: int, b: ndarray, k: int) -> Any:
    """Each head's dot product of a[i] and b[k]."""
    products = load(a, i, 0) * load(b, k, 0)
    for j in range(LANES, a.shape[1], LANES):
        products = products + load(a, i, j) * load(b, k, j)
    return sum_by_head(products)


@inline
def _score(node: ndarray, source: int, target: int) -> Any:
    return load_heads(node, source, AS_SOURCE) + load_heads(node, target, AS_TARGET)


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
) -> tuple[ndarray, ndarray, ndarray]:
    """The layer's output, each node's scores, and each message's attention."""
    out, node, attention = matrix(len(h), width), matrix(len(h), 4 * HEADS), matrix(len(links), HEADS)
    bias_row, start, first = weight.shape[1] - 1, 0, 0
    for graph in range(len(nodes)):
        stop, count, own = start + nodes[graph], nodes[graph] + edge_counts[graph], weight[member[graph]]
        for i in range(start, stop):
            store(node, i, AS_SOURCE, _dot(h, i, own, bias_row - 2))
            store(node, i, AS_TARGET, _dot(h, i, own, bias_row - 1))

        # A softmax over each node's messages.
        peak = terms = sum_by_head(zeros())
        for m in span(first, count):
            score = _score(node, links[m, SOURCE], links[m, TARGET])
            score = maximum(score * SLOPE, score)
            peak = maximum(if_above(links[m, EDGE], -1, peak, score), score)
            store(attention, m, 0, score)
            store(node, links[m, TARGET], PEAK, peak)
        for m in span(first, count):
            term = exp(load_heads(attention, m, 0) - load_heads(node, links[m, TARGET], PEAK)) * shares[m]
            terms = terms * np.float32(links[m, EDGE] >= 0) + term
            store(attention, m, 0, term)
            store(node, links[m, TARGET], SUM, terms)
        for m in span(first, count):
            store(attention, m, 0, load_heads(attention, m, 0) / load_heads(node, links[m, TARGET], SUM))

        for j in range(0, width, LANES):
            row = zeros()
            for m in span(first, count):
                edge = links[m, EDGE]
                message = load(h, links[m, SOURCE], j) * (load_heads(attention, m, 0) * gate(mask, edge))
                row = row * np.float32(edge >= 0) + message
                store(out, links[m, TARGET], j, row)
        activate(out, start, stop, own, bias_row, dropout, seed)
        start, first = stop, first + count
    return out, node, attention


@kernel
def backward(
    grad: ndarray,
    h: ndarray,
    weight: ndarray,
    out: ndarray,
    node: ndarray,
    attention: ndarray,
    nodes: ndarray,
    edge_counts: ndarray,
    member: ndarray,
    links: ndarray,
    shares: ndarray,
    mask: ndarray,
    dropout: float,
) -> tuple[ndarray, ndarray, ndarray]:
    """The gradients of `h`, of `weight` (its last three rows) and of `mask`."""
    width, bias_row = out.shape[1], weight.shape[1] - 1
    grad_h, inner = matrix(len(h), width), matrix(len(h), width)
    grad_node, grad_attention = matrix(len(h), 4 * HEADS), matrix(len(links), HEADS)  # Both count within the graph.
    grad_weight, grad_mask = np.zeros(weight.shape, np.float32), np.zeros(len(mask), np.float32)
    start = first = 0
    for graph in range(len(nodes)):
        stop, count = start + nodes[graph], nodes[graph] + edge_counts[graph]
        own, own_grad, mean = weight[member[graph]], grad_weight[member[graph]], sum_by_head(zeros())
        deactivate(grad, out, start, stop, inner, own_grad, bias_row, dropout)
        for i in range(start, stop):
            store(grad_node, i - start, AS_SOURCE, mean)
            store(grad_node, i - start, AS_TARGET, mean)
            for j in range(0, width, LANES):
                store(grad_h, i, j, zeros())

        # Through the weighted sum. The softmax will subtract each node's attention-weighted mean of this gradient.
        for m in span(first, count):
            s, t, edge, share = links[m, SOURCE], links[m, TARGET] - start, links[m, EDGE], load_heads(attention, m, 0)
            gradient = _dot(inner, t, h, s) * share
            if len(mask) and edge >= 0:
                grad_mask[edge] = total(gradient)
                share, gradient = share * mask[edge], gradient * mask[edge]
            mean = mean * np.float32(edge >= 0) + gradient
            store(grad_attention, np.int64(m) - first, 0, gradient)
            store(grad_node, t, SUM, mean)
            for j in range(0, width, LANES):
                add_to(grad_h, s, j, share * load(inner, t, j))

        # Through the softmax and the leaky ReLU.
        for m in span(first, count):
            s, t = links[m, SOURCE], links[m, TARGET]
            gradient = load_heads(grad_attention, np.int64(m) - first, 0)
            gradient = gradient - load_heads(attention, m, 0) * load_heads(grad_node, t - start, SUM)
            gradient = if_above(_score(node, s, t), 0.0, gradient, gradient * SLOPE)
            add_to(grad_node, s - start, AS_SOURCE, gradient)
            add_to(grad_node, t - start, AS_TARGET, gradient)

        # Through the scores.
        for j in range(0, width, LANES):
            att_src, att_dst = load(own, bias_row - 2, j), load(own, bias_row - 1, j)
            grad_src = grad_dst = zeros()
            for i in range(start, stop):
                source, target = (
                    load_heads(grad_node, i - start, AS_SOURCE),
                    load_heads(grad_node, i - start, AS_TARGET),
                )
                add_to(grad_h, i, j, source * att_src + target * att_dst)
                grad_src, grad_dst = grad_src + source * load(h, i, j), grad_dst + target * load(h, i, j)
            add_to(own_grad, bias_row - 2, j, grad_src)
            add_to(own_grad, bias_row - 1, j, grad_dst)
        start, first = stop, first + count
    return grad_h, grad_weight, grad_mask

"""GAT's aggregation. Channel c belongs to head c % 8, so one vector of eight weights serves a whole row.

The last three rows of `weight` are att_src, att_dst and the bias. Self-loops among the edges get no attention, since
every node attends to itself once anyway.
"""

from typing import Any

import numpy as np
from numpy import ndarray

from xsteal.kernels.activation import activate, deactivate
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

# What is kept for each node, eight columns each.
SOURCE, TARGET, OWN, SCRATCH = 0, HEADS, 2 * HEADS, 3 * HEADS


@inline
def _dot(a: ndarray, i: int, b: ndarray, k: int) -> Any:
    """Each head's dot product of a[i] and b[k]."""
    products = load(a, i, 0) * load(b, k, 0)
    for j in range(LANES, a.shape[1], LANES):
        products = products + load(a, i, j) * load(b, k, j)
    return sum_by_head(products)


@inline
def _leaky(node: ndarray, source: int, target: int, value: Any) -> Any:
    """`value` times the leaky ReLU's slope at this edge's score."""
    return if_above(load_heads(node, source, SOURCE) + load_heads(node, target, TARGET), 0.0, value, value * SLOPE)


@inline
def _score(node: ndarray, source: int, target: int) -> Any:
    score = load_heads(node, source, SOURCE) + load_heads(node, target, TARGET)
    return maximum(score * SLOPE, score)


@kernel
def forward(
    h: ndarray,
    weight: ndarray,
    width: int,
    nodes: ndarray,
    edge_counts: ndarray,
    edges: ndarray,
    member: ndarray,
    mask: ndarray,
    dropout: float,
    seed: int,
) -> tuple[ndarray, ndarray, ndarray]:
    """The layer's output, each node's scores and attention to itself, and each edge's attention."""
    out, node, attention = matrix(len(h), width), matrix(len(h), 4 * HEADS), matrix(len(edges), HEADS)
    bias_row, start, first = weight.shape[1] - 1, 0, 0
    for graph in range(len(nodes)):
        stop, last, own_weight = start + nodes[graph], first + edge_counts[graph], weight[member[graph]]
        span = range(np.uint64(first), np.uint64(last))

        # A softmax over each node's incoming edges. SCRATCH holds the largest score, then the sum of the terms.
        for i in range(start, stop):
            store(node, i, SOURCE, _dot(h, i, own_weight, bias_row - 2))
            store(node, i, TARGET, _dot(h, i, own_weight, bias_row - 1))
            store(node, i, SCRATCH, _score(node, i, i))
        for e in span:
            s, t = start + edges[e, 0], start + edges[e, 1]
            store(node, t, SCRATCH, maximum(load_heads(node, t, SCRATCH), _score(node, s, t)))
        for e in span:
            s, t = start + edges[e, 0], start + edges[e, 1]
            store(attention, e, 0, exp(_score(node, s, t) - load_heads(node, t, SCRATCH)) * np.float32(s != t))
        for i in range(start, stop):
            term = exp(_score(node, i, i) - load_heads(node, i, SCRATCH))
            store(node, i, OWN, term)
            store(node, i, SCRATCH, term)
        for e in span:
            add_to(node, start + edges[e, 1], SCRATCH, load_heads(attention, e, 0))

        for i in range(start, stop):
            inverse = 1.0 / load_heads(node, i, SCRATCH)
            share = load_heads(node, i, OWN) * inverse
            store(node, i, SCRATCH, inverse)
            store(node, i, OWN, share)
            for j in range(0, width, LANES):
                store(out, i, j, share * load(h, i, j))
        for e in span:
            s, t = start + edges[e, 0], start + edges[e, 1]
            share = load_heads(attention, e, 0) * load_heads(node, t, SCRATCH)
            store(attention, e, 0, share)
            if len(mask):
                share = share * mask[e]
            for j in range(0, width, LANES):
                add_to(out, t, j, share * load(h, s, j))
        activate(out, start, stop, own_weight, bias_row, dropout, seed)
        start, first = stop, last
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
    edges: ndarray,
    member: ndarray,
    mask: ndarray,
    dropout: float,
) -> tuple[ndarray, ndarray, ndarray]:
    """The gradients of `h`, of `weight` (its last three rows) and of `mask`."""
    width, bias_row = out.shape[1], weight.shape[1] - 1
    grad_h, inner = matrix(len(h), width), matrix(len(h), width)
    grad_node, grad_attention = matrix(len(h), 4 * HEADS), matrix(len(edges), HEADS)
    grad_weight, grad_mask = np.zeros(weight.shape, np.float32), np.zeros(len(mask), np.float32)
    start = first = 0
    for graph in range(len(nodes)):
        stop, last = start + nodes[graph], first + edge_counts[graph]
        own_weight, own_grad = weight[member[graph]], grad_weight[member[graph]]
        span = range(np.uint64(first), np.uint64(last))
        deactivate(grad, out, start, stop, inner, own_grad, bias_row, dropout)

        # Through the weighted sum. `grad_node` counts from the graph's first node, like `inner`; its SCRATCH gathers
        # the attention-weighted mean of the attention's gradient, which the softmax subtracts.
        for i in range(start, stop):
            share, gradient = load_heads(node, i, OWN), _dot(inner, i - start, h, i)
            store(grad_node, i - start, OWN, gradient)
            store(grad_node, i - start, SCRATCH, share * gradient)
            for j in range(0, width, LANES):
                store(grad_h, i, j, share * load(inner, i - start, j))
        for e in span:
            s, t = edges[e, 0], edges[e, 1]
            share, gradient = load_heads(attention, e, 0), _dot(inner, t, h, start + s)
            masked = share
            if len(mask):
                grad_mask[e] = total(share * gradient)
                masked, gradient = share * mask[e], gradient * mask[e]
            store(grad_attention, e - first, 0, gradient)
            add_to(grad_node, t, SCRATCH, share * gradient)
            for j in range(0, width, LANES):
                add_to(grad_h, start + s, j, masked * load(inner, t, j))

        # Through the softmax and the leaky ReLU.
        for i in range(start, stop):
            centred = load_heads(grad_node, i - start, OWN) - load_heads(grad_node, i - start, SCRATCH)
            gradient = _leaky(node, i, i, load_heads(node, i, OWN) * centred)
            store(grad_node, i - start, SOURCE, gradient)
            store(grad_node, i - start, TARGET, gradient)
        for e in span:
            s, t = edges[e, 0], edges[e, 1]
            centred = load_heads(grad_attention, e - first, 0) - load_heads(grad_node, t, SCRATCH)
            gradient = _leaky(node, start + s, start + t, load_heads(attention, e, 0) * centred)
            add_to(grad_node, s, SOURCE, gradient)
            add_to(grad_node, t, TARGET, gradient)

        # Through the scores.
        for j in range(0, width, LANES):
            att_src, att_dst = load(own_weight, bias_row - 2, j), load(own_weight, bias_row - 1, j)
            grad_src = grad_dst = zeros()
            for i in range(start, stop):
                as_source, as_target = (
                    load_heads(grad_node, i - start, SOURCE),
                    load_heads(grad_node, i - start, TARGET),
                )
                add_to(grad_h, i, j, as_source * att_src + as_target * att_dst)
                grad_src, grad_dst = grad_src + as_source * load(h, i, j), grad_dst + as_target * load(h, i, j)
            add_to(own_grad, bias_row - 2, j, grad_src)
            add_to(own_grad, bias_row - 1, j, grad_dst)
        start, first = stop, last
    return grad_h, grad_weight, grad_mask

"""Aggregation with weights that follow from degrees alone: GCN's and GraphSAGE's.

out[t] = own[t] * h[t, root:] + the sum over edges s -> t of share[e] * h[s]. GraphSAGE's `h` is twice as wide as the
output, with the root's projection in its second half; GCN's root is column 0.
"""

import numpy as np
from numpy import ndarray

from xsteal.kernels.activation import activate, deactivate
from xsteal.kernels.simd import LANES, add_to, kernel, load, matrix, store, total, zeros


@kernel
def shares(nodes: ndarray, edge_counts: ndarray, edges: ndarray, count: int, mean: bool) -> tuple[ndarray, ndarray]:
    """Each node's weight on itself and each edge's weight: a mean of neighbours, or else GCN's normalisation."""
    own, share, degree = np.empty(count, np.float32), np.empty(len(edges), np.float32), np.zeros(count, np.int32)
    one, start, first = np.float32(1), 0, 0
    for graph in range(len(nodes)):
        for e in range(first, first + edge_counts[graph]):
            degree[np.uint64(start + edges[e, 1])] += mean or edges[e, 0] != edges[e, 1]
        start, first = start + nodes[graph], first + edge_counts[graph]
    for i in range(count):
        own[i] = one / np.float32(degree[i]) if mean else one / np.sqrt(np.float32(degree[i] + 1))
    start = first = 0
    for graph in range(len(nodes)):
        for e in range(first, first + edge_counts[graph]):
            s, t = np.uint64(start + edges[e, 0]), np.uint64(start + edges[e, 1])
            share[e] = own[t] if mean else own[s] * own[t] * np.float32(s != t)
        start, first = start + nodes[graph], first + edge_counts[graph]
    for i in range(count):
        own[i] = one if mean else own[i] * own[i]
    return own, share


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
    own: ndarray,
    share: ndarray,
) -> tuple[ndarray]:
    """The layer's output. `backward` needs nothing else saved."""
    root, out = h.shape[1] - width, matrix(len(h), width)
    start = first = 0
    for graph in range(len(nodes)):
        stop, last = start + nodes[graph], first + edge_counts[graph]
        for j in range(0, width, LANES):
            for i in range(start, stop):
                store(out, i, j, own[i] * load(h, i, root + j))
            for e in range(np.uint64(first), np.uint64(last)):
                factor = share[e] * mask[e] if len(mask) else share[e]
                add_to(out, start + edges[e, 1], j, factor * load(h, start + edges[e, 0], j))
        activate(out, start, stop, weight[member[graph]], weight.shape[1] - 1, dropout, seed)
        start, first = stop, last
    return (out,)


@kernel
def backward(
    grad: ndarray,
    h: ndarray,
    weight: ndarray,
    out: ndarray,
    nodes: ndarray,
    edge_counts: ndarray,
    edges: ndarray,
    member: ndarray,
    mask: ndarray,
    dropout: float,
    own: ndarray,
    share: ndarray,
) -> tuple[ndarray, ndarray, ndarray]:
    """The gradients of `h`, of `weight` (the bias alone) and of `mask`."""
    width = out.shape[1]
    root, grad_h, inner = h.shape[1] - width, matrix(len(h), h.shape[1]), matrix(len(h), width)
    grad_weight, grad_mask = np.zeros(weight.shape, np.float32), np.zeros(len(mask), np.float32)
    start = first = 0
    for graph in range(len(nodes)):
        stop, last = start + nodes[graph], first + edge_counts[graph]
        deactivate(grad, out, start, stop, inner, grad_weight[member[graph]], weight.shape[1] - 1, dropout)
        for j in range(0, width, LANES):
            for i in range(start, stop):
                if root:
                    store(grad_h, i, j, zeros())
                store(grad_h, i, root + j, own[i] * load(inner, i - start, j))
            for e in range(np.uint64(first), np.uint64(last)):
                source, message = start + edges[e, 0], load(inner, edges[e, 1], j)
                factor = share[e]
                if len(mask):
                    grad_mask[e] += factor * total(message * load(h, source, j))
                    factor *= mask[e]
                add_to(grad_h, source, j, factor * message)
        start, first = stop, last
    return grad_h, grad_weight, grad_mask

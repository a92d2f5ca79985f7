"""Mean pooling and the linear classifier. `weight` is [members, classes, width + 1], with the bias last."""

import numpy as np
from numpy import ndarray

from xsteal.kernels.simd import LANES, add_to, kernel, load, matrix, store, total, zeros


@kernel
def forward(h: ndarray, weight: ndarray, nodes: ndarray, member: ndarray) -> tuple[ndarray, ndarray]:
    """The logits, and each graph's mean row."""
    width, classes = h.shape[1], weight.shape[1]
    logits, pooled = matrix(len(nodes), classes), matrix(len(nodes), width)
    start = 0
    for graph in range(len(nodes)):
        stop, own = start + nodes[graph], weight[member[graph]]
        for j in range(0, width, LANES):
            rows = zeros()
            for i in range(start, stop):
                rows = rows + load(h, i, j)
            store(pooled, graph, j, rows * (1 / max(stop - start, 1)))
        for c in range(classes):
            products = zeros()
            for j in range(0, width, LANES):
                products = products + load(pooled, graph, j) * load(own, c, j)
            logits[graph, c] = total(products) + own[c, width]
        start = stop
    return logits, pooled


@kernel
def backward(
    grad: ndarray, pooled: ndarray, weight: ndarray, nodes: ndarray, member: ndarray, count: int
) -> tuple[ndarray, ndarray]:
    """The gradients of `h`, which has `count` rows, and of `weight`."""
    width, classes = pooled.shape[1], weight.shape[1]
    grad_h, grad_weight = matrix(count, width), np.zeros(weight.shape, np.float32)
    start = 0
    for graph in range(len(nodes)):
        stop, own, own_grad = start + nodes[graph], weight[member[graph]], grad_weight[member[graph]]
        for j in range(0, width, LANES):
            row = zeros()
            for c in range(classes):
                row = row + grad[graph, c] * load(own, c, j)
                add_to(own_grad, c, j, grad[graph, c] * load(pooled, graph, j))
            row = row * (1 / max(stop - start, 1))
            for i in range(start, stop):
                store(grad_h, i, j, row)
        for c in range(classes):
            own_grad[c, width] += grad[graph, c]
        start = stop
    return grad_h, grad_weight

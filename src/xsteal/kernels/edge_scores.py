"""PGExplainer's last layer: relu(hidden[source] + hidden[target]) · weight for each edge. `weight` is one row."""

import numpy as np
from numpy import ndarray

from xsteal.kernels.simd import LANES, add_to, if_above, kernel, load, maximum, store, total, zero_matrix, zeros


@kernel
def forward(hidden: ndarray, weight: ndarray, edge_index: ndarray) -> ndarray:
    scores = np.zeros(edge_index.shape[1], np.float32)
    for j in range(0, hidden.shape[1], LANES):
        for e in range(len(scores)):
            both = load(hidden, edge_index[0, e], j) + load(hidden, edge_index[1, e], j)
            scores[e] += total(maximum(0.0, both) * load(weight, 0, j))
    return scores


@kernel
def backward(grad: ndarray, hidden: ndarray, weight: ndarray, edge_index: ndarray) -> tuple[ndarray, ndarray]:
    grad_hidden, grad_weight = zero_matrix(len(hidden), hidden.shape[1]), zero_matrix(1, hidden.shape[1])
    for j in range(0, hidden.shape[1], LANES):
        sums = zeros()
        for e in range(len(grad)):
            source, target = edge_index[0, e], edge_index[1, e]
            both = load(hidden, source, j) + load(hidden, target, j)
            sums = sums + grad[e] * maximum(0.0, both)
            gradient = if_above(both, 0.0, grad[e] * load(weight, 0, j), 0.0)
            add_to(grad_hidden, source, j, gradient)
            add_to(grad_hidden, target, j, gradient)
        store(grad_weight, 0, j, sums)
    return grad_hidden, grad_weight

"""What ends every layer: bias, ReLU and dropout, on one graph's rows while they are in the cache."""

import numpy as np
from numpy import ndarray

from xsteal.kernels.simd import LANES, add_to, if_above, inline, load, maximum, noise, store, zeros


@inline
def activate(out: ndarray, start: int, stop: int, weight: ndarray, bias_row: int, dropout: float, seed: int) -> None:
    width, gain = out.shape[1], np.float32(1 / (1 - dropout))
    for j in range(0, width, LANES):
        bias = load(weight, bias_row, j)
        for i in range(start, stop):
            value = maximum(0.0, load(out, i, j) + bias)
            if dropout > 0:
                value = if_above(dropout, noise(seed + i * width + j), 0.0, value * gain)
            store(out, i, j, value)


@inline
def deactivate(
    grad: ndarray, out: ndarray, start: int, stop: int, inner: ndarray, grad_weight: ndarray, row: int, dropout: float
) -> None:
    """Write the gradient before `activate` to the first rows of `inner`, and add the bias's to `grad_weight[row]`."""
    gain = np.float32(1 / (1 - dropout))
    for j in range(0, out.shape[1], LANES):
        grad_bias = zeros()
        for i in range(start, stop):
            value = if_above(load(out, i, j), 0.0, load(grad, i, j) * gain, 0.0)
            store(inner, i - start, j, value)
            grad_bias = grad_bias + value
        add_to(grad_weight, row, j, grad_bias)

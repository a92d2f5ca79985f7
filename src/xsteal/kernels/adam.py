"""One step of Adam on one tensor."""

import numpy as np
from numpy import ndarray

from xsteal.kernels.simd import kernel

BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


@kernel
def step(value: ndarray, grad: ndarray, mean: ndarray, square: ndarray, count: int, lr: float, decay: float) -> None:
    """The `count`-th update of the flat `value` and its two moments, with L2 weight decay."""
    gradients = grad.ravel()
    rate, unbias = np.float32(lr / (1 - BETA_1**count)), np.float32((1 - BETA_2**count) ** -0.5)
    for i in range(len(value)):
        gradient = gradients[i] + np.float32(decay) * value[i]
        first = mean[i] + np.float32(1 - BETA_1) * (gradient - mean[i])
        second = np.float32(BETA_2) * square[i] + np.float32(1 - BETA_2) * gradient * gradient
        mean[i], square[i] = first, second
        value[i] -= rate * first / (np.sqrt(second) * unbias + np.float32(EPSILON))

"""Fused CPU kernels, in Numba.

Each one sits beneath a plain torch form of the same operation, which defines it, runs on CUDA and is what the tests
compare it with. Nothing here needs reading to understand or extend xsteal.

Kernels take NumPy views of tensors, and check no bounds beyond `checks.py`. `nodes` and `edge_counts` hold each
graph's size, `edges` is numbered within each graph, and `member` tells which of a stack's models each graph goes
through. An empty array stands for an absent mask.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from torch import Tensor

# glibc hands freed blocks back to the system, and page faults on the next ones then cost more than the arithmetic.
# Freeing one large block raises its thresholds to that size (see "dynamic mmap threshold" in mallopt(3)).
np.empty(31 * 2**20, np.uint8)

_enabled = True


def apply_to(tensor: Tensor) -> bool:
    """Whether operations on this tensor go through the kernels."""
    return _enabled and tensor.is_cpu


@contextmanager
def disabled() -> Iterator[None]:
    """Run the plain torch forms on the CPU too, in every thread. They allow float64 and second derivatives."""
    global _enabled
    before, _enabled = _enabled, False
    try:
        yield
    finally:
        _enabled = before

"""The paper's guarantees."""

import math
from typing import Any

from torch import Tensor


def hoeffding_probability(samples: int, error: float) -> float:
    """Theorem 3.1, Eq. 5: at most this often is a sensitivity estimate off by `error` or more."""
    return min(1.0, 2 * math.exp(-samples * error**2 / 2))


def hoeffding_error(samples: int, risk: float) -> float:
    """Theorem 3.1, Eq. 6: with probability 1 − `risk`, an estimate is within this much of the true sensitivity."""
    return math.sqrt(2 * math.log(2 / risk) / samples)


def search_query_bound(candidates: Tensor | int, steps: Tensor | int, samples: int, explained: bool) -> Any:
    """Appendix H: the most queries that Phase 2 sends for one graph with at most `candidates` candidates a step.

    It is 1 + T(1 + 2 n_e C) labels, and T explanations if it asks for them. T is T_max: the appendix's ⌈Δ/k⌉ does
    not hold when a step flips fewer than k edges. Tensors of counts give a tensor of bounds.
    """
    return 1 + steps * (1 + explained + 2 * samples * candidates)

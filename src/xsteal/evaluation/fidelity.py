"""How well a surrogate's labels agree with the victim's."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from xsteal.graphs import ragged
from xsteal.randomness import Stream


@dataclass(frozen=True)
class Fidelity:
    value: float
    low: float
    high: float


def fidelity(victim: Tensor, surrogate: Tensor) -> Fidelity | None:
    """The mean agreement over the classes that the victim predicts, with a 95% interval. None for one class.

    Each class gets an exact (Clopper-Pearson) interval, and their half-widths add in quadrature (MOVER). Unlike a
    normal or bootstrap interval, it keeps its width when a class is tiny or every graph agrees.
    """
    from scipy.special import betaincinv  # A bad setting is told sooner without it.

    sizes, hits = victim.bincount(), victim[victim == surrogate].bincount(minlength=int(victim.max()) + 1)
    n, k = sizes[sizes > 0].cpu().numpy(), hits[sizes > 0].cpu().numpy()
    if len(n) < 2:
        return None
    rate = k / n
    low = np.where(k > 0, betaincinv(k, n - k + 1, 0.025), 0)
    high = np.where(k < n, betaincinv(k + 1, n - k, 0.975), 1)
    below, above = (float(np.linalg.norm(end - rate)) / len(n) for end in (low, high))
    value = float(rate.mean())
    return Fidelity(value, value - below, value + above)


def balanced_subsample(victim: Tensor) -> Tensor:
    """The paper's test set, as a mask: equally many graphs of each predicted class, the same ones in every run."""
    sizes, luck = victim.bincount(), Stream(0).child("subsample").bits(torch.arange(len(victim), device=victim.device))
    return ragged.ranks(luck, victim) < sizes[sizes > 0].min()


def share(hits: Tensor) -> float:
    return int(hits.sum()) / len(hits)

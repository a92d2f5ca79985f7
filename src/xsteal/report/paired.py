"""Whether one method's fidelity really differs from another's."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import hypot, sqrt
from statistics import fmean, stdev

from scipy.special import stdtrit

from xsteal.report.cells import Cell


class Verdict(StrEnum):
    ONE_SEED = "one seed: cannot tell"
    SEED_NOISE = "within noise"
    TEST_NOISE = "within test noise"
    CLEAR = "beyond noise"


@dataclass(frozen=True)
class Difference:
    mean: float
    margin: float | None  # the half-width of a 95% t interval over seeds
    verdict: Verdict


def difference(cell: Cell, reference: Cell) -> Difference | None:
    """The cell's fidelity less the reference's, over the seeds that both have. None if they share none.

    Seeds share one test split, so their agreeing does not show that other graphs would. A clear difference must also
    exceed the two test-split intervals, added in quadrature. That treats them as independent, which errs on the
    cautious side.
    """
    ours, theirs = cell.by_seed("fidelity"), reference.by_seed("fidelity")
    seeds = sorted(ours.keys() & theirs.keys())
    if not seeds:
        return None
    gains = [ours[seed] - theirs[seed] for seed in seeds]
    mean, margin = mean_and_margin(gains)
    if margin is None:
        return Difference(mean, None, Verdict.ONE_SEED)
    if abs(mean) <= margin:
        return Difference(mean, margin, Verdict.SEED_NOISE)
    better, worse = (cell, reference) if mean > 0 else (reference, cell)
    test_noise = hypot(_reach(better, "fidelity_low", seeds), _reach(worse, "fidelity_high", seeds))
    return Difference(mean, margin, Verdict.CLEAR if abs(mean) > test_noise else Verdict.TEST_NOISE)


def mean_and_margin(values: Sequence[float]) -> tuple[float, float | None]:
    """The mean, and the half-width of its 95% t interval if there are two values or more."""
    count = len(values)
    return fmean(values), float(stdtrit(count - 1, 0.975)) * stdev(values) / sqrt(count) if count > 1 else None


def _reach(cell: Cell, end: str, seeds: list[int]) -> float:
    return fmean(abs(cell.by_seed(end)[seed] - cell.by_seed("fidelity")[seed]) for seed in seeds)

"""Reading numbers of queries off curves of fidelity against queries."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from xsteal import record
from xsteal.report.files import read_tables
from xsteal.report.runs import Run


@dataclass(frozen=True, eq=False)
class Curve:
    """The closest fit that never falls, so that neither one lucky point nor one dip decides a reading."""

    queries: np.ndarray
    fidelity: np.ndarray

    @staticmethod
    def of(runs: Sequence[Run], figure: str = "fidelity") -> "Curve | None":
        """Through the points of all these runs. A run with no curve has its result as its one point."""
        with_curve = [run for run in runs if (run.folder / record.TRAJECTORY).exists()]
        ends = [(run["queries"], run[figure]) for run in runs if run not in with_curve]
        tables = [pd.DataFrame(ends, columns=["queries", figure], dtype=float)]
        tables += [read_tables(with_curve, record.TRAJECTORY, ["queries", figure])] if with_curve else []
        points = pd.concat(tables).dropna().groupby("queries")[figure].agg(["mean", "size"])
        if points.empty:
            return None
        return Curve(points.index.to_numpy(), isotonic_regression(points["mean"], weights=points["size"]).x)

    def queries_for(self, level: float) -> float | None:
        """Interpolated on a log scale. None if it never gets there; its first point if it starts there."""
        after = int(np.searchsorted(self.fidelity, level - 1e-12))
        if after == len(self.fidelity):
            return None
        near = slice(max(after - 1, 0), after + 1)
        return float(np.exp(np.interp(level, self.fidelity[near], np.log(self.queries[near]))))


def log_cost_ratio(curve: Curve, reference: Curve) -> float | None:
    """log(its queries / the reference's) at equal fidelity: averaged over the upper half of the range both span."""
    low, high = (pick(it.fidelity[end] for it in (curve, reference)) for pick, end in ((max, 0), (min, -1)))
    if high <= low:
        return None
    costs = [[it.queries_for(level) for it in (curve, reference)] for level in np.linspace((low + high) / 2, high, 10)]
    ours, theirs = np.log(np.array(costs, dtype=float)).T
    return float((ours - theirs).mean())

"""Fidelity as the training set grows (the paper's Figures 5 and 8)."""

from collections.abc import Iterator, Sequence

import pandas as pd

from xsteal import record
from xsteal.report import charts
from xsteal.report.cells import Cell, cells_of
from xsteal.report.document import Plot, Section
from xsteal.report.files import read_tables
from xsteal.report.runs import Run


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    cells = cells_of([run for run in runs if run.ok and (run.folder / record.TRAJECTORY).exists()])
    if not (curves := [curve for curve in map(_curve, cells) if len(curve)]):
        return
    points = pd.concat(curves)
    spread = "mean and standard deviation over the seeds that reached each size."
    by_size = charts.curves(points, "n_train", "Training graphs")
    by_queries = charts.curves(points, "queries", "Queries sent (log scale)", log=True)
    plots = [
        Plot("growth_by_size", f"Fidelity against the training set's size: {spread}", by_size),
        Plot("growth_by_queries", "The same surrogates, against the queries that their graphs cost.", by_queries),
    ]
    lead = "Each attack runs once, and a surrogate is fitted to each of several heads of its training set."
    yield Section("growth", "Figures 5 and 8: training size", lead, plots)


def _curve(cell: Cell) -> pd.DataFrame:
    rows = read_tables(cell.runs, record.TRAJECTORY, ["n_train", "queries", "fidelity"]).dropna()
    means = {name: (name, "mean") for name in ("queries", "fidelity")}
    curve = rows.groupby("n_train").agg(**means, spread=("fidelity", "std")).reset_index()
    return curve.assign(panel=str(cell.subject), method=[cell.method] * len(curve))

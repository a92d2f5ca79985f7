"""Fidelity as the training set grows (the paper's Figures 5 and 8)."""

from collections.abc import Iterator, Sequence

import pandas as pd

from xsteal import record
from xsteal.report import charts
from xsteal.report.cells import Cell, cells_of
from xsteal.report.document import Plot, Section
from xsteal.report.files import read_tables
from xsteal.report.runs import Run

_SHOWN_ELSEWHERE = ("audit", "leakage", "equal_queries")
_SPREAD = "mean and standard deviation over the seeds that reached each size."


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    cells = cells_of([run for run in runs if _has_curve(run) and run.preset not in _SHOWN_ELSEWHERE])
    plots = [by_queries("growth_by_queries", cells, "fidelity")]
    if not (points := _points(cells, "fidelity")).empty and not points.n_train.equals(points.queries):
        by_size = charts.curves(points, "n_train", "Training graphs")
        plots.insert(0, Plot("growth_by_size", f"Fidelity against the training set's size: {_SPREAD}", by_size))
    lead = "Each attack runs once, and a surrogate is fitted to each of several heads of its training set."
    yield Section("growth", "Figures 5 and 8: training size", lead, [plot for plot in plots if plot])


def by_queries(name: str, cells: Sequence[Cell], figure: str) -> Plot | None:
    if (points := _points(cells, figure)).empty:
        return None
    chart = charts.curves(points, "queries", "Queries sent (log scale)", log=True)
    return Plot(name, f"Fidelity against the queries that the training set cost: {_SPREAD}", chart)


def _has_curve(run: Run) -> bool:
    return run.ok and (run.folder / record.TRAJECTORY).exists()


def _points(cells: Sequence[Cell], figure: str) -> pd.DataFrame:
    curves = [_curve(cell, runs, figure) for cell in cells if (runs := list(filter(_has_curve, cell.runs)))]
    return pd.concat([curve for curve in curves if len(curve)] or [pd.DataFrame()])


def _curve(cell: Cell, runs: Sequence[Run], figure: str) -> pd.DataFrame:
    rows = read_tables(runs, record.TRAJECTORY, ["n_train", "queries", figure]).dropna()
    curve = rows.groupby("n_train").agg(queries=("queries", "mean"), fidelity=(figure, "mean"), spread=(figure, "std"))
    return curve.reset_index().assign(panel=str(cell.subject), method=[cell.method] * len(curve))

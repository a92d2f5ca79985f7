"""A comparison's two figures: fidelity by method (the paper's Figures 3, 6 and 7), and against queries."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from xsteal.report import charts
from xsteal.report.cells import Cell
from xsteal.report.document import Plot
from xsteal.report.grid import departure_notes
from xsteal.report.names import joined
from xsteal.report.runs import grouped
from xsteal.report.sections.fidelity_tables import in_paper

_MEAN: dict[str, Any] = {"marker": "o", "markersize": 5.5, "linestyle": ""}
_SEED: dict[str, Any] = {"marker": "|", "markersize": 7, "linestyle": ""}
_INTERVAL: dict[str, Any] = {"linewidth": 5, "alpha": 0.2, "solid_capstyle": "butt"}
_PAPER: dict[str, Any] = {"marker": "D", "linestyle": "", "markerfacecolor": "none", "color": charts.INK}


def by_method(name: str, cells: Sequence[Cell], table: int | None) -> Plot | None:
    scored = {cell.subject for cell in cells if cell.values("fidelity")}
    if not scored:
        return None
    subjects = grouped((cell for cell in cells if cell.subject in scored), lambda cell: cell.subject)
    looks = charts.looks(cell.method for cell in cells)
    figure, places = charts.panels(list(subjects), 0.65 + 0.21 * len(looks), "Fidelity (%)", sharey=True)
    places[0].set_yticks(range(len(looks)), list(map(str, looks)))
    places[0].set_ylim(len(looks) - 0.5, -0.5)
    for axes, row in zip(places, subjects.values(), strict=True):
        for cell in row:
            height, colour = list(looks).index(cell.method), looks[cell.method]["color"]
            if (mean := cell.mean("fidelity")) is not None:
                interval = [cell.mean(end) or 0 for end in ("fidelity_low", "fidelity_high")]
                for shares, look in ((interval, _INTERVAL), (cell.values("fidelity"), _SEED), ([mean], _MEAN)):
                    axes.plot([100 * share for share in shares], [height] * len(shares), color=colour, **look)
            if (theirs := in_paper(cell, table)) is not None:
                axes.plot(theirs, height, **_PAPER)
            if gaps := cell.gaps("fidelity"):
                axes.text(0.02, height - 0.1, gaps, transform=axes.get_yaxis_transform(), size=7, color=charts.ORANGE)
    keys = {"mean": _MEAN, "a seed": _SEED, "95% test interval": _INTERVAL}
    compared = [run for cell in cells if in_paper(cell, table) is not None for run in cell.runs]
    departs = departure_notes(compared)
    keys |= {"paper" + " (other settings)" * bool(departs): _PAPER} if compared else {}
    charts.add_legend(figure, {key: {"color": charts.GREY} | look for key, look in keys.items()})
    return Plot(name, " ".join(["Fidelity by method. Each panel has its own scale.", *departs]), figure)


def by_queries(name: str, cells: Sequence[Cell]) -> Plot | None:
    """Cells that differ only in their cap on queries are joined by a line."""
    points = [
        {"panel": _without_cap(cell), "method": cell.method, "spread": cell.spread("fidelity")}
        | {figure: cell.mean(figure) for figure in ("queries", "fidelity")}
        for cell in cells
        if cell.values("fidelity")
    ]
    if len(points) < 2:
        return None
    figure = charts.curves(pd.DataFrame(points), "queries", "Queries sent (log scale)", log=True)
    caption = "Fidelity against the queries really sent: mean and standard deviation over seeds. Up and left is better."
    return Plot(f"{name}_queries", caption, figure)


def _without_cap(cell: Cell) -> str:
    kept = (part for part in cell.subject.variant.split(", ") if not part.startswith("budget.queries="))
    return str(cell.subject._replace(variant=joined(*kept)))

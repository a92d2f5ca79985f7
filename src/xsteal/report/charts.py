"""Small multiples in one style: an attack keeps its colour, and an explainer its marker, in every figure."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, cycle
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from xsteal.report.cells import Method
from xsteal.report.names import short

INK, GREY, BLUE, ORANGE = "#1f2933", "#7b8794", "#0072b2", "#d55e00"
STYLE: Any = {
    "font.size": 8.5,
    "text.parse_math": False,  # A dollar sign in a user's name is only that.
    "text.color": INK,
    "axes.edgecolor": "#b8c0c8",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.axisbelow": True,
    "grid.color": "#e9ecef",
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "lines.markersize": 4.5,
    "lines.linewidth": 1.3,
    "legend.frameon": False,
    "pdf.fonttype": 42,
}

_COLOURS = {
    "shadow": "#52606d",
    "non_boundary": "#e69f00",
    "egsteal_bb": "#cc79a7",
    "boundary": BLUE,
    "hybrid": "#009e73",
    "active": "#b2182b",
}
_SPARE_COLOURS = (ORANGE, "#56b4e9", "#6a3d9a", "#8c6d31", "#000000", "#009e73", BLUE)
_MARKS = {"none": ("s", "-"), "gnn": ("o", "-"), "pg": ("^", "--")}
_SPARE_MARKS = (("v", ":"), ("P", "-."), ("X", ":"), ("*", "-."))
_ACROSS = 4


def looks(methods: Iterable[Method]) -> dict[Method, dict[str, Any]]:
    """The keywords with which to plot each method."""
    colours = {(name + flips, ""): colour for name, colour in _COLOURS.items() for flips in ("", "_all_flips")}
    marks, known, chosen = dict(_MARKS), len(colours), {}
    for method in sorted(set(methods), key=Method.order):
        spare_colour = _SPARE_COLOURS[(len(colours) - known) % len(_SPARE_COLOURS)]
        spare_mark = _SPARE_MARKS[(len(marks) - len(_MARKS)) % len(_SPARE_MARKS)]
        marker, line = marks.setdefault(method.explainer, spare_mark)
        colour = colours.setdefault((method.attack, method.variant), spare_colour)
        chosen[method] = {"color": colour, "marker": marker, "linestyle": line}
    if len(chosen) > 2 and len({(method.attack, method.variant) for method in chosen}) == 1:
        for method, colour in zip(chosen, cycle((INK, BLUE, "#009e73", GREY, "#56b4e9", "#e69f00", "#b2182b"))):
            chosen[method]["color"] = colour  # Only the explainers differ, so colour is free to tell them apart.
    return chosen


def panels(titles: Sequence[object], height: float, x: str, y: str = "", **shared: Any) -> tuple[Figure, list[Axes]]:
    """A titled panel for each of `titles`, in rows."""
    rows = -(-len(titles) // _ACROSS)
    columns = -(-len(titles) // rows)
    figure = Figure(figsize=(max(2.3 * columns + 1.2, 6.0), height * rows + 0.6), layout="constrained")
    places = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for number, (axes, title) in enumerate(zip(places, titles, strict=False)):
        axes.set(title=textwrap.fill(str(title), 28), ylabel="" if number % columns else y)
        axes.set_xlabel(x if number + columns >= len(titles) else "")
        axes.locator_params(nbins=5)
        axes.grid(True)
    for axes in places[len(titles) :]:
        axes.remove()
    return figure, places[: len(titles)]


def add_legend(figure: Figure, keys: Mapping[Any, Mapping[str, Any]]) -> None:
    handles, labels = [Line2D([], [], **look) for look in keys.values()], list(map(str, keys))
    inches = sorted((0.7 + 0.07 * len(label) for label in labels), reverse=True)
    across = sum(width <= figure.get_figwidth() for width in accumulate(inches[:_ACROSS]))
    figure.legend(handles, labels, loc="outside lower center", ncols=max(across, 1))


def curves(points: pd.DataFrame, x: str, x_label: str, log: bool = False) -> Figure:
    """Fidelity against column `x`, from rows that also have a panel, a method and a spread."""
    by_panel, look = points.groupby("panel", sort=False), looks(points.method)
    figure, places = panels([title for title, _ in by_panel], 2.2, x_label, "Fidelity (%)")
    for axes, (_, rows) in zip(places, by_panel, strict=True):
        for method, keywords in look.items():
            line = rows[[each == method for each in rows.method]].sort_values(x, kind="stable")
            middle, spread = 100 * line.fidelity.astype(float), 100 * line.spread.astype(float).fillna(0)
            axes.plot(line[x], middle, markersize=3 if len(line) > 5 else 5, **keywords)
            axes.vlines(line[x], middle - spread, (middle + spread).clip(upper=100), keywords["color"], alpha=0.3)
        if log:
            axes.set(xscale="log", xlim=(max(rows[x].min(), 1) / 2, max(rows[x].max(), 5 * rows[x].min(), 2) * 2))
        steps = (1, 3) if rows[x].max() < 30 * rows[x].min() else (1,)  # A short log axis needs more than one tick.
        count_axis(axes, steps if log else None)
    add_legend(figure, look)
    return figure


def count_axis(axes: Axes, log_steps: Sequence[int] | None) -> None:
    """Short whole numbers along the x axis. On a log axis, at these multiples of each power of ten."""
    axes.xaxis.set_major_locator(LogLocator(subs=log_steps, numticks=8) if log_steps else MaxNLocator(5, integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: short(value)))
    axes.xaxis.set_minor_locator(NullLocator())

"""What each explainer gives away, at equal queries."""

from collections.abc import Callable, Iterator, Sequence
from math import expm1

from xsteal.report.cells import Cell, cells_of
from xsteal.report.document import Entry, Section, Table, entries
from xsteal.report.grid import subject_entry
from xsteal.report.growth import Curve, log_cost_ratio
from xsteal.report.names import joined, label, percent, signed
from xsteal.report.paired import mean_and_margin
from xsteal.report.runs import Run, grouped, mean, share_of_queries
from xsteal.report.sections.trajectories import by_queries

_FIGURE = "fidelity_all"
_CONTROLS = ("none", "random")
_HEADER = (
    *("Explainer", "Fidelity (%)", "Gain over none", "Gain over random"),
    *("Queries saved (%), none", "Queries saved (%), random", "Repeatability (%)", "Faithfulness"),
    "Masks wanted (%)",
)
_LEAD = (
    "The attack is not told which explainer it faces, and drops the masks once they prove to be of no "
    "help. Fidelity here is on all graphs that it was not given."
)
_NOTES = (
    "Gains are points of fidelity at the last query, paired by seed, ± a 95% t interval; bold ones exclude 0. Queries "
    "saved compares the two curves at equal fidelity, over the upper half of the range that both span, with its 95% "
    "interval below. Repeatability is the share of nodes on which two masks of a graph agree (chance: about 50). "
    "Faithfulness runs from −1 to 1, and is 0 for a random mask. Masks wanted is the share of queries sent before "
    "the attack gave up on them.",
)

Measure = Callable[[Run, Run], float | None]


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    if not (cells := cells_of([run for run in runs if run.preset == "leakage"])):
        return
    by_method = grouped(cells, lambda cell: cell.method)
    overall = [_row(same, cells) for same in by_method.values()]
    each = [[subject_entry(cell.subject), *_row([cell], cells)] for cell in cells]
    pooled = "Every data set and seed counts as one pair."
    parts = [
        Table("leakage", "Over all data sets", entries(*_HEADER), overall, [pooled, *_NOTES]),
        by_queries("leakage_curves", cells, _FIGURE),
        Table("leakage_details", "By data set", entries("Data set", *_HEADER), each, _NOTES, 2, folded=True),
    ]
    yield Section("leakage", "What explanations leak", _LEAD, [part for part in parts if part])


def _row(cells: Sequence[Cell], everything: Sequence[Cell]) -> list[Entry]:
    """For cells of one method."""
    method, runs = cells[0].method, [run for cell in cells for run in cell.finished]

    def against(control: str, measure: Measure) -> list[float]:
        pairs = [pair for cell in cells for pair in _pairs(cell, control, everything)]
        return [value for pair in pairs if (value := measure(*pair)) is not None]

    faithfulness = mean(runs, "explanations_faithfulness")
    return [
        Entry(label("explainer", method.explainer) or "none", method.variant.split(", ")),
        Entry(percent(mean(runs, _FIGURE)), alert=joined(*{cell.gaps(_FIGURE) for cell in cells})),
        *(_gain(against(control, _more_fidelity)) for control in _CONTROLS),
        *(_saving(against(control, _more_queries)) for control in _CONTROLS),
        Entry(percent(mean(runs, "explanations_repeatability"))),
        Entry("–" if faithfulness is None else signed(faithfulness, ".2f")),
        Entry("–" if method.explainer == "none" else percent(share_of_queries(runs, "explanations"))),
    ]


def _pairs(cell: Cell, control: str, cells: Sequence[Cell]) -> Iterator[tuple[Run, Run]]:
    """Each of the cell's runs with the control's run of the same seed."""
    for other in cells:
        if other is not cell and (other.subject, other.method) == (
            cell.subject,
            cell.method._replace(explainer=control),
        ):
            theirs = {run["seed"]: run for run in other.finished}
            yield from ((run, theirs[run["seed"]]) for run in cell.finished if run["seed"] in theirs)


def _more_fidelity(run: Run, control: Run) -> float | None:
    return None if None in (run[_FIGURE], control[_FIGURE]) else run[_FIGURE] - control[_FIGURE]


def _more_queries(run: Run, control: Run) -> float | None:
    ours, theirs = (Curve.of([it], _FIGURE) for it in (run, control))
    return log_cost_ratio(ours, theirs) if ours and theirs else None


def _gain(gains: Sequence[float]) -> Entry:
    if not gains:
        return Entry("–")
    middle, margin = mean_and_margin(gains)
    if margin is None:
        return Entry(signed(100 * middle), ["one seed"])
    return Entry(f"{signed(100 * middle)} ± {percent(margin)}", strong=abs(middle) > margin)


def _saving(log_ratios: Sequence[float]) -> Entry:
    def saved(log_ratio: float) -> str:
        return signed(-100 * expm1(log_ratio), ".0f")

    if not log_ratios:
        return Entry("–")
    middle, margin = mean_and_margin(log_ratios)
    if margin is None:
        return Entry(saved(middle), ["one seed"])
    return Entry(saved(middle), [f"{saved(middle + margin)} to {saved(middle - margin)}"], strong=abs(middle) > margin)

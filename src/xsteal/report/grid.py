"""Cells as table entries, and tables with a row for each subject and a column for each method."""

from collections.abc import Callable, Iterable, Sequence

from xsteal.report.cells import Cell, Method, Subject
from xsteal.report.document import Entry, Table
from xsteal.report.names import joined, label, percent
from xsteal.report.published import departures
from xsteal.report.runs import Run, grouped

DEPARTS = "†"


def grid(name: str, title: str, cells: Sequence[Cell], entry: Callable[[Cell], Entry], notes: Sequence[str]) -> Table:
    methods = sorted({cell.method for cell in cells}, key=Method.order)
    rows = []
    for subject, row in grouped(cells, lambda cell: cell.subject).items():
        filled = {cell.method: entry(cell) for cell in row}
        rows.append([subject_entry(subject), *(filled.get(method, Entry()) for method in methods)])
    return Table(name, title, [Entry("Data set"), *map(method_entry, methods)], rows, notes)


def subject_entry(subject: Subject) -> Entry:
    return Entry(label("dataset", subject.dataset), [label("victim", subject.victim), *subject.variant.split(", ")])


def method_entry(method: Method) -> Entry:
    return Entry(label("attack", method.attack), [label("explainer", method.explainer), *method.variant.split(", ")])


def mean_and_spread(cell: Cell, figure: str) -> str:
    spread = cell.spread(figure)
    return percent(cell.mean(figure)) + ("" if spread is None else f" ± {percent(spread)}")


def paper_note(value: float | None, departs: object = False, form: str = ".1f") -> str:
    return "" if value is None else f"paper {value:{form}}{DEPARTS * bool(departs)}"


def departure_notes(runs: Iterable[Run], ignore: tuple[str, ...] = ()) -> list[str]:
    reasons = departures(runs, ignore)
    return [f"{DEPARTS} Not like for like. Unlike the paper's, these runs have {joined(*reasons)}."] if reasons else []

"""The paper's tables that count what an attack found: Tables 3, 6 and 11."""

from collections.abc import Iterator, Sequence

from xsteal.report.cells import Cell, cells_of
from xsteal.report.document import Entry, Section, Table, entries
from xsteal.report.grid import departure_notes, grid, mean_and_spread, paper_note, subject_entry
from xsteal.report.names import percent, span
from xsteal.report.published import departures, published
from xsteal.report.runs import Run, grouped

_MATCHED = ("table1", "table7", "table8")
_UNRELATED = ("surrogate.",)  # These counts are in before any surrogate is fitted.


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    choices = {
        _boundary_graphs: [run for run in runs if run.preset == "table2" and run["attack"] == "boundary_all_flips"],
        _training_sizes: [run for run in runs if run.preset in _MATCHED],
        _inherited_labels: [run for run in runs if run.preset == "table11"],
    }
    tables = [
        table(cells_of(chosen), departure_notes(chosen, _UNRELATED)) for table, chosen in choices.items() if chosen
    ]
    yield Section("counts", "What the attacks found", "The training sets, before any surrogate is fitted.", tables)


def _boundary_graphs(cells: Sequence[Cell], notes: list[str]) -> Table:
    rows = []
    for cell in cells:
        shadow, found = cell.mean("n_shadow"), cell.mean("boundary_graphs")
        rest, rate = (None, None) if shadow is None or found is None else (shadow - found, found / shadow)
        departs, row = departures(cell.runs, _UNRELATED), [subject_entry(cell.subject)]
        for measure, count in {"n_shadow": shadow, "boundary_graphs": found, "stable_graphs": rest}.items():
            theirs = published(3, measure, cell.subject.dataset, cell.subject.victim)
            row.append(Entry("–" if count is None else span([count]), [paper_note(theirs, departs, ",.0f")]))
        theirs = published(3, "boundary_rate", cell.subject.dataset, cell.subject.victim)
        notes_below = [paper_note(theirs, departs), cell.method.variant]
        rows.append([*row, Entry(percent(rate), notes_below, cell.gaps("boundary_graphs"))])
    header = entries("Data set", "Shadow graphs", "Boundary", "Non-boundary", "Rate (%)")
    return Table("table3", "Table 3: shadow graphs whose label one flip changes", header, rows, notes)


def _training_sizes(cells: Sequence[Cell], notes: list[str]) -> Table:
    rows = []
    for subject, row in grouped(cells, lambda cell: cell.subject).items():
        wanted, got = ([size for cell in row for size in cell.values(name)] for name in ("n_wanted", "n_train"))
        departs = departures((run for cell in row for run in cell.runs), _UNRELATED)
        theirs = paper_note(published(6, "n_train", subject.dataset, subject.victim), departs, ",.0f")
        gaps = "runs left out" if any(cell.gaps("n_train") for cell in row) else ""
        rows.append([subject_entry(subject), Entry(span(wanted), [theirs]), Entry(span(got), alert=gaps)])
    header = entries("Data set", "Matched size", "Trained on")
    return Table("table6", "Table 6: training-set sizes", header, rows, ["Ranges span seeds and methods.", *notes])


def _inherited_labels(cells: Sequence[Cell], notes: list[str]) -> Table:
    figure = "inherited_agreement"

    def entry(cell: Cell) -> Entry:
        subject, method = cell.subject, cell.method
        theirs = published(11, figure, subject.dataset, subject.victim, method.explainer, method.attack)
        note = paper_note(theirs, departures(cell.runs, _UNRELATED))
        return Entry(mean_and_spread(cell, figure), [note], cell.gaps(figure))

    return grid("table11", "Table 11: assumed labels that the victim agrees with (%)", cells, entry, notes)

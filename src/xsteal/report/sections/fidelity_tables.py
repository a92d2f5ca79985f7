"""A comparison's three tables: at a glance, in paired differences, and in full."""

from collections.abc import Mapping, Sequence

from xsteal.report.cells import Cell
from xsteal.report.document import Entry, Table, entries
from xsteal.report.grid import departure_notes, grid, mean_and_spread, method_entry, paper_note, subject_entry
from xsteal.report.names import percent, plural, short, signed, span
from xsteal.report.paired import Verdict, difference
from xsteal.report.published import departures, published
from xsteal.report.runs import grouped


def in_paper(cell: Cell, table: int | None, measure: str = "fidelity") -> float | None:
    return published(
        table, measure, cell.subject.dataset, cell.subject.victim, cell.method.explainer, cell.method.attack
    )


def summary(name: str, cells: Sequence[Cell], table: int | None) -> Table:
    rows = grouped(cells, lambda cell: cell.subject)

    def entry(cell: Cell) -> Entry:
        queries, rivals = cell.mean("queries"), [percent(other.mean("fidelity")) for other in rows[cell.subject]]
        scored = [float(text) for text in rivals if text != percent(None)]
        is_best = len(set(scored)) > 1 and percent(cell.mean("fidelity")) == f"{max(scored):.1f}"
        notes = _paper(cell, table, "fidelity"), "" if queries is None else f"{short(queries)} queries"
        return Entry(mean_and_spread(cell, "fidelity"), notes, cell.gaps("fidelity"), is_best)

    seeds = span([len(cell.values("fidelity")) for cell in cells if cell.finished] or [0])
    notes = [f"Mean ± standard deviation over seeds ({seeds} a cell). Bold is a row's highest mean, which may be luck."]
    return grid(name, "Fidelity (%)", cells, entry, notes + _paper_notes(cells, table))


def differences(name: str, references: Mapping[Cell, Cell]) -> Table | None:
    def entry(cell: Cell) -> Entry:
        gaps = "seeds left out" if cell.gaps("fidelity") or references[cell].gaps("fidelity") else ""
        if (found := difference(cell, references[cell])) is None:
            return Entry("–", alert=cell.gaps("fidelity") or "no seed in common")
        margin = "" if found.margin is None else f" ± {percent(found.margin)}"
        return Entry(signed(100 * found.mean) + margin, [found.verdict], gaps, found.verdict is Verdict.CLEAR)

    against = " or ".join(dict.fromkeys(str(reference.method) for reference in references.values()))
    notes = [
        f"Paired by seed, ± a 95% t interval. {Verdict.SEED_NOISE.capitalize()}: that interval holds 0. "
        f"{Verdict.TEST_NOISE.capitalize()}: the seeds agree, but the test split is too small to settle it. "
        "Neither shows that two methods are equal, and nothing is corrected for the number of comparisons."
    ]
    title = f"Points of fidelity gained over {against}"
    return grid(f"{name}_differences", title, list(references), entry, notes) if references else None


def details(name: str, cells: Sequence[Cell], table: int | None) -> Table:
    header = entries("Data set", "Method", "Fidelity", "On the subsample", "Accuracy", "Graphs", "Queries")
    notes = [
        "Under each fidelity is its 95% interval for the test split's size, averaged over seeds. The subsample is "
        "class-balanced, like the paper's test set, and accuracy is on it too.",
        *_paper_notes(cells, table),
    ]
    rows = [_detail(cell, table) for cell in cells]
    return Table(f"{name}_details", "Intervals, accuracy and test sizes", header, rows, notes, 2, folded=True)


def _detail(cell: Cell, table: int | None) -> list[Entry]:
    low, high, queries = (cell.mean(figure) for figure in ("fidelity_low", "fidelity_high", "queries"))
    interval = "" if low is None else f"{percent(low)} to {percent(high)}"
    seeds = plural(len(cell.values("fidelity")), "seed")
    tests = [f"{span(cell.values(f'n_{part}'))} {part}" for part in ("test", "subsample")]
    return [
        subject_entry(cell.subject),
        method_entry(cell.method),
        Entry(mean_and_spread(cell, "fidelity"), [interval, seeds], cell.gaps("fidelity")),
        Entry(mean_and_spread(cell, "fidelity_subsample"), [_paper(cell, table, "fidelity", spread=True)]),
        Entry(mean_and_spread(cell, "accuracy_subsample"), [_paper(cell, table, "accuracy", spread=True)]),
        Entry(f"{span(cell.values('n_train'))} train", tests) if cell.finished else Entry("–"),
        Entry("–")
        if queries is None
        else Entry(f"{queries:,.0f}", [f"{short(cell.mean('explanations') or 0)} explained"]),
    ]


def _paper(cell: Cell, table: int | None, measure: str, spread: bool = False) -> str:
    note = paper_note(in_paper(cell, table, measure), departures(cell.runs))
    deviation = in_paper(cell, table, f"{measure}_std") if spread else None
    return note if deviation is None else f"{note} ± {deviation:.1f}"


def _paper_notes(cells: Sequence[Cell], table: int | None) -> list[str]:
    compared = [cell for cell in cells if in_paper(cell, table) is not None]
    notes = ["The paper scores a class-balanced subsample of the test split; we balance over all of it."]
    if any(cell.method.explainer == "pg" for cell in compared):
        notes.append("Our PGExplainer is trained so that its masks do not collapse, so it is not quite the paper's.")
    return notes + departure_notes(run for cell in compared for run in cell.runs) if compared else []

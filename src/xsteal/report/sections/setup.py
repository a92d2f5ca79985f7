"""The data sets and the victims: the paper's Tables 4 and 5."""

from collections.abc import Iterator, Sequence

from xsteal.report.cells import Subject
from xsteal.report.document import Entry, Section, Table, entries
from xsteal.report.grid import paper_note, subject_entry
from xsteal.report.names import label, rank
from xsteal.report.published import published
from xsteal.report.runs import Run, grouped

# Each figure's heading and format.
_DATA = {
    "n_graphs": ("Graphs", ",.0f"),
    "n_classes": ("Classes", ".0f"),
    "mean_nodes": ("Mean nodes", ".1f"),
    "mean_edges": ("Mean edges", ".1f"),
    "n_features": ("Features", ".0f"),
}
_VICTIM = {
    "victim_hidden": ("Width", ".0f"),
    "victim_epochs": ("Epochs", ".0f"),
    "victim_accuracy": ("Accuracy (%)", ".1f"),
}


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    if finished := [run for run in runs if run.ok]:
        searched = [run for run in finished if run.preset == "table5"]
        tables = [_datasets(finished), _victims(searched or finished)]
        yield Section("setup", "Data sets and victims", "What the finished runs attacked.", tables)


def _datasets(runs: Sequence[Run]) -> Table:
    distinct = grouped(runs, lambda run: tuple(run[name] for name in ("dataset", *_DATA)))
    rows = []
    for run, *_ in sorted(distinct.values(), key=lambda same: rank("dataset", same[0]["dataset"])):
        figures = (_beside(run[name], published(4, name, run["dataset"]), form) for name, (_, form) in _DATA.items())
        rows.append([Entry(label("dataset", run["dataset"])), *figures])
    return Table("table4", "Table 4: data sets", entries("Data set", *(head for head, _ in _DATA.values())), rows)


def _victims(runs: Sequence[Run]) -> Table:
    distinct = grouped(runs, lambda run: (Subject(run["dataset"], run["victim"], ""), run["victim_digest"]))
    rows = []
    for (subject, digest), (run, *_) in sorted(distinct.items(), key=lambda item: item[0][0].order()):
        ours = run.record | {"victim_accuracy": run["victim_accuracy"] and 100 * run["victim_accuracy"]}
        figures = [
            _beside(ours.get(name), published(5, name, subject.dataset, subject.victim), form)
            for name, (_, form) in _VICTIM.items()
        ]
        source = "grid search" if run["config.victim.grid_search"] and run["victim_epochs"] else run["victim_source"]
        rows.append([subject_entry(subject), Entry(str(source), [str(digest)[:8]]), *figures])
    header = entries("Data set", "Victim", *(head for head, _ in _VICTIM.values()))
    notes = [
        "The paper chose width and epochs on test accuracy; our grid search holds out training graphs. "
        "A loaded victim's epochs are unknown. The code under each victim is the start of its weights' digest."
    ]
    return Table("table5", "Table 5: victims", header, rows, notes, text_columns=2)


def _beside(ours: float | None, theirs: float | None, form: str) -> Entry:
    return Entry("–" if ours is None else format(ours, form), [paper_note(theirs, form=form)])

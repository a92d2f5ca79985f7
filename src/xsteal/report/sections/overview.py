"""What was run, what went wrong, and what the runs themselves warn of."""

from collections import Counter
from collections.abc import Iterator, Sequence

from xsteal.report.cells import Method, Subject
from xsteal.report.document import Entry, Section, Table, entries
from xsteal.report.names import joined, label, plural
from xsteal.report.runs import Run, grouped

_FOLD_OVER = 8  # rows


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    count, warned = Counter(run["status"] for run in runs), sum(bool(run["warnings"]) for run in runs)
    lead = (
        f"{plural(count['ok'], 'run')} finished, {warned:,} of them with warnings. Failed: {count['failed']:,}. "
        f"Missing: {count['missing']:,}. An attack that uses no explanations counts once, whichever explainers it met."
    )
    tables = (_sweeps(runs), _unfinished(runs), _warnings(runs))
    yield Section("runs", "Runs", lead, [table for table in tables if table.rows])


def _sweeps(runs: Sequence[Run]) -> Table:
    rows = []
    for (sweep, preset), members in grouped(runs, lambda run: (run.sweep, run.preset)).items():
        changes = grouped(sorted({change for run in members for change in run.changes.items()}), lambda it: it[0])
        said = "; ".join(f"{name}={','.join(value for _, value in values)}" for name, values in changes.items())
        count = Counter(run["status"] for run in members)
        gaps = [Entry(str(count[status]), strong=count[status] > 0) for status in ("failed", "missing")]
        rows.append([*entries(sweep, preset or "–", said or "–", count["ok"]), *gaps])
    header = entries("Folder", "Preset", "Settings given", "Finished", "Failed", "Missing")
    return Table("sweeps", "Sweeps", header, sorted(rows, key=lambda row: row[0].text), text_columns=3)


def _unfinished(runs: Sequence[Run]) -> Table:
    rows = [
        [Entry(run.folder.name, [run.sweep], alert=run["status"]), Entry(str(run["error"]))]
        for run in runs
        if not run.ok
    ]
    notes = ["Run the sweep again to retry these. Finished jobs are skipped."]
    return Table("unfinished", "Failed and missing jobs", entries("Job", "Why"), rows, notes, 2, len(rows) > _FOLD_OVER)


def _warnings(runs: Sequence[Run]) -> Table:
    said = [(Subject(run["dataset"], run["victim"], ""), text, run) for run in runs for text in run["warnings"]]
    rows = []
    for (subject, text), found in grouped(sorted(said, key=lambda it: it[0].order()), lambda it: it[:2]).items():
        methods = sorted({Method(run["attack"], run["explainer"]) for *_, run in found}, key=Method.order)
        where = joined(*sorted({run.sweep for *_, run in found})) + ": " + "; ".join(map(str, methods))
        place = Entry(label("dataset", subject.dataset), [label("victim", subject.victim)])
        rows.append([place, Entry(text, [where]), Entry(str(len(found)))])
    kinds = Counter(text.partition(":")[0].lower() for _, text, _ in said)
    title = "Warnings: " + joined(*(f"{kind} ({count:,})" for kind, count in kinds.most_common()))
    return Table("warnings", title, entries("Data set", "Warning", "Runs"), rows, (), 2, len(rows) > _FOLD_OVER)

"""From runs to a report's files."""

from collections.abc import Sequence
from pathlib import Path

import matplotlib

from xsteal.report import charts
from xsteal.report.document import Plot, Section
from xsteal.report.formats import latex, markdown, page, results
from xsteal.report.runs import Run
from xsteal.report.sections import build

PAGE, RESULTS, TABLES, FIGURES = "report.html", "results.csv", "tables", "figures"


def write_report(runs: Sequence[Run], out: Path) -> list[Section]:
    for folder in (TABLES, FIGURES):
        (out / folder).mkdir(parents=True, exist_ok=True)
    with matplotlib.rc_context(charts.STYLE):
        sections = build(runs)
        pictures = {plot.name: _save(plot, out / FIGURES) for section in sections for plot in section.plots}
    texts = {RESULTS: results.render(runs), PAGE: page.render(title(runs), sections, pictures)}
    for table in (table for section in sections for table in section.tables):
        texts[f"{TABLES}/{table.name}.md"] = markdown.render(table)
        texts[f"{TABLES}/{table.name}.tex"] = latex.render(table)
    for name, text in texts.items():
        (out / name).write_text(text, encoding="utf-8", newline="\n")
    return sections


def verdict_in(sections: Sequence[Section]) -> str:
    """What an audit found, or nothing if there was none."""
    return "\n\n".join(f"{section.title}\n\n{section.lead}" for section in sections if section.stands_alone)


def title(runs: Sequence[Run]) -> str:
    sweeps = sorted({run.sweep for run in runs})
    return ", ".join(sweeps) if len(sweeps) <= 3 else f"{len(sweeps)} sweeps"


def _save(plot: Plot, folder: Path) -> bytes:
    """Write the plot as PNG and PDF, and return the PNG."""
    picture = folder / f"{plot.name}.png"
    plot.figure.savefig(picture, dpi=150)
    plot.figure.set_layout_engine(None)  # Laying it out again would double the time.
    plot.figure.savefig(picture.with_suffix(".pdf"), metadata={"CreationDate": None})
    return picture.read_bytes()

"""The report's sections. To add one, write a function from runs to sections and list it in `BUILDERS`."""

from collections.abc import Callable, Iterator, Sequence

from xsteal.report.document import Section
from xsteal.report.runs import Run
from xsteal.report.sections import audit, comparisons, counts, examples, leakage, margins, overview, setup, trajectories

BUILDERS: Sequence[Callable[[Sequence[Run]], Iterator[Section]]] = (
    audit.sections,
    overview.sections,
    leakage.sections,
    comparisons.sections,
    trajectories.sections,
    counts.sections,
    margins.sections,
    examples.sections,
    setup.sections,
)


def build(runs: Sequence[Run]) -> list[Section]:
    return [section for builder in BUILDERS for section in builder(runs) if section.parts or section.stands_alone]

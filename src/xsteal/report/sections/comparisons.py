"""Methods side by side: a section for each preset, and one for all other runs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from xsteal.report.cells import Cell, Method, cells_of
from xsteal.report.document import Section
from xsteal.report.runs import Run, grouped
from xsteal.report.sections.fidelity_plots import by_method, by_queries
from xsteal.report.sections.fidelity_tables import details, differences, summary

_MATCHED = "Every method trains on equally many graphs, but they pay very different numbers of queries for them."


@dataclass(frozen=True)
class Comparison:
    title: str
    lead: str
    table: int | None = None  # in the paper
    reference: Method = field(default=Method("shadow", "none"))  # the method that the others are measured against
    references: Mapping[str, Method] = field(default_factory=dict)  # for attacks that have their own


COMPARISONS = {
    "table1": Comparison("Table 1: GCN victims", _MATCHED, 1),
    "table7": Comparison("Table 7: GAT victims", _MATCHED, 7),
    "table8": Comparison("Table 8: GraphSAGE victims", _MATCHED, 8),
    "table2": Comparison("Table 2: sampling strategies", "Single flips only, on equally large training sets.", 2),
    "table9": Comparison(
        "Table 9: components",
        "The search without explanations, and without Monte Carlo samples. Random masks are the matched control.",
        9,
        Method("boundary", "gnn"),
    ),
    "table10": Comparison(
        "Table 10: phases",
        "Phase 1 alone against Phase 2 alone. The training sets are not matched in size.",
        10,
        references={f"{attack}_phase2": Method(f"{attack}_phase1", "none") for attack in ("boundary", "hybrid")},
    ),
    "equal_queries": Comparison("Equal queries", "Every attack under the same caps on the queries that it sends."),
    "ablation": Comparison(
        "From Boundary to Active",
        "At equal queries: the tuned recipe alone, then the choice of queries, then edits beyond edges.",
        reference=Method("boundary", "gnn"),
    ),
}
_SHOWN_ELSEWHERE = ("table5", "table11", "leakage", "audit")


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    by_preset = grouped(runs, lambda run: run.preset or "")
    for preset in dict.fromkeys([*COMPARISONS, *sorted(by_preset)]):
        if preset in by_preset and preset not in _SHOWN_ELSEWHERE:
            general = Comparison(
                f"Fidelity: {preset or 'all other runs'}", "How often a surrogate agrees with its victim."
            )
            name = re.sub(r"\W", "_", preset) or "fidelity"
            yield _section(name, COMPARISONS.get(preset, general), cells_of(by_preset[preset]))


def _section(name: str, comparison: Comparison, cells: Sequence[Cell]) -> Section:
    parts = (
        summary(name, cells, comparison.table),
        None if name == "equal_queries" else by_method(name, cells, comparison.table),
        by_queries(name, cells),
        differences(name, _paired(comparison, cells)),
        details(name, cells, comparison.table),
    )
    return Section(name, comparison.title, comparison.lead, [part for part in parts if part])


def _paired(comparison: Comparison, cells: Sequence[Cell]) -> dict[Cell, Cell]:
    """Each cell's reference. A general table without a Shadow column is measured against its first."""
    found = {(cell.subject, cell.method): cell for cell in cells}
    methods, usual = {cell.method for cell in cells}, comparison.reference
    if usual not in methods and not comparison.references:
        usual = min(methods, key=Method.order)
    pairs = {cell: found.get((cell.subject, comparison.references.get(cell.method.attack, usual))) for cell in cells}
    return {cell: reference for cell, reference in pairs.items() if reference is not None and reference is not cell}

"""Lemma C.1's consequence: margins are small at boundary pairs, and the smaller the closer the pair."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from xsteal import record
from xsteal.report import charts
from xsteal.report.cells import Cell, cells_of
from xsteal.report.document import Entry, Plot, Section, Table, entries
from xsteal.report.files import read_tables
from xsteal.report.names import label, short
from xsteal.report.runs import Run, grouped

_DISTANCES = {"1": 1, "2–3": 3, "4–9": 9, "10+": np.inf}  # Each band's name, and its largest distance.
_MODELS = {"victim": charts.BLUE, "surrogate": charts.ORANGE}
_COLUMNS = ["phase", "distance", "victim_margin", "surrogate_margin"]
_LEAD = (
    "A margin is the logit of a graph's label less the best other logit. If a model's score is L-Lipschitz and it "
    "labels both graphs of a pair γ flips apart correctly, both margins are under Lγ. So margins should be smaller at "
    "pairs than at plain shadow graphs, and smallest at the closest pairs. The lemma is a bound: it allows a distant "
    "pair small margins too."
)


@dataclass(frozen=True)
class Sample:
    source: Cell
    bands: Mapping[str, pd.DataFrame]  # labelled graphs: "plain", "pairs", and the pairs of each band of distances


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    usable = [
        run
        for run in runs
        if run["n_train"] and run["victim"] != "http" and (run.folder / record.LABELLED_TABLE).exists()
    ]
    cells = [cell for preset in grouped(usable, lambda run: run.preset).values() for cell in cells_of(preset)]
    victims = grouped(sorted(cells, key=lambda cell: cell.subject.order()), lambda cell: cell.subject[:2])
    if samples := [sample for sample in map(_sample, victims.values()) if sample]:
        tables = [_table(samples, model) for model in _MODELS]
        yield Section("margins", "Lemma C.1: margins at boundary pairs", _LEAD, [_plot(samples), *tables])


def _sample(cells: Sequence[Cell]) -> Sample | None:
    """One victim's cell with the broadest range of pairs, and plain graphs from it or else from Shadow."""
    source = max(cells, key=_breadth)
    graphs = read_tables(source.runs, record.LABELLED_TABLE, _COLUMNS)
    pairs, plain = graphs[graphs.phase > 0], graphs[graphs.phase == 0]
    if pairs.empty:
        return None
    if plain.empty:
        peers = [cell for cell in cells if cell.method.attack == "shadow" and _models(cell) == _models(source)]
        if peer := max(peers, key=lambda cell: cell.runs[0].preset == source.runs[0].preset, default=None):
            plain = read_tables(peer.runs, record.LABELLED_TABLE, _COLUMNS)
    distance = pairs.distance.to_numpy()[1::2].repeat(2)  # A pair's second graph holds its distance.
    band = pd.cut(distance, [0, *_DISTANCES.values()], labels=list(_DISTANCES))
    return Sample(source, {"plain": plain, "pairs": pairs} | {name: pairs[band == name] for name in _DISTANCES})


def _breadth(cell: Cell) -> tuple[float, float]:
    """Phase 1 finds only pairs one flip apart, and Phase 2 mostly others, so the scarcer kind counts first."""
    counts = [sum(cell.values(f"pairs_phase{phase}")) for phase in (1, 2)]
    return min(counts), sum(counts)


def _models(cell: Cell) -> dict[str, str]:
    return {name: it for name, it in cell.runs[0].settings.items() if name.startswith(("victim_digest", "surrogate"))}


def _table(samples: Sequence[Sample], model: str) -> Table:
    rows = []
    for sample in samples:
        subject, source = sample.source.subject, sample.source
        origin = [label("victim", subject.victim), f"{source.runs[0].sweep}: {source.method}", subject.variant]
        medians = [
            Entry(f"{graphs[f'{model}_margin'].median():.2f}", [f"n = {short(len(graphs))}"])
            if len(graphs)
            else Entry("–")
            for graphs in sample.bands.values()
        ]
        rows.append([Entry(label("dataset", subject.dataset), origin), *medians])
    header = entries("Data set", "Plain graphs", "All pairs", *(f"γ = {band}" for band in _DISTANCES))
    notes = ["Both graphs of each pair, from the runs named. n counts a graph again for each seed that drew it."]
    if model == "surrogate":
        notes.append("These are training graphs. Where an attack keeps no plain ones, they are the Shadow surrogate's.")
    return Table(f"margins_{model}", f"The {model}'s median margin", header, rows, notes, folded=model == "surrogate")


def _plot(samples: Sequence[Sample]) -> Plot:
    figure, places = charts.panels([it.source.subject for it in samples], 2.0, "Flips between a pair", "Margin")
    shown = [*_DISTANCES, "plain"]
    looks: dict[str, Any] = {model: {"color": colour, "marker": "o"} for model, colour in _MODELS.items()}
    for axes, sample in zip(places, samples, strict=True):
        for shift, model in zip((-0.1, 0.1), _MODELS, strict=True):
            quartiles = [sample.bands[band][f"{model}_margin"].quantile([0.25, 0.5, 0.75]) for band in shown]
            (low, middle, high), at = np.array(quartiles).T, np.arange(len(shown)) + shift
            axes.vlines(at, low, high, _MODELS[model], alpha=0.3, linewidth=4)
            for part in (slice(-1), slice(-1, None)):
                axes.plot(at[part], middle[part], **looks[model])
        axes.axvline(len(shown) - 1.5, color=charts.GREY, linewidth=0.6, linestyle=":")
        axes.set_xticks(range(len(shown)), shown)
        axes.set_xlim(-0.5, len(shown) - 0.5)
    charts.add_legend(figure, looks)
    return Plot("margins", "Median and quartiles of the margin, by a pair's distance and at plain graphs.", figure)

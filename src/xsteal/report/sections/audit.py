"""The verdict on each audited victim, with one figure and the tables behind it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from xsteal.report import charts
from xsteal.report.cells import Subject, differing_settings
from xsteal.report.document import Entry, Plot, Section, Table, entries
from xsteal.report.findings import LEVELS, TOO_FEW, Cost, Exposure, Findings, attack_of
from xsteal.report.names import joined, percent, rank, signed
from xsteal.report.runs import Run, grouped, mean, share_of_queries
from xsteal.report.verdict import judged, verdict

NAME = "verdict"
_NOT_THE_SUBJECT = ("defense", "attack", "explainer")
_PRICES = {
    "accuracy_lost": ("Accuracy lost", charts.ORANGE),
    "faithfulness_lost": ("Faithfulness lost", "#e69f00"),
    "honest_refused": ("Honest queries refused", "#cc79a7"),
}
_DEFENSE_COLOURS = (charts.BLUE, "#009e73", charts.ORANGE, "#6a3d9a", "#56b4e9", "#8c6d31")


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    audited = [run for run in runs if run.preset == "audit"]
    subjects = _subjects(audited)
    for number, (subject, own) in enumerate(subjects.items(), start=1):
        findings, name = Findings.of(own), NAME + f"_{number}" * (len(subjects) > 1)
        parts: list[Table | Plot] = [make(name, findings) for make in (_plot, _defenses, _attacks) if findings.plain]
        yield Section(name, f"Verdict: {subject}", "\n\n".join(verdict(findings)), parts, stands_alone=True)


def _subjects(runs: Sequence[Run]) -> dict[Subject, list[Run]]:
    """Runs share a verdict if they differ only in attack, defence and seed. Unfinished ones count against each."""
    finished = [run for run in runs if run.ok]
    differing = differing_settings(finished)
    swept = {it for run in finished for it in _explainer(run)}
    swept -= {it for it in swept if all(it in _explainer(run) for run in finished)}

    def subject(run: Run, like: Run) -> Subject:
        """The run's, if it had the explainer of `like`."""
        own = [f"{name}={it}" for name, it in differing[run].items() if not name.startswith(_NOT_THE_SUBJECT)]
        return Subject(run["dataset"], run["victim"], joined(*(it for it in _explainer(like) if it in swept), *own))

    unfinished = [run for run in runs if not run.ok]
    if runs and not finished:
        return {Subject(runs[0]["dataset"], runs[0]["victim"], ""): unfinished}
    subjects = grouped(finished, lambda run: subject(run, run))
    blind = [run for run in finished if run["attack"] == "active_noexp"]  # One such run serves every explainer.
    return {
        key: [*own, *(run for run in blind if run not in own and subject(run, own[0]) == key), *unfinished]
        for key, own in subjects.items()
    }


def _explainer(run: Run) -> list[str]:
    return [f"{name}={it}" for name, it in run.overrides.items() if name.partition(".")[0] == "explainer"]


def _services(findings: Findings) -> dict[str, Exposure]:
    undefended = "as served" if findings.plain and findings.plain.runs[0]["fidelity_to"] == "service" else "no defence"
    named = {undefended: findings.plain, "no explanations": findings.blind, **findings.defended}
    return {name: exposure for name, exposure in named.items() if exposure is not None}


def _plot(name: str, findings: Findings) -> Plot:
    figure = Figure(figsize=(10 if findings.defended else 6, 4.1), layout="constrained")
    left, *right = figure.subplots(1, 1 + bool(findings.defended), squeeze=False)[0]
    _draw_curves(left, findings)
    if right:
        _draw_prices(right[0], findings)
    caption = "The best fidelity of any attack after each number of queries."
    return Plot(name, caption + " Beside it, each defence's gain and its price to honest users." * bool(right), figure)


def _draw_curves(axes: Axes, findings: Findings) -> None:
    for number, (name, exposure) in enumerate(_services(findings).items()):
        if not (curves := exposure.curves.values()):
            continue
        queries = np.unique(np.concatenate([curve.queries for curve in curves]))
        each = [np.interp(np.log(queries), np.log(it.queries), it.fidelity, left=np.nan) for it in curves]
        colour = _DEFENSE_COLOURS[number % len(_DEFENSE_COLOURS)] if name in findings.defended else charts.INK
        look: dict[str, Any] = {
            "linewidth": 2.2 if exposure is findings.plain else 1.3,
            "linestyle": ":" if exposure is findings.blind else "-",
        }
        axes.plot(queries, 100 * np.nanmax(each, axis=0), color=colour, label=name, marker=".", markersize=2, **look)
    for level in LEVELS:
        axes.axhline(100 * level, color=charts.GREY, linewidth=0.8, linestyle="--", zorder=0)
    axes.set(title="What it takes to copy", xlabel="Queries sent (log scale)", ylabel="Fidelity (%)", xscale="log")
    axes.set_ylim(top=100.5)
    charts.count_axis(axes, (1, 2, 5))
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=4, columnspacing=1)


def _draw_prices(axes: Axes, findings: Findings) -> None:
    assert findings.plain is not None
    exposures, places = findings.defended.values(), np.arange(len(findings.defended))
    bars = {("Fidelity denied", charts.BLUE): [exposure.shortfall(findings.plain)[0] for exposure in exposures]}
    bars |= {look: [exposure.price(figure) or 0 for exposure in exposures] for figure, look in _PRICES.items()}
    for number, ((title, colour), values) in enumerate(bars.items()):
        drawn = axes.barh(places + 0.2 * number - 0.3, 100 * np.array(values), 0.19, color=colour, label=title)
        axes.bar_label(drawn, [signed(100 * it).lstrip("+") if it else "" for it in values], padding=2, size=7)
    axes.set_yticks(places, list(findings.defended))
    axes.axvline(0, color=charts.GREY, linewidth=0.8)
    axes.set(title="What each defence gains and costs", xlabel="Points", ylim=(len(places) - 0.5, -0.5))
    axes.margins(x=0.12)
    axes.legend(loc="upper center", bbox_to_anchor=(0.45, -0.14), ncols=2)


def _defenses(name: str, findings: Findings) -> Table:
    assert findings.plain is not None
    rows = []
    for service, exposure in _services(findings).items():
        value, low, high = exposure.best
        fidelity = Entry(percent(value), [f"{percent(low)} to {percent(high)}"]) if exposure.strongest else Entry("–")
        outcome = judged(exposure, findings.plain) if service in findings.defended else "–"
        prices = (Entry(percent(exposure.price(figure))) for figure in _PRICES)
        rows.append([*entries(service, outcome), *(_cost(exposure.cost(level)) for level in LEVELS), fidelity, *prices])
    header = entries(
        *("Service", "Outcome", *(f"Queries for {level:.0%}" for level in LEVELS), "Last fidelity (%)"),
        *(title for title, _ in _PRICES.values()),
    )
    notes = [
        "Each row is for its strongest attack. A defence helps if the last fidelity falls by more than the two 95% "
        "intervals allow, and may slow the attack if a level takes over twice the queries. Prices are in points, on "
        "the test graphs; a refusal counts as a wrong label. Fidelity is to the undefended model, except over HTTP."
    ]
    return Table(f"{name}_defenses", "Queries needed, and each defence's price", header, rows, notes, text_columns=2)


def _cost(cost: Cost) -> Entry:
    if str(cost) == TOO_FEW:
        return Entry(TOO_FEW, [f"estimate: {cost.estimate}"])
    return Entry(str(cost), [cost.attack or "", "" if cost.clear else "within noise"])


def _attacks(name: str, findings: Findings) -> Table:
    services = {service: it for service, it in _services(findings).items() if it is not findings.blind}
    runs = sorted((run for it in services.values() for run in it.runs), key=lambda run: rank("attack", run["attack"]))
    attacks = list(dict.fromkeys(map(attack_of, runs)))

    def entry(exposure: Exposure, attack: str) -> Entry:
        runs = [run for run in exposure.runs if attack_of(run) == attack]
        refused = share_of_queries(runs, "refusals")
        note = f"{percent(refused)}% refused" if refused else ""
        return Entry(percent(mean(runs, "fidelity")), [note], strong=attack == exposure.strongest)

    rows = [[Entry(service), *(entry(it, attack) for attack in attacks)] for service, it in services.items()]
    header = entries("Service", *attacks)
    return Table(f"{name}_attacks", "Last fidelity (%) of each attack", header, rows)

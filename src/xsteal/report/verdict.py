"""An audit's findings in plain words."""

from collections.abc import Iterator

from xsteal.report.findings import LEVELS, TOO_FEW, Exposure, Findings
from xsteal.report.names import label, percent, plural

_CAVEAT = (
    "This audit is a lower bound on leakage, not a certificate: a better attack, more queries or more shadow graphs "
    "may copy more."
)
_SLOWER = 2  # times the queries. Less than that is within the noise of one curve.


def verdict(findings: Findings) -> list[str]:
    """Paragraphs."""
    return [*_copying(findings), *_explanations(findings), *_defenses(findings), *_limits(findings)]


def judged(defended: Exposure, plain: Exposure) -> str:
    """What a defence achieves against the strongest attack, in a word or three."""
    gain, clear = defended.shortfall(plain)
    if clear and gain > 0:
        return "helps"
    for level in LEVELS:
        before, after = plain.cost(level), defended.cost(level)
        budget = max(run["queries"] for run in defended.runs)
        if (
            before.provable
            and before.queries
            and not before.at_most
            and (after.queries or budget) > _SLOWER * before.queries
        ):
            return "may slow it"
    return "no clear gain"


def _copying(findings: Findings) -> Iterator[str]:
    if (plain := findings.plain) is None:
        yield "No run without a defence has finished, so there is nothing to measure the defences against."
        return
    run, (value, low, high) = plain.runs[0], plain.best
    if plain.strongest is None:
        reason = "it gives every test graph one label" if run["victim_classes"] == 1 else "no attack got an answer"
        yield f"How far this model can be copied is unknown: {reason}."
        return
    sentences = [_level(plain, level) for level in LEVELS]
    spent = max(run["queries"] for run in plain.by_attack[plain.strongest])
    yield " ".join(sentences) + (
        f" After {spent:,} queries the strongest attack, {label('attack', plain.strongest)}, has a fidelity of "
        f"{percent(value)}% (95% interval: {percent(low)} to {percent(high)}) on {run['n_test']:,} test graphs."
    )


def _level(plain: Exposure, level: float) -> str:
    cost, subject = plain.cost(level), f"{level:.0%} fidelity"
    if str(cost) == TOO_FEW:
        hint = "the estimate does not get there" if cost.queries is None else f"the estimate is {cost.estimate} queries"
        rarest = plural(plain.runs[0]["n_test_rarest"], "test graph")
        return f"For {subject} there are {TOO_FEW}, as the rarest label has {rarest}; {hint}."
    doubt = "" if cost.clear else ", though that is within the test graphs' noise"
    if cost.queries is None:
        return f"{subject} is {cost}{doubt}."
    return f"A copy with {subject} takes {cost} queries{doubt}."


def _explanations(findings: Findings) -> Iterator[str]:
    blind, sighted = findings.blind, findings.sighted
    if blind is None or sighted is None or sighted.strongest is None:
        return
    gain, clear = blind.shortfall(sighted)
    costs = [(level, sighted.cost(level), blind.cost(level)) for level in LEVELS]
    detail = "".join(
        f" For {level:.0%}, the queries are {ours.estimate} with them and {theirs.estimate} without."
        for level, ours, theirs in costs
        if ours.queries or theirs.queries
    )
    if clear and gain > 0:
        opening = f"Explanations add {percent(gain)} points of fidelity"
    elif any(run["learnt_from"] != "labels" for run in sighted.runs):
        opening = "The attack found the explanations useful, but what they add in the end is within noise"
    else:
        opening = "Explanations add nothing that this attack could use"
    yield f"{opening}: it ends at {percent(sighted.best[0])}% with them and {percent(blind.best[0])}% without.{detail}"


def _defenses(findings: Findings) -> Iterator[str]:
    if (plain := findings.plain) is None or plain.strongest is None or not findings.defended:
        return
    outcomes = {name: judged(exposure, plain) for name, exposure in findings.defended.items()}
    sentences = [
        f"{name} {'holds the copy to' if outcomes[name] == 'helps' else 'may slow the attack, which still ends at'} "
        f"{percent(exposure.best[0])}%, {_price(exposure)}."
        for name, exposure in findings.defended.items()
        if outcomes[name] != "no clear gain"
    ]
    failed = [name for name, outcome in outcomes.items() if outcome == "no clear gain"]
    opening = "Among the defences, " if sentences else "No defence gives a clear gain against the strongest attack."
    rest = f" These give no clear gain: {', '.join(failed)}." if failed and sentences else ""
    yield opening + " ".join(sentences) + rest


def _price(exposure: Exposure) -> str:
    phrases = {
        "honest_refused": "refuses {}% of honest queries",
        "honest_changed": "changes {}% of honest answers",
        "faithfulness_lost": "takes {} points from the explanations' faithfulness",
    }
    costs = [text.format(percent(it)) for name, text in phrases.items() if (it := exposure.price(name) or 0) > 0]
    return f"and {' and '.join(costs)}" if costs else "at no measured price"


def _limits(findings: Findings) -> Iterator[str]:
    runs = findings.plain.runs if findings.plain else ()
    notes = [f"{plural(findings.unfinished, 'run')} failed or did not finish."] * bool(findings.unfinished)
    if any(run["fidelity_to"] == "service" for run in runs):
        notes.append("Fidelity is to the service's own answers, with whatever defences it has.")
    if any(warning.startswith("Unknown split") for run in runs for warning in run["warnings"]):
        notes.append("No split was given, so the model may have been trained on the test graphs.")
    yield " ".join([*notes, _CAVEAT])

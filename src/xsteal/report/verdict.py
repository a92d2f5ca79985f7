"""An audit's findings in plain words."""

from collections.abc import Iterator

from xsteal.report.findings import LEVELS, TOO_FEW, Cost, Exposure, Findings
from xsteal.report.names import percent, plural
from xsteal.report.runs import grouped, share_of_queries

_CAVEAT = (
    "This audit is a lower bound on leakage, not a certificate: a better attack, more queries or more shadow graphs "
    "may copy more."
)
_HELPS, _SLOWS, _FAILS, _UNFINISHED = "helps", "may slow it", "no clear gain", "unfinished"
_DOUBTS = {
    "Unknown split": "No split was given, so the model may have been trained on the test graphs.",
    "Seen test graphs": "Many test graphs look like shadow graphs, which inflates fidelity.",
    "One-class surrogate": "Even the best copy gives every test graph one label: the attack failed. Try more queries.",
}
_KEPT = 0.25  # of the queries. The attack gives up on masks that are noise after an eighth.
_SLOWER = 2  # times the queries. Less than that is within the noise of one curve.


def verdict(findings: Findings) -> list[str]:
    """Paragraphs."""
    return [*_copying(findings), *_explanations(findings), *_defenses(findings), *_limits(findings)]


def judged(defended: Exposure, plain: Exposure) -> str:
    """What a defence achieves against the strongest attack, in a word or three."""
    gain, clear = defended.shortfall(plain)
    if clear and gain > 0:
        outcome = _HELPS
    elif not plain.can_tell:
        return TOO_FEW
    elif any(_slows(defended, plain, level) for level in LEVELS):
        outcome = _SLOWS
    else:
        return _FAILS
    return _UNFINISHED if defended.lacks(plain) else outcome


def _slows(defended: Exposure, plain: Exposure, level: float) -> bool:
    before, after = plain.cost(level), defended.cost(level)
    if not before.provable or before.queries is None or after.at_most:
        return False
    return (after.queries or max(run["queries"] for run in defended.runs)) > _SLOWER * before.queries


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
        f" After {spent:,} queries the strongest attack, {plain.strongest}, has a fidelity of "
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
        f" {level:.0%} {_takes(ours)} with them, and {_takes(theirs)} without."
        for level, ours, theirs in costs
        if ours.queries or theirs.queries
    )
    if clear and gain > 0:
        opening = f"Explanations add {percent(gain)} points of fidelity"
    elif not sighted.can_tell:
        opening = f"There are {TOO_FEW} what explanations add"
    elif any(_slows(blind, sighted, level) for level in LEVELS):
        opening = "Explanations may more than halve the queries that a copy takes"
    elif share_of_queries(sighted.runs, "explanations") > _KEPT:
        opening = "The attack made use of the explanations"
    else:
        opening = "Explanations add nothing that this attack could use"
    ends = f"The copy ends at {percent(sighted.best[0])}% with them and {percent(blind.best[0])}% without"
    yield f"{opening}. {ends}{'' if clear else ', which is within noise'}.{detail}"


def _takes(cost: Cost) -> str:
    return f"is {cost.estimate}" if cost.queries is None else f"takes {cost.estimate} queries"


def _defenses(findings: Findings) -> Iterator[str]:
    if (plain := findings.plain) is None or plain.strongest is None or not findings.defended:
        return
    outcomes = grouped(findings.defended, lambda name: judged(findings.defended[name], plain))
    sentences = [
        f"The defence {name} {effect} {percent(findings.defended[name].best[0])}%, {_price(findings.defended[name])}."
        for outcome, effect in ((_HELPS, "holds the copy to"), (_SLOWS, "may slow the attack, which still ends at"))
        for name in outcomes.get(outcome, ())
    ]
    rest = {
        _FAILS: "Against the strongest attack, there is no clear gain from {}.",
        TOO_FEW: f"There are {TOO_FEW} what is gained by {{}}.",
        _UNFINISHED: "Not every attack has finished against {}, so it is too early to say.",
    }
    sentences += [text.format(", ".join(outcomes[outcome])) for outcome, text in rest.items() if outcome in outcomes]
    yield " ".join(sentences)


def _price(exposure: Exposure) -> str:
    phrases = {
        "honest_refused": "refuses {}% of honest queries",
        "honest_changed": "changes {}% of honest answers",
        "faithfulness_lost": "takes {} points from the explanations' faithfulness",
    }
    costs = [text.format(percent(it)) for name, text in phrases.items() if (it := exposure.price(name) or 0) > 0]
    return f"and {' and '.join(costs)}" if costs else "at no measured price"


def _limits(findings: Findings) -> Iterator[str]:
    plain = findings.plain
    runs = plain.by_attack.get(plain.strongest or "", plain.runs) if plain else ()
    notes = [f"{plural(findings.unfinished, 'run')} failed or did not finish."] * bool(findings.unfinished)
    if any(run["fidelity_to"] == "service" for run in runs):
        notes.append("Fidelity is to the service's own answers, with whatever defences it has.")
    warned = {warning.partition(":")[0] for run in runs for warning in run["warnings"]}
    notes += [doubt for name, doubt in _DOUBTS.items() if name in warned]
    yield " ".join([*notes, _CAVEAT])

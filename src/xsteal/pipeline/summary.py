"""What a finished run prints."""

from pathlib import Path

from xsteal.record import RESULT, Record

_MASKS = {
    "labels": "at most helped to choose queries: the last surrogate learnt from labels alone",
    "evidence": "helped, read as evidence for the label",
    "importance": "helped, read as importance for any label",
}


def summary(result: Record, computed: set[str], folder: Path) -> str:
    """`computed` names the stages that were not in the store."""

    def percent(name: str) -> str:
        return "none" if result[name] is None else f"{100 * result[name]:.1f}"

    def how(stage: str) -> str:
        return f"{result[f'seconds_{stage}']:.1f} s" if stage in computed else "from the store"

    def accuracy(name: str) -> str:
        return "no true labels" if result["victim_accuracy"] is None else f"accuracy {percent(name)}"

    victim = how("victim") if result["victim_source"] == "trained" else result["victim_source"]
    refused = f", {result['refusals']:,} refused" if result["refusals"] else ""
    defense = "" if result["defense"] == "none" else f" / {result['defense']}"
    surrogate = how("surrogate") if result["n_train"] else "not fitted"
    bound = f" (bound {result['query_bound']:,})" if "query_bound" in result else ""
    easy, hard = result["pairs_phase1"], result["pairs_phase2"]
    pairs = f" ({easy} pairs from Phase 1, {hard} from Phase 2)" if easy + hard else ""
    interval = "" if result["fidelity"] is None else f" (95%: {percent('fidelity_low')} to {percent('fidelity_high')})"
    lines = [
        "{dataset} / {victim} / {explainer} / {attack} / seed {seed}".format(**result) + defense,
        f"  victim     {accuracy('victim_accuracy')} on {result['n_test']:,} test graphs [{victim}]",
        f"  attack     {result['queries']:,} queries{bound}, {result['explanations']:,} explained{refused} "
        f"[{how('attack')}]",
        f"  surrogate  {result['n_train']:,} graphs{pairs}, {accuracy('accuracy')} [{surrogate}]",
        f"  fidelity   {percent('fidelity')}{interval}",
        *(
            [f"  masks      {_MASKS[result['learnt_from']]}"]
            if result["explanations"] and result.get("learnt_from") in _MASKS
            else []
        ),
        *(f"  warning    {warning}" for warning in result["warnings"]),
        f"  record     {folder / RESULT}",
    ]
    return "\n".join(lines)

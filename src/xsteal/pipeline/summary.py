"""What a finished run prints."""

from pathlib import Path

from xsteal.record import RESULT, Record


def summary(result: Record, computed: set[str], folder: Path) -> str:
    """`computed` names the stages that were not in the store."""

    def percent(name: str) -> str:
        return "none" if result[name] is None else f"{100 * result[name]:.1f}"

    def how(stage: str) -> str:
        return f"{result[f'seconds_{stage}']:.1f} s" if stage in computed else "from the store"

    victim = "loaded" if result["victim_source"] == "loaded" else how("victim")
    surrogate = how("surrogate") if result["n_train"] else "not fitted"
    bound = f" (bound {result['query_bound']:,})" if "query_bound" in result else ""
    easy, hard = result["pairs_phase1"], result["pairs_phase2"]
    pairs = f" ({easy} pairs from Phase 1, {hard} from Phase 2)" if easy + hard else ""
    interval = "" if result["fidelity"] is None else f" (95%: {percent('fidelity_low')} to {percent('fidelity_high')})"
    lines = [
        "{dataset} / {victim} / {explainer} / {attack} / seed {seed}".format(**result),
        f"  victim     accuracy {percent('victim_accuracy')} on {result['n_test']:,} test graphs [{victim}]",
        f"  attack     {result['queries']:,} queries{bound}, {result['explanations']:,} explained [{how('attack')}]",
        f"  surrogate  {result['n_train']:,} graphs{pairs}, accuracy {percent('accuracy')} [{surrogate}]",
        f"  fidelity   {percent('fidelity')}{interval}",
        *(f"  warning    {warning}" for warning in result["warnings"]),
        f"  record     {folder / RESULT}",
    ]
    return "\n".join(lines)

"""What an audit's runs show about one victim."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import hypot

from xsteal.report.growth import Curve
from xsteal.report.names import label
from xsteal.report.runs import Run, grouped, mean

LEVELS = (0.9, 0.95)
NOT_REACHED, TOO_FEW = "not reached", "too few graphs to tell"


@dataclass(frozen=True)
class Cost:
    """The queries that a level of fidelity takes."""

    queries: float | None  # by the estimates; None if they never get there
    attack: str | None
    at_most: bool  # The curve's first point is there already.
    clear: bool  # The last interval lies wholly on one side of the level.
    provable: bool  # There are enough test graphs for a perfect copy's interval to lie above it.

    def __str__(self) -> str:
        if not self.provable and not self.clear:
            return TOO_FEW
        return NOT_REACHED if self.queries is None else self.estimate

    @property
    def estimate(self) -> str:
        if self.queries is None:
            return NOT_REACHED
        return f"{'at most' if self.at_most else 'about'} {float(f'{self.queries:.2g}'):,.0f}"


@dataclass(frozen=True, eq=False)
class Exposure:
    """Several attacks on one service. An attacker is taken to use the strongest."""

    runs: Sequence[Run]  # finished

    @cached_property
    def by_attack(self) -> dict[str, list[Run]]:
        """Those that got a surrogate."""
        return grouped((run for run in self.runs if run["fidelity"] is not None), attack_of)

    @cached_property
    def curves(self) -> dict[str, Curve]:
        return {attack: curve for attack, runs in self.by_attack.items() if (curve := Curve.of(runs))}

    @cached_property
    def strongest(self) -> str | None:
        return max(self.by_attack, key=lambda attack: mean(self.by_attack[attack], "fidelity") or 0, default=None)

    @cached_property
    def best(self) -> tuple[float, float, float]:
        """The strongest attack's last fidelity, and its interval. With no surrogate at all, that of guessing."""
        runs, chance = self.by_attack.get(self.strongest or "", []), 1 / (self.runs[0]["victim_classes"] or 2)
        value, low, high = (
            mean(runs, name) if runs else chance for name in ("fidelity", "fidelity_low", "fidelity_high")
        )
        return value or 0, low or 0, high or 0

    def cost(self, level: float) -> Cost:
        costs = {attack: it for attack, curve in self.curves.items() if (it := curve.queries_for(level)) is not None}
        attack, (_, low, high) = min(costs, key=costs.__getitem__, default=None), self.best
        at_most = attack is not None and self.curves[attack].fidelity[0] >= level
        rarest, classes = self.runs[0]["n_test_rarest"], self.runs[0]["victim_classes"]
        ceiling = 1 - (1 - 0.025 ** (1 / rarest)) / classes  # Clopper-Pearson, for the rarest class alone
        return Cost(costs.get(attack or ""), attack, bool(at_most), not low < level <= high, ceiling >= level)

    @property
    def can_tell(self) -> bool:
        """Whether there are enough test graphs for a gap within noise to mean that it is small."""
        return self.cost(LEVELS[0]).provable

    def lacks(self, other: "Exposure") -> list[str]:
        """The attacks that have met `other` and not this. Any of them could be the strongest."""
        return sorted(set(map(attack_of, other.runs)) - set(map(attack_of, self.runs)))

    def shortfall(self, other: "Exposure") -> tuple[float, bool]:
        """How much less fidelity this allows than `other`, and whether that exceeds the two intervals' noise."""
        lower, upper = sorted((self.best, other.best))
        return other.best[0] - self.best[0], upper[0] - lower[0] > hypot(lower[2] - lower[0], upper[0] - upper[1])

    def price(self, figure: str) -> float | None:
        return mean(self.runs, figure)


@dataclass(frozen=True, eq=False)
class Findings:
    plain: Exposure | None  # with no defence
    blind: Exposure | None  # Those of its attacks that used no explanations, if others did.
    sighted: Exposure | None  # `active` alone, with explanations: the match for `blind`
    defended: dict[str, Exposure]
    unfinished: int

    @staticmethod
    def of(runs: Sequence[Run]) -> "Findings":
        finished = [run for run in runs if run.ok]
        exposures = {name: Exposure(own) for name, own in grouped(finished, _defense).items()}
        plain = exposures.pop("none", None)
        pair = [
            [run for run in (plain.runs if plain else ()) if (run["attack"], run["uses_explanations"]) == kind]
            for kind in (("active_noexp", False), ("active", True))
        ]
        blind, sighted = map(Exposure, pair) if all(pair) else (None, None)
        return Findings(plain, blind, sighted, dict(sorted(exposures.items())), len(runs) - len(finished))


def attack_of(run: Run) -> str:
    """Its label, and any of its settings that were given: only seeds are ever averaged."""
    return _with_changes(label("attack", run["attack"]), run, "attack.")


def _defense(run: Run) -> str:
    return _with_changes(run["defense"], run, *(f"defense.{name}." for name in run["defense"].split("+")))


def _with_changes(name: str, run: Run, *prefixes: str) -> str:
    given = [
        f"{setting.rpartition('.')[2]}={it}" for setting, it in run.changes.items() if setting.startswith(prefixes)
    ]
    return f"{name} ({', '.join(given)})" if given else name

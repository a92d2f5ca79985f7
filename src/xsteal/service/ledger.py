"""The count of what a service has answered."""

import math
from dataclasses import dataclass


@dataclass
class Ledger:
    budget: int | None = None
    queries: int = 0  # every graph answered, explained or not
    explanations: int = 0

    @property
    def remaining(self) -> float:
        return math.inf if self.budget is None else self.budget - self.queries

    def charge(self, graphs: int, explained: bool) -> range:
        """Pay for as many of the graphs as the budget allows, and return the numbers of those queries."""
        paid = range(self.queries, self.queries + int(min(graphs, self.remaining)))
        self.queries += len(paid)
        self.explanations += len(paid) * explained
        return paid

"""The count of what a service has answered."""

import math
from dataclasses import dataclass


@dataclass
class Ledger:
    budget: int | None = None
    queries: int = 0  # every graph paid for, be it labelled, explained or refused
    explanations: int = 0  # of those, the ones that asked for masks
    refusals: int = 0  # of those, the ones that a defence refused

    @property
    def remaining(self) -> float:
        return math.inf if self.budget is None else max(self.budget - self.queries, 0)

    def charge(self, graphs: int, explained: bool, refused: int) -> None:
        self.queries += graphs
        self.explanations += graphs * explained
        self.refusals += refused

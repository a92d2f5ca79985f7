"""Shadow-Only (Appendix E.10)."""

from xsteal.attacks.base import Attack, ask, shuffled
from xsteal.attacks.labelled import LabelledSet
from xsteal.graphs import GraphBatch
from xsteal.oracle import Oracle
from xsteal.randomness import Stream


class Shadow(Attack):
    """Random shadow graphs, at one query each."""

    def run(self, oracle: Oracle, shadow: GraphBatch, size: int | None, rng: Stream) -> LabelledSet:
        return ask(oracle, shadow, shuffled(shadow, rng)[:size])

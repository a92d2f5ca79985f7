"""The Non-boundary baseline (Appendix E.10)."""

from xsteal.attacks.base import Attack, shuffled
from xsteal.attacks.labelled import LabelledSet
from xsteal.attacks.single_flips import SingleFlips
from xsteal.graphs import GraphBatch
from xsteal.graphs.pairs import check_size
from xsteal.oracle import Oracle
from xsteal.randomness import Stream


class NonBoundary(Attack):
    """Random shadow graphs among those whose label no single flip changes."""

    all_flips: bool

    def check(self, shadow: GraphBatch) -> None:
        check_size(shadow)

    def run(self, oracle: Oracle, shadow: GraphBatch, size: int | None, rng: Stream) -> LabelledSet:
        return SingleFlips(all_flips=self.all_flips).run(oracle, shadow, shuffled(shadow, rng)).stable.head(size)

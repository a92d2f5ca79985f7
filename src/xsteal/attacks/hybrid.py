"""The Hybrid variant of XSTEAL (Appendix E.10)."""

from dataclasses import replace

import torch

from xsteal.attacks.base import ask, shuffled
from xsteal.attacks.boundary import Boundary
from xsteal.attacks.labelled import LabelledSet
from xsteal.graphs import GraphBatch
from xsteal.oracle import Oracle
from xsteal.randomness import Stream


class Hybrid(Boundary):
    """Half boundary pairs and half random shadow graphs, which also make up for any pairs that are not found."""

    def run(self, oracle: Oracle, shadow: GraphBatch, size: int | None, rng: Stream) -> LabelledSet:
        order, half = shuffled(shadow, rng.child("shadow")), None if size is None else size // 4 * 2
        # The cheap half goes first, since under a cap the search would leave it nothing.
        cheap = int(min(len(shadow) if size is None else size - (half or 0), oracle.remaining / 2))
        before, plain = oracle.spent, ask(oracle, shadow, order[:cheap])
        pairs = super().run(oracle, shadow, half, rng)
        missing = None if size is None else size - len(plain) - len(pairs)
        plain = LabelledSet.cat([plain, ask(oracle, shadow, order[cheap:][:missing])])
        for_plain = oracle.spent - before - sum(pairs.stats.get(f"queries_phase{phase}", 0) for phase in (1, 2))
        pairs = replace(pairs, stats={**pairs.stats, "query_bound": pairs.stats["query_bound"] + for_plain})
        # Two plain graphs, then a pair, in turn, so that any head of the set is half and half too.
        turn = torch.cat([torch.arange(len(part), device=shadow.device) // 2 for part in (plain, pairs)])
        return LabelledSet.cat([plain, pairs])[turn.argsort(stable=True)]

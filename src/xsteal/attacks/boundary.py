"""XSTEAL itself (Algorithm 1)."""

from dataclasses import replace

import torch

from xsteal.attacks.base import Attack, shuffled
from xsteal.attacks.labelled import LabelledSet
from xsteal.attacks.search import Search
from xsteal.attacks.single_flips import SingleFlips
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.pairs import check_size
from xsteal.oracle import Oracle
from xsteal.randomness import Stream


class Boundary(Attack):
    """Pairs of nearly equal graphs with different labels: by single flips first, then by a guided search."""

    phase1: bool
    phase2: bool
    all_flips: bool
    balance_classes: bool  # Keep equally many pairs for each pair of classes seen.
    search: Search

    def model_post_init(self, _: object) -> None:
        if not self.phase1 and not self.phase2:
            raise InputError("phase1 and phase2 are both false. Turn one of them on.")

    @property
    def needs_explanations(self) -> bool:
        return self.phase2 and self.search.guided

    def check(self, shadow: GraphBatch) -> None:
        check_size(shadow)

    def run(self, oracle: Oracle, shadow: GraphBatch, size: int | None, rng: Stream) -> LabelledSet:
        wanted = len(shadow) if size is None else size // 2
        order, easy, hard = shuffled(shadow, rng), LabelledSet.empty(shadow), LabelledSet.empty(shadow)
        if self.phase1:
            swept = SingleFlips(all_flips=self.all_flips).run(oracle, shadow, order)
            easy, order = swept.pairs, swept.stable.origin
        if self.phase2:
            hard = self.search.run(oracle, shadow, order, max(0, wanted - len(easy) // 2), rng.child("search"))
        pairs = replace(LabelledSet.cat([easy, hard]), stats=_added(easy, hard) | {"pairs_wanted": wanted})
        return (_balanced(pairs) if self.balance_classes else pairs).head(2 * wanted)


def _added(first: LabelledSet, second: LabelledSet) -> dict[str, float]:
    return {name: first.stats.get(name, 0) + second.stats.get(name, 0) for name in {**first.stats, **second.stats}}


def _balanced(pairs: LabelledSet) -> LabelledSet:
    """The first few pairs between each two classes: as many as the rarest two have."""
    if not len(pairs):
        return pairs
    _, kind, counts = pairs.labels.view(-1, 2).sort().values.unique(dim=0, return_inverse=True, return_counts=True)
    return pairs[(ragged.ranks(torch.zeros_like(kind), kind) < counts.min()).repeat_interleave(2)]

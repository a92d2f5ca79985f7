"""EGSteal-BB (Appendix E.10): the augmentation of EGSteal, on binary masks."""

from dataclasses import replace

import torch
from pydantic import NonNegativeInt

from xsteal.attacks.base import Attack, ask, shuffled
from xsteal.attacks.labelled import LabelledSet
from xsteal.graphs import GraphBatch
from xsteal.graphs.edits import flip
from xsteal.graphs.pairs import Pairs, check_size
from xsteal.oracle import Masks, Oracle
from xsteal.randomness import Stream, derive, uniform
from xsteal.settings import Share


class EGStealBB(Attack):
    """Explained shadow graphs, and copies that lose edges outside the explanation and inherit the label for free."""

    copies: NonNegativeInt
    p_remove: Share

    @property
    def needs_explanations(self) -> bool:
        return True

    def check(self, shadow: GraphBatch) -> None:
        check_size(shadow)

    def run(self, oracle: Oracle, shadow: GraphBatch, size: int | None, rng: Stream) -> LabelledSet:
        needed = None if size is None else -(-size // (1 + self.copies))
        originals = ask(oracle, shadow, shuffled(shadow, rng)[:needed], explain=True)
        copies = [self._copy(originals, rng.child(number)) for number in range(self.copies)]
        return LabelledSet.interleave([originals, *copies]).head(size)

    def _copy(self, originals: LabelledSet, rng: Stream) -> LabelledSet:
        edges, explained = Pairs.joined(originals.graphs), originals.masks.nodes
        u, v = edges.ends(originals.graphs)
        chance = uniform(derive(rng.bits(originals.origin)[edges.graph()], edges.numbers))
        removed = edges.where(~explained[u] & ~explained[v] & (chance < self.p_remove))
        graphs, inherited = flip(originals.graphs, removed), torch.ones_like(originals.inherited)
        return replace(
            originals, graphs=graphs, masks=Masks.blank(graphs), distance=removed.counts, inherited=inherited
        )

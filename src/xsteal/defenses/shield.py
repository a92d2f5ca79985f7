"""Any number of defences, calibrated and combined."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor

from xsteal.defenses.base import Defense, Queries
from xsteal.graphs import GraphBatch
from xsteal.models import Classifier
from xsteal.oracle import Masks
from xsteal.randomness import Stream


@dataclass(frozen=True, eq=False)
class Shield:
    """Calibrate it once. Every service that is given it works on a copy of its own."""

    defenses: tuple[Defense, ...] = ()
    states: tuple[Any, ...] = ()

    @staticmethod
    def of(defenses: Iterable[Defense], victim: Classifier, graphs: GraphBatch) -> "Shield":
        """`graphs` are the owner's. The order in which the defences are listed changes nothing."""
        ordered = tuple(sorted(defenses, key=lambda defense: (defense.order, repr(defense))))
        frozen = victim.frozen()
        return Shield(ordered, tuple(defense.calibrate(frozen, graphs) for defense in ordered))

    @property
    def stateful(self) -> bool:
        return any(defense.stateful for defense in self.defenses)

    def copy(self) -> "Shield":
        return replace(self, states=copy.deepcopy(self.states))

    def admit(self, graphs: GraphBatch, rng: Stream) -> Tensor:
        admitted = torch.ones_like(graphs.node_counts, dtype=torch.bool)
        for defense, state, queries in self._each(graphs, rng):
            admitted &= defense.admit(state, queries)
        return admitted

    def labels(self, graphs: GraphBatch, logits: Tensor, rng: Stream) -> Tensor:
        labels = logits.argmax(1)
        for defense, state, queries in self._each(graphs, rng):
            labels = defense.relabel(state, queries, logits, labels)
        return labels

    def masks(self, graphs: GraphBatch, masks: Masks, rng: Stream) -> Masks:
        for defense, state, queries in self._each(graphs, rng):
            masks = defense.remask(state, queries, masks)
        return masks

    def _each(self, graphs: GraphBatch, rng: Stream) -> Iterator[tuple[Defense, Any, Queries]]:
        """A defence's stream follows from its class, so adding another kind leaves its noise as it was."""
        names = [type(defense).__qualname__ for defense in self.defenses]
        for place, (defense, state, name) in enumerate(zip(self.defenses, self.states, names, strict=True)):
            yield defense, state, Queries(graphs, rng.child(f"{name} {names[:place].count(name)}"))

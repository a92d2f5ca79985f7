"""A victim, its explainer and its defences behind the Oracle protocol."""

import copy
from dataclasses import replace
from typing import Self

from torch import Tensor

from xsteal.defenses import Shield
from xsteal.explainers import Explainer
from xsteal.graphs import GraphBatch
from xsteal.models import Classifier
from xsteal.oracle import Answers
from xsteal.randomness import Stream
from xsteal.service.metered import Metered, answer_only


class BlackBox(Metered):
    """It answers each query as if it came alone: an explainer's randomness follows from the query's number."""

    def __init__(
        self,
        victim: Classifier,
        explainer: Explainer | None,
        budget: int | None,
        rng: Stream,
        shield: Shield | None = None,
    ) -> None:
        super().__init__(victim.num_classes, explainer is not None, budget)
        self._victim, self._explainer, self._rng = victim.frozen(), explainer, rng
        self._shield = Shield() if shield is None else shield.copy()

    @property
    def stateful(self) -> bool:
        """Whether its answers depend on earlier queries, and not just on how many there were."""
        return self._shield.stateful

    def fork(self) -> Self:
        """A service that goes on from here and leaves this one as it is."""
        forked = copy.copy(self)
        forked.ledger, forked._shield = replace(self.ledger), self._shield.copy()
        return forked

    def _answer(self, graphs: GraphBatch, first: int, explain: bool) -> Answers:
        victim, shield, secret = self._victim, self._shield, self._rng.child("defense")

        def answer(admitted: GraphBatch, index: Tensor) -> Answers:
            labels = shield.labels(admitted, victim.logits(admitted), secret)
            if self._explainer is None or not explain:
                return Answers(labels)
            # The masks explain the labels that are given out, so they do not tell which of those were changed.
            masks = self._explainer.explain(victim, admitted, labels, self._rng.bits(first + index))
            return Answers(labels, shield.masks(admitted, masks, secret))

        return answer_only(graphs, shield.admit(graphs, secret), explain, answer)

"""A victim and its explainer behind the Oracle protocol."""

import torch
import torch.nn.functional as F

from xsteal.errors import InputError
from xsteal.explainers import Explainer
from xsteal.graphs import GraphBatch
from xsteal.models import Classifier
from xsteal.oracle import REFUSED, Answers, Masks
from xsteal.randomness import Stream
from xsteal.service.ledger import Ledger


class BlackBox:
    """It answers each query as if it came alone: an explainer's randomness follows from the query's number."""

    def __init__(self, victim: Classifier, explainer: Explainer | None, budget: int | None, rng: Stream) -> None:
        self._victim, self._explainer, self._rng = victim.frozen(), explainer, rng
        self.ledger = Ledger(budget)

    @property
    def num_classes(self) -> int:
        return self._victim.num_classes

    @property
    def explains(self) -> bool:
        return self._explainer is not None

    @property
    def spent(self) -> int:
        return self.ledger.queries

    @property
    def remaining(self) -> float:
        return self.ledger.remaining

    def predict(self, graphs: GraphBatch) -> Answers:
        paid, _ = self._admit(graphs, explained=False)
        return Answers(F.pad(self._victim.predict(paid), (0, len(graphs) - len(paid)), value=REFUSED))

    def explain(self, graphs: GraphBatch) -> Answers:
        if self._explainer is None:
            raise InputError("The attack asked for an explanation, but explainer=none. Choose an explainer.")
        paid, numbers = self._admit(graphs, explained=True)
        labels, keys = self._victim.predict(paid), torch.arange(numbers.start, numbers.stop, device=graphs.device)
        masks = (
            self._explainer.explain(self._victim, paid, labels, self._rng.bits(keys)) if numbers else Masks.blank(paid)
        )
        return Answers(
            F.pad(labels, (0, len(graphs) - len(paid)), value=REFUSED),
            Masks.cat([masks, Masks.blank(graphs[len(paid) :])]),
        )

    def _admit(self, graphs: GraphBatch, explained: bool) -> tuple[GraphBatch, range]:
        numbers = self.ledger.charge(len(graphs), explained)
        return graphs if len(numbers) == len(graphs) else graphs[: len(numbers)], numbers

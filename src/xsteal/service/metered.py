"""What every oracle does alike: keep to a budget and count."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch
from xsteal.oracle import REFUSED, Answers, Masks
from xsteal.service.ledger import Ledger


class Metered(ABC):
    """An `Oracle` that passes on only the queries that its ledger can pay for."""

    def __init__(self, num_classes: int, explains: bool, budget: int | None) -> None:
        self.num_classes, self.explains, self.ledger = num_classes, explains, Ledger(budget)

    @abstractmethod
    def _answer(self, graphs: GraphBatch, first: int, explain: bool) -> Answers:
        """The answers to one or more queries, which are numbered from `first`."""

    @property
    def spent(self) -> int:
        return self.ledger.queries

    @property
    def remaining(self) -> float:
        return self.ledger.remaining

    def predict(self, graphs: GraphBatch) -> Answers:
        return self._ask(graphs, explain=False)

    def explain(self, graphs: GraphBatch) -> Answers:
        if not self.explains:
            raise InputError(
                "The attack asked for an explanation, but the service has explainer=none. Choose an explainer."
            )
        return self._ask(graphs, explain=True)

    def _ask(self, graphs: GraphBatch, explain: bool) -> Answers:
        def pay(paid: GraphBatch, _: Tensor) -> Answers:
            answers = self._answer(paid, self.spent, explain)
            self.ledger.charge(len(paid), explain, int(answers.refused.sum()))
            return answers

        affordable = torch.arange(len(graphs), device=graphs.device) < int(min(len(graphs), self.remaining))
        return answer_only(graphs, affordable, explain, pay)


def answer_only(
    graphs: GraphBatch, chosen: Tensor, explain: bool, answer: Callable[[GraphBatch, Tensor], Answers]
) -> Answers:
    """`answer(graphs[index], index)` for those marked in `chosen`, if any. The rest are refused, with blank masks."""
    index = chosen.nonzero().squeeze(1)
    if 0 < len(index) == len(graphs):
        return answer(graphs, index)
    labels, masks = torch.full_like(graphs.node_counts, REFUSED), Masks.blank(graphs) if explain else None
    if len(index):
        answers = answer(graphs[index], index)
        labels[index] = answers.labels
        if masks is not None and answers.masks is not None:
            masks.nodes[graphs.nodes_of(index)] = answers.masks.nodes
            masks.edges[graphs.edges_of(index)] = answers.masks.edges
    return Answers(labels, masks)

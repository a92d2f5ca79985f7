"""What every defence is."""

from dataclasses import dataclass
from typing import Any, ClassVar

import torch
from torch import Tensor

from xsteal.graphs import GraphBatch
from xsteal.graphs.hashing import weisfeiler_lehman
from xsteal.models import Classifier
from xsteal.oracle import Masks
from xsteal.randomness import Stream
from xsteal.settings import Settings


@dataclass(frozen=True, eq=False)
class Queries:
    """One or more queries of one client, in the order in which they came."""

    graphs: GraphBatch
    rng: Stream  # the defence's own, which no client knows

    def keys(self) -> Tensor:
        """[G] random bits that are the same whenever a graph is sent, however its nodes are numbered."""
        return self.rng.bits(weisfeiler_lehman(self.graphs))


class Defense(Settings):
    """Settings are fields. Override any of the four methods.

    Each of the last three gets, as `state`, the service's own deep copy of what `calibrate` returned. Its result for a
    query must not depend on where a batch begins or ends.
    """

    order: ClassVar[int] = 0  # Lower ones change an answer first.
    stateful: ClassVar[bool] = False  # Whether it changes its state, so that answers depend on earlier queries.

    def calibrate(self, victim: Classifier, graphs: GraphBatch) -> Any:
        """Whatever it must learn once, from the frozen victim and the owner's graphs."""
        return None

    def admit(self, state: Any, queries: Queries) -> Tensor:
        """[G] false for the queries to refuse. It sees every query, also those that another defence refuses."""
        return torch.ones_like(queries.graphs.node_counts, dtype=torch.bool)

    def relabel(self, state: Any, queries: Queries, logits: Tensor, labels: Tensor) -> Tensor:
        """[G] the labels to give to admitted queries. The explainer then explains these."""
        return labels

    def remask(self, state: Any, queries: Queries, masks: Masks) -> Masks:
        """The masks to give to admitted queries."""
        return masks

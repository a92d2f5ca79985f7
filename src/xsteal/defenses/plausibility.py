"""Refusing graphs that are unlike the owner's."""

from torch import Tensor

from xsteal.defenses.base import Defense, Queries
from xsteal.graphs import GraphBatch
from xsteal.graphs.plausibility import Plausibility
from xsteal.models import Classifier


class PlausibleOnly(Defense):
    """It refuses a graph with a degree, by node type, or a number of pieces outside the range of the owner's graphs."""

    def calibrate(self, victim: Classifier, graphs: GraphBatch) -> Plausibility:
        return Plausibility.of(graphs)

    def admit(self, state: Plausibility, queries: Queries) -> Tensor:
        return state.admits(queries.graphs)

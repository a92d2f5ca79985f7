"""What a data set's graphs must keep to when they are edited."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from torch import Tensor

if TYPE_CHECKING:
    from xsteal.graphs.batch import GraphBatch


@dataclass(frozen=True, eq=False)
class Domain:
    """It travels with a batch, so that every attack's edits follow it."""

    new_edge: Tensor | None = None  # the features of an added edge; zeros if None
    # Recomputes the features that follow from structure, such as degrees. Nodes and edges keep their order.
    refresh: "Callable[[GraphBatch], GraphBatch] | None" = None

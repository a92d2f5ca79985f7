"""What an attack brings home."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch import Tensor

from xsteal.graphs import GraphBatch
from xsteal.oracle import REFUSED, Masks

COLUMNS = ("labels", "origin", "queries", "phase", "distance", "inherited")


@dataclass(frozen=True, eq=False)
class LabelledSet:
    """The surrogate's training set. The two graphs of a boundary pair are adjacent, the shadow graph first."""

    graphs: GraphBatch
    masks: Masks  # blank where no explanation was asked for
    labels: Tensor  # [G]
    origin: Tensor  # [G] the shadow graph that it is, or was made from
    queries: Tensor  # [G] the queries spent by then, counted as if graphs were attacked one at a time
    phase: Tensor  # [G] the phase that found its pair, or 0 if it is in none
    distance: Tensor  # [G] from its origin: the node pairs that differ or, where nodes change too, the edits made
    inherited: Tensor  # [G] true if its label is assumed, not the oracle's answer
    stats: Mapping[str, Any] = field(default_factory=dict)  # more figures for the record

    @staticmethod
    def of(
        graphs: GraphBatch,
        labels: Tensor,
        origin: Tensor,
        queries: Tensor,
        masks: Masks | None = None,
        distance: Tensor | None = None,
    ) -> "LabelledSet":
        """Graphs with the oracle's answers. Refused ones are left out."""
        zeros = torch.zeros_like(labels)
        masks, distance = masks or Masks.blank(graphs), zeros if distance is None else distance
        whole = LabelledSet(graphs, masks, labels, origin, queries, zeros, distance, zeros.bool())
        return whole[labels != REFUSED]

    @staticmethod
    def empty(shadow: GraphBatch) -> "LabelledSet":
        nothing = shadow.node_counts[:0]
        return LabelledSet.of(shadow[nothing], nothing, nothing, nothing)

    @staticmethod
    def cat(parts: Sequence["LabelledSet"]) -> "LabelledSet":
        return LabelledSet(
            GraphBatch.cat([part.graphs for part in parts]),
            Masks.cat([part.masks for part in parts]),
            **{name: torch.cat([getattr(part, name) for part in parts]) for name in COLUMNS},
            stats={name: value for part in parts for name, value in part.stats.items()},
        )

    @staticmethod
    def interleave(parts: Sequence["LabelledSet"]) -> "LabelledSet":
        """The first graph of each part, then the second of each, and so on. The parts are equally long."""
        whole = LabelledSet.cat(parts)
        return whole[torch.arange(len(whole), device=whole.graphs.device).view(len(parts), len(parts[0])).T.flatten()]

    def paired(self, graphs: GraphBatch, labels: Tensor, distance: Tensor, phase: int) -> "LabelledSet":
        """Boundary pairs: each of these graphs, followed by its edited copy among `graphs`."""
        first = replace(self, phase=torch.full_like(self.phase, phase))
        second = replace(first, graphs=graphs, masks=Masks.blank(graphs), labels=labels, distance=distance)
        return LabelledSet.interleave([first, second])

    def __len__(self) -> int:
        return len(self.graphs)

    def __getitem__(self, index: Tensor | slice) -> "LabelledSet":
        index = torch.arange(len(self), device=self.graphs.device)[index]
        columns = {name: getattr(self, name)[index] for name in COLUMNS}
        return LabelledSet(self.graphs[index], self.masks.of(self.graphs, index), **columns, stats=self.stats)

    def head(self, size: int | None) -> "LabelledSet":
        """At most the first `size` graphs, with no pair cut in two."""
        if size is None or size >= len(self):
            return self
        return self[: size - int((self.phase[:size] > 0).sum()) % 2]

    def pairs(self, phase: int) -> int:
        return int((self.phase == phase).sum()) // 2

    def tensors(self) -> dict[str, Tensor]:
        columns = {name: getattr(self, name) for name in COLUMNS}
        return (
            self.graphs.compact().tensors() | columns | {"node_mask": self.masks.nodes, "edge_mask": self.masks.edges}
        )

    @staticmethod
    def from_tensors(tensors: Mapping[str, Tensor], stats: Mapping[str, Any]) -> "LabelledSet":
        masks, columns = Masks(tensors["node_mask"], tensors["edge_mask"]), {name: tensors[name] for name in COLUMNS}
        return LabelledSet(GraphBatch.from_tensors(tensors), masks, **columns, stats=stats)

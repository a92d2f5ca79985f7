"""A data set in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor

from xsteal.data.splits import Split, random_split, split
from xsteal.graphs import GraphBatch


@dataclass(frozen=True, eq=False)
class Dataset:
    """G graphs with N nodes in all, and their true classes if these are known."""

    graphs: GraphBatch
    labels: Tensor | None  # [G] int64, from 0 to num_classes - 1
    num_classes: int | None
    true_nodes: Tensor | None = None  # [N] bool: the planted explanation, where there is one
    class_names: tuple[str, ...] | None = None  # each class's label in the user's files
    integer_features: bool = False  # The source's x was integer, and an embedding needs it cast back.
    split: Split | None = None  # the user's own
    skipped: Mapping[str, int] = field(default_factory=dict)  # how many rows or graphs were left out, by reason
    notes: tuple[str, ...] = ()  # what the user should be told, as "Topic: sentence."

    def to(self, device: torch.device | str) -> "Dataset":
        return replace(
            self,
            graphs=self.graphs.to(device),
            labels=None if self.labels is None else self.labels.to(device),
            true_nodes=None if self.true_nodes is None else self.true_nodes.to(device),
            split=None if self.split is None else self.split.to(device),
        )


def split_of(dataset: Dataset, seed: int) -> Split:
    """The user's own split, else a stratified one, else a random one; on the graphs' device."""
    if dataset.split is not None:
        parts = dataset.split
    elif dataset.labels is not None:
        parts = split(dataset.labels, seed, dataset.class_names)
    else:
        parts = random_split(len(dataset.graphs), seed)
    return parts.to(dataset.graphs.device)

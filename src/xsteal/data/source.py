"""A labelled data set, and the settings that say where one comes from."""

from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import Field
from torch import Tensor

from xsteal.graphs import GraphBatch
from xsteal.settings import Seed, Settings


@dataclass(frozen=True, eq=False)
class Dataset:
    """G graphs with N nodes in all, and their true classes."""

    graphs: GraphBatch
    labels: Tensor  # [G] int64, from 0 to num_classes - 1
    num_classes: int
    true_nodes: Tensor | None = None  # [N] bool: the planted explanation, where there is one


class Source(Settings):
    """Reads or generates a data set. `name` also names its folder and its victims' files."""

    name: Annotated[str, Field(pattern=r"^\w[\w .+-]*$", max_length=100)]
    split_seed: Seed

    @abstractmethod
    def load(self, root: Path) -> Dataset:
        """The whole data set. Its files, if it has any, lie in `root/name/raw`."""

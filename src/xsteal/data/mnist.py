"""MNIST digits as superpixel graphs, from the GNN Benchmark suite (Dwivedi et al. 2020)."""

from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch

from xsteal.data.dataset import Dataset
from xsteal.data.download import raw_folder
from xsteal.data.source import FileName, Splittable
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch

FILE = "MNIST_v2.pt"
DIGITS = 10


class MNIST(Splittable):
    """The suite's three parts, joined. A node's one feature is its intensity, and the edges are directed."""

    name: FileName
    url: str  # The archive that holds FILE.

    @property
    def is_own(self) -> bool:
        return False

    def load(self, root: Path) -> Dataset:
        path = raw_folder(root, self.name, self.url, [FILE]) / FILE
        advice = f"Replace it with the one in {self.url}."
        try:
            parts = torch.load(path, map_location="cpu", weights_only=True)
        except (OSError, EOFError, LookupError, RuntimeError, ValueError, UnpicklingError) as error:
            raise InputError(f"{path} is unreadable, cut short or holds more than plain tensors. {advice}") from error
        try:
            dataset = _join([graph for part in parts for graph in part])
        except InputError as error:
            raise InputError(f"{path}: {error}. {advice}") from error
        except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(f"{path} does not hold lists of graphs with x, edge_index and y. {advice}") from error
        return self.with_split(dataset)


def _join(graphs: list[dict[str, Any]]) -> Dataset:
    """Pack the graphs without `pack`, whose int64 copies of 40 million edges would take gigabytes."""
    for number, graph in enumerate(graphs):
        x, edge_index = graph["x"], graph["edge_index"]
        if x.shape[1:] != (1,) or not len(x):
            raise InputError(f"x of graph {number} has shape {tuple(x.shape)}, not one intensity for each node")
        if edge_index.dim() != 2 or len(edge_index) != 2 or edge_index.is_floating_point():
            raise InputError(f"edge_index of graph {number} is not two rows of whole numbers")
        if edge_index.numel() and not 0 <= int(edge_index.min()) <= int(edge_index.max()) < len(x):
            raise InputError(f"an edge of graph {number} leaves its {len(x)} nodes")
        if float(graph["y"]) not in range(DIGITS):
            raise InputError(f"graph {number} has the label {graph['y']}, which is no digit")
    features = torch.cat([graph["x"] for graph in graphs]).float()
    if not features.isfinite().all():
        raise InputError("an intensity is NaN or infinite")
    batch = GraphBatch(
        features,
        rows=torch.arange(len(features)),
        edges=torch.cat([graph["edge_index"].T.int() for graph in graphs]).contiguous(),
        node_counts=torch.tensor([len(graph["x"]) for graph in graphs]),
        edge_counts=torch.tensor([graph["edge_index"].shape[1] for graph in graphs]),
    )
    return Dataset(batch, torch.tensor([int(graph["y"]) for graph in graphs]), DIGITS)

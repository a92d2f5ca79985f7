"""Data sets in the text format of the TUDataset collection (Morris et al. 2020)."""

from pathlib import Path
from typing import Literal

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from xsteal.data.download import raw_folder
from xsteal.data.source import Dataset, Source
from xsteal.data.table import read_table
from xsteal.errors import InputError
from xsteal.graphs import pack

REQUIRED = ("A", "graph_indicator", "graph_labels")
OPTIONAL = ("node_labels", "node_attributes", "edge_labels", "edge_attributes")
MAX_ONE_HOT = 4096
MAX_EDGELESS_TAIL = 10  # The format states no sizes, so a longer run is the only sign that an edge list was cut.


class TU(Source):
    """The graphs, features and classes that PyG's TUDataset gives, less the edge features."""

    url: str  # Where NAME.zip lies.
    features: Literal["auto", "labels", "attributes", "both"]

    def load(self, root: Path) -> Dataset:
        required, optional = ([f"{self.name}_{part}.txt" for part in parts] for parts in (REQUIRED, OPTIONAL))
        raw = raw_folder(
            root, self.name, f"{self.url.rstrip('/')}/{self.name}.zip", required, [*optional, "README.txt"]
        )
        files = {part: raw / f"{self.name}_{part}.txt" for part in REQUIRED + OPTIONAL}

        batch = _read_batch(files["graph_indicator"])
        node_counts = batch.bincount()
        y = read_table(files["graph_labels"], np.int64, columns=1)[:, 0]
        _check_length(files["graph_labels"], len(y), files["graph_indicator"], len(node_counts), "graphs")
        edges = read_table(files["A"], np.int64, columns=2) - 1
        _check_edges(files, edges, batch)
        table, rows = self._read_features(files, len(batch))

        classes, labels = y.unique(return_inverse=True)
        return Dataset(pack(table, _coalesce(edges, len(batch)), node_counts, rows=rows), labels, len(classes))

    def _read_features(self, files: dict[str, Path], nodes: int) -> tuple[Tensor, Tensor]:
        """A table of features, and each node's row in it."""

        def read(part: str, dtype: type[np.int64 | np.float32]) -> Tensor:
            if not files[part].exists():
                raise InputError(f"dataset.features={self.features} needs {files[part]}. Add it, or choose auto.")
            values = read_table(files[part], dtype)
            _check_length(files[part], len(values), files["graph_indicator"], nodes, "nodes")
            return values

        kind: str = self.features
        if kind == "auto":
            kind = next((kind for kind in ("labels", "attributes") if files[f"node_{kind}"].exists()), "constant")
        if kind == "constant":
            return torch.ones(1, 1), torch.zeros(nodes, dtype=torch.long)
        if kind == "attributes":
            return read("node_attributes", np.float32), torch.arange(nodes)
        table, rows = _encode(files["node_labels"], read("node_labels", np.int64))
        if kind == "labels":
            return table, rows
        return torch.cat([read("node_attributes", np.float32), table[rows]], dim=1), torch.arange(nodes)


def _read_batch(path: Path) -> Tensor:
    """[N] each node's graph, from 0."""
    numbers = read_table(path, np.int64, columns=1)[:, 0]
    steps = numbers.diff(prepend=numbers.new_zeros(1))
    if (row := _first((steps < 0) | (steps > 1) | (numbers < 1))) is not None:
        raise InputError(
            f"{path}, row {row + 1}: found graph {numbers[row]}, but graphs must be numbered 1, 2, 3... in order."
        )
    return numbers - 1


def _check_edges(files: dict[str, Path], edges: Tensor, batch: Tensor) -> None:
    path, indicator = files["A"], files["graph_indicator"].name
    if (row := _first((edges < 0) | (edges >= len(batch)))) is not None:
        raise InputError(
            f"{path}, row {row + 1}: found nodes {(edges[row] + 1).tolist()}, "
            f"but {indicator} lists nodes 1 to {len(batch)}."
        )
    owners = batch[edges]
    if (row := _first(owners[:, 0] != owners[:, 1])) is not None:
        raise InputError(
            f"{path}, row {row + 1}: the edge {(edges[row] + 1).tolist()} joins two graphs, "
            f"which are {(owners[row] + 1).tolist()} in {indicator}."
        )
    for companion in (files["edge_labels"], files["edge_attributes"]):
        if companion.exists():
            _check_length(path, len(edges), companion, len(read_table(companion, np.float32)), "edges")
    if (edgeless := batch[-1] - owners.max()) > MAX_EDGELESS_TAIL:
        raise InputError(
            f"{path} looks cut short: the last {edgeless} graphs have no edges (the limit is {MAX_EDGELESS_TAIL}). "
            "Copy it again or, if it is whole, put a graph with edges last."
        )


def _check_length(path: Path, rows: int, other: Path, expected: int, what: str) -> None:
    if rows != expected:
        raise InputError(
            f"{path} has {rows} rows, but {other.name} has {expected} {what}. "
            "One of them is cut short or from another data set: copy them again."
        )


def _first(wrong: Tensor) -> int | None:
    """The first row that holds a True."""
    return int(wrong.nonzero()[0, 0]) if wrong.any() else None


def _coalesce(edges: Tensor, nodes: int) -> Tensor:
    """[2, E] the edges sorted by source and then target, without repeats or self-loops."""
    source, target = edges.numpy().T
    keys = torch.from_numpy(np.sort((source * nodes + target)[source != target])).unique_consecutive()
    return torch.stack([keys // nodes, keys % nodes])


def _encode(path: Path, labels: Tensor) -> tuple[Tensor, Tensor]:
    """One-hot codes, from each column's lowest label to its highest, as a table and each node's row in it."""
    low, high = labels.aminmax(dim=0)
    widths = [top - bottom + 1 for bottom, top in zip(low.tolist(), high.tolist(), strict=True)]
    if sum(widths) > MAX_ONE_HOT:
        raise InputError(
            f"{path} has labels from {low.min()} to {high.max()}, which would take {sum(widths):,} one-hot features "
            f"(the limit is {MAX_ONE_HOT:,}). Number the labels without gaps, or set dataset.features=attributes."
        )
    if len(widths) == 1:
        return torch.eye(widths[0]), (labels - low)[:, 0]
    kinds, rows = (labels - low).unique(dim=0, return_inverse=True)
    return torch.cat([one_hot(column, width) for column, width in zip(kinds.T, widths, strict=True)], 1).float(), rows

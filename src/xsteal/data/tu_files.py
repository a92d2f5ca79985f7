"""Reading the text files of one TU data set, and checking them against each other."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from xsteal.data.table import File, read_table
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, pack, ragged

MAX_ONE_HOT = 4096
MAX_EDGELESS_TAIL = 10  # The format states no sizes, so a longer run is the only sign that an edge list was cut.


class TUFiles:
    """The files NAME_PART.txt, by PART."""

    def __init__(self, name: str, files: Mapping[str, File]) -> None:
        self.name = name
        self.files = {file.removeprefix(f"{name}_").removesuffix(".txt"): path for file, path in files.items()}
        self.batch = _read_batch(self["graph_indicator"])
        self.edges = read_table(self["A"], np.int64, columns=2) - 1
        self._check_edges()

    def __getitem__(self, part: str) -> File:
        return self.files[part]

    def labels(self) -> list[float] | None:
        if "graph_labels" not in self.files:
            return None
        labels = read_table(self["graph_labels"], np.float64, columns=1)[:, 0]
        _check_length(self["graph_labels"], len(labels), self["graph_indicator"], int(self.batch[-1]) + 1, "graphs")
        return labels.tolist()

    def graphs(self, features: str, edge_features: str) -> GraphBatch:
        """As in PyG, edges are sorted, self-loops are dropped, and repeats become one edge with their features' sum."""
        nodes, (source, target) = len(self.batch), self.edges.T
        if features == "auto":
            features = next((kind for kind in ("labels", "attributes") if f"node_{kind}" in self.files), "none")
        if features == "none":
            table, rows = torch.ones(1, 1), torch.zeros(nodes, dtype=torch.long)
        else:
            table, rows = self._features("node", features, "dataset.features")
        joins = source != target
        keys, place = (source * nodes + target)[joins].unique(return_inverse=True)
        edge_attr = None
        if edge_features != "none":
            kinds, kind = self._features("edge", edge_features, "dataset.edge_features")
            edge_attr = ragged.totals(kinds[kind[joins]], place, len(keys))
        edge_index = torch.stack([keys // nodes, keys % nodes])
        return pack(table, edge_index, self.batch.bincount(), rows=rows, edge_attr=edge_attr)

    def _features(self, item: str, kind: str, setting: str) -> tuple[Tensor, Tensor]:
        """A table of features, and each node's or edge's row in it."""
        listing, count = ("graph_indicator", len(self.batch)) if item == "node" else ("A", len(self.edges))

        def read(part: str, dtype: type[np.number]) -> Tensor:
            if part not in self.files:
                raise InputError(
                    f"{setting}={kind} needs {self.name}_{part}.txt beside {self['A']}. Add it, or change the setting."
                )
            values = read_table(self[part], dtype)
            _check_length(self[part], len(values), self[listing], count, f"{item}s")
            return values

        if kind == "attributes":
            return read(f"{item}_attributes", np.float32), torch.arange(count)
        labels = read(f"{item}_labels", np.int64)
        table, rows = _encode(self[f"{item}_labels"], labels, setting)
        if kind == "labels":
            return table, rows
        return torch.cat([read(f"{item}_attributes", np.float32), table[rows]], dim=1), torch.arange(count)

    def _check_edges(self) -> None:
        path, indicator, edges, batch = self["A"], self["graph_indicator"].name, self.edges, self.batch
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
        for companion in (self.files.get("edge_labels"), self.files.get("edge_attributes")):
            if companion is not None:
                _check_length(path, len(edges), companion, len(read_table(companion, np.float32)), "edges")
        if (edgeless := batch[-1] - owners.max()) > MAX_EDGELESS_TAIL:
            raise InputError(
                f"{path} looks cut short: the last {edgeless} graphs have no edges "
                f"(the limit is {MAX_EDGELESS_TAIL}). Copy it again or, if it is whole, put a graph with edges last."
            )


def _read_batch(path: File) -> Tensor:
    """[N] each node's graph, from 0."""
    numbers = read_table(path, np.int64, columns=1)[:, 0]
    steps = numbers.diff(prepend=numbers.new_zeros(1))
    if (row := _first((steps < 0) | (steps > 1) | (numbers < 1))) is not None:
        raise InputError(
            f"{path}, row {row + 1}: found graph {numbers[row]}, but graphs must be numbered 1, 2, 3... in order."
        )
    return numbers - 1


def _check_length(path: File, rows: int, other: File, expected: int, what: str) -> None:
    if rows != expected:
        raise InputError(
            f"{path} has {rows} rows, but {other.name} has {expected} {what}. "
            "One of them is cut short or from another data set: copy them again."
        )


def _first(wrong: Tensor) -> int | None:
    """The first row that holds a True."""
    return int(wrong.nonzero()[0, 0]) if wrong.any() else None


def _encode(path: File, labels: Tensor, setting: str) -> tuple[Tensor, Tensor]:
    """One-hot codes, from each column's lowest label to its highest, as a table and each label's row in it."""
    low, high = labels.aminmax(dim=0)
    widths = [top - bottom + 1 for bottom, top in zip(low.tolist(), high.tolist(), strict=True)]
    if sum(widths) > MAX_ONE_HOT:
        raise InputError(
            f"{path} has labels from {low.min()} to {high.max()}, which would take {sum(widths):,} one-hot features "
            f"(the limit is {MAX_ONE_HOT:,}). Number the labels without gaps, or set {setting}=attributes."
        )
    if len(widths) == 1:
        return torch.eye(widths[0]), (labels - low)[:, 0]
    kinds, rows = (labels - low).unique(dim=0, return_inverse=True)
    return torch.cat([one_hot(column, width) for column, width in zip(kinds.T, widths, strict=True)], 1).float(), rows

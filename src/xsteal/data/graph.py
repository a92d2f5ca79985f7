"""Single graphs as NumPy arrays, for code that has to take them one at a time: RDKit's and the user's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy import ndarray

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch

MAX_INTEGER = 2**24  # Node features are kept as float32, which holds every whole number up to here.


@dataclass(frozen=True, eq=False)
class Graph:
    x: ndarray  # [N, F]
    edges: ndarray  # [E, 2] int32
    edge_attr: ndarray | None = None  # [E, ...]

    @staticmethod
    def from_data(data: Any) -> "Graph":
        """A checked copy of PyG's `Data`. Errors are clauses, for the caller to say whose graph it is."""
        if not all(hasattr(data, name) for name in ("x", "edge_index", "edge_attr", "num_nodes")):
            raise InputError(f"found a {type(data).__name__}, not a PyG Data with x and edge_index")
        x, edges, edge_attr = (_array(name, getattr(data, name)) for name in ("x", "edge_index", "edge_attr"))
        if edges is None:
            raise InputError("there is no edge_index; give an empty one to a graph with no edges")
        if x is None:
            x = np.ones((data.num_nodes or 0, 1), np.float32)
        x = x[:, None] if x.ndim == 1 else x
        if x.ndim != 2 or not x.shape[1]:
            raise InputError(f"x has the shape {x.shape}, not (nodes, features)")
        if x.size and np.abs(x).max() > (MAX_INTEGER if x.dtype.kind in "iu" else np.finfo(np.float32).max):
            raise InputError(f"x holds {np.abs(x).max()}, which float32 cannot; use smaller numbers")
        if not edges.size:  # Code that builds lists gives empty tensors of any shape and type.
            return Graph(x, np.empty((0, 2), np.int32))
        if edges.ndim != 2 or len(edges) != 2 or edges.dtype.kind not in "iu":
            raise InputError(f"edge_index is {edges.dtype} of the shape {edges.shape}, not integer of (2, edges)")
        if not 0 <= edges.min() <= edges.max() < len(x):
            raise InputError(f"edge_index runs from {edges.min()} to {edges.max()}, but there are {len(x)} nodes")
        if edge_attr is not None and edge_attr.shape[:1] != edges.shape[1:]:
            raise InputError(f"edge_attr has the shape {edge_attr.shape}, but there are {edges.shape[1]} edges")
        return Graph(x, edges.T.astype(np.int32, order="C"), edge_attr)

    def with_features_of(self, other: "Graph") -> "Graph":
        """The features of `other`, which has the same nodes but may list the edges in another order."""
        if other.x.shape != self.x.shape:
            raise InputError(f"x has the shape {other.x.shape}, not {self.x.shape}")
        edge_attr = self.edge_attr
        if edge_attr is not None and other.edge_attr is not None and len(other.edges):
            if other.edge_attr.shape[1:] != edge_attr.shape[1:]:
                raise InputError(f"edge_attr has the shape {other.edge_attr.shape}, not {edge_attr.shape}")
            if np.array_equal(self.edges, other.edges):
                edge_attr = other.edge_attr.astype(edge_attr.dtype)
            else:
                ours, theirs = (graph.edges @ np.array([len(self.x), 1]) for graph in (self, other))
                order = theirs.argsort()
                match = order[theirs.searchsorted(ours, sorter=order).clip(max=len(order) - 1)]
                edge_attr, found = edge_attr.copy(), theirs[match] == ours
                edge_attr[found] = other.edge_attr[match[found]]
        return Graph(other.x.astype(self.x.dtype), self.edges, edge_attr)

    def content(self) -> bytes:
        """Equal for equal graphs of one data set."""
        arrays = [np.array(len(self.x)), self.x.astype(np.float32), self.edges, self.edge_attr]
        return b"".join(array.tobytes() for array in arrays if array is not None)


def join(graphs: Sequence[Graph]) -> GraphBatch:
    """Pack graphs whose features have the same shapes. Those with no edges need no `edge_attr`."""
    features, rows = distinct_rows(np.concatenate([graph.x for graph in graphs], dtype=np.float32))
    attrs = [graph.edge_attr for graph in graphs if graph.edge_attr is not None and len(graph.edges)]
    return GraphBatch(
        torch.from_numpy(features),
        torch.from_numpy(rows),
        torch.from_numpy(np.concatenate([graph.edges for graph in graphs])),
        torch.tensor([len(graph.x) for graph in graphs]),
        torch.tensor([len(graph.edges) for graph in graphs]),
        torch.from_numpy(np.concatenate(attrs)) if attrs else None,
    )


def check_alike(graphs: Sequence[Graph], places: Sequence[str], subject: str) -> None:
    """Refuse graphs that cannot be joined."""
    shapes: dict[str, dict[tuple[int, ...] | None, str]] = {
        "x": {graph.x.shape[1:]: place for graph, place in zip(graphs, places, strict=True)},
        "edge_attr": {
            None if graph.edge_attr is None else graph.edge_attr.shape[1:]: place
            for graph, place in zip(graphs, places, strict=True)
            if len(graph.edges)
        },
    }
    for name, found in shapes.items():
        if len(found) > 1:
            (one, here), (other, there), *_ = found.items()
            raise InputError(
                f"{subject}: a row of {name} has the shape {one} for {here}, but {other} for {there}. "
                "Give every graph the same features."
            )


def each(graphs: GraphBatch) -> Iterator[Graph]:
    """The inverse of `join`, for graphs on the CPU."""
    x, edges = graphs.x.numpy(), graphs.edges.numpy()
    edge_attr = None if graphs.edge_attr is None else graphs.edge_attr.numpy()
    ptr, edge_ptr = graphs.ptr.tolist(), graphs.edge_ptr.tolist()
    for number in range(len(graphs)):
        own = slice(edge_ptr[number], edge_ptr[number + 1])
        yield Graph(x[ptr[number] : ptr[number + 1]], edges[own], None if edge_attr is None else edge_attr[own])


def distinct_rows(table: ndarray) -> tuple[ndarray, ndarray]:
    """The different rows, and where each row is among them. Comparing bytes is far faster than `axis=0`."""
    table = np.ascontiguousarray(table)
    as_bytes = table.view(f"V{table.shape[1] * table.itemsize}")[:, 0]
    _, first, rows = np.unique(as_bytes, return_index=True, return_inverse=True)
    return table[first], rows


def _array(name: str, value: Any) -> ndarray | None:
    if value is None:
        return None
    try:
        array = torch.as_tensor(value).detach().cpu().to_dense().numpy().copy()
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{name} is no tensor of plain numbers ({error})") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or infinite values; replace or remove them")
    return array

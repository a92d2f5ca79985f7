"""Whether graphs look like those of a data set, by their nodes' degrees and their number of pieces."""

from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor

from xsteal.errors import InputError
from xsteal.graphs import ragged
from xsteal.graphs.batch import GraphBatch

_COMMON = 20  # nodes. Fewer of one type say too little about its degrees.
_CATEGORIES = 128  # The elements fit.
_CHUNK = 2**18  # nodes and edges at a time


@dataclass(frozen=True, eq=False)
class Plausibility:
    """The ranges that some graphs span, so it admits every graph that it was learnt from.

    A node's type is its categorical features. Nodes of a rare or unseen type, which all are if every feature is
    continuous, may have any degree within the range of all nodes.
    """

    columns: Tensor  # [F] bool: the categorical features
    types: Tensor  # [T] the hashes of the common types, in rising order
    lowest: Tensor  # [T + 1, 2] each type's out- and in-degree; the last row is for any other node
    highest: Tensor  # [T + 1, 2]
    pieces: tuple[int, int]  # the fewest and the most connected components

    @staticmethod
    def of(graphs: GraphBatch) -> "Plausibility":
        if not graphs.num_nodes:
            raise InputError("Plausibility is learnt from graphs, but got none with a node. Give it some.")
        columns, degrees, pieces = categorical_columns(graphs), _degrees(graphs), components(graphs)
        types, kind, counts = _types(graphs, columns)[graphs.rows].unique(return_inverse=True, return_counts=True)
        common = counts >= _COMMON

        def extreme(which: str) -> Tensor:
            each = degrees.new_zeros(len(types), 2)
            each.scatter_reduce_(0, kind[:, None].expand(-1, 2), degrees, which, include_self=False)
            return torch.cat([each[common], getattr(each, which)(0, keepdim=True)])

        return Plausibility(
            columns, types[common], extreme("amin"), extreme("amax"), (int(pieces.min()), int(pieces.max()))
        )

    def admits(self, graphs: GraphBatch) -> Tensor:
        """[G] true where every degree and the number of pieces lie within their ranges."""
        types = _types(graphs, self.columns)
        kind = torch.where(torch.isin(types, self.types), torch.searchsorted(self.types, types), len(self.types))
        lowest, highest = self.lowest[kind], self.highest[kind]  # for each row of the feature table

        def admitted(part: GraphBatch) -> Tensor:
            degrees, pieces = _degrees(part), components(part)
            odd = (degrees < lowest.index_select(0, part.rows)) | (degrees > highest.index_select(0, part.rows))
            even = ragged.totals(odd[:, 0] | odd[:, 1], part.batch, len(part)) == 0
            return even & (pieces >= self.pieces[0]) & (pieces <= self.pieces[1])

        parts = graphs.split(ragged.chunk_sizes(graphs.node_counts + graphs.edge_counts, _CHUNK) or [0])
        return torch.cat([admitted(part) for part in parts])


def categorical_columns(graphs: GraphBatch) -> Tensor:
    """[F] true for the node features that take few values, each of them often on average."""
    used = graphs.features[graphs.rows.unique()]
    values = 1 + (used.sort(0).values.diff(dim=0) != 0).sum(0)
    return values <= min(_CATEGORIES, max(2, graphs.num_nodes // _COMMON))


def components(graphs: GraphBatch) -> Tensor:
    """[G] each graph's number of connected components, whichever way its edges point."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    source, target = graphs.edge_index.int().cpu().numpy()
    adjacency = coo_array((np.ones(len(source)), (source, target)), shape=(graphs.num_nodes, graphs.num_nodes))
    count, piece = connected_components(adjacency, directed=False)
    owner = graphs.batch.new_zeros(count).scatter_(0, torch.from_numpy(piece).to(graphs.batch), graphs.batch)
    return owner.bincount(minlength=len(graphs))


def _types(graphs: GraphBatch, columns: Tensor) -> Tensor:
    """[R] a hash of each feature row's categorical part. Adding 0 turns −0 into 0."""
    return replace(graphs, features=torch.where(columns, graphs.features + 0.0, 0.0)).feature_hashes()


def _degrees(graphs: GraphBatch) -> Tensor:
    """[N, 2] out- and in-degrees."""
    return torch.stack([end.bincount(minlength=graphs.num_nodes) for end in graphs.edge_index], dim=1)

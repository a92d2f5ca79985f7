"""Masks that mark whole regions of a graph."""

import torch
from pydantic import PositiveInt
from torch import Tensor

from xsteal.defenses.base import Defense, Queries
from xsteal.defenses.masks import marks_edges
from xsteal.graphs import ragged
from xsteal.graphs.hashing import colours
from xsteal.oracle import Masks
from xsteal.randomness import derive


class CoarseMask(Defense):
    """A region is marked if most of its nodes were, or in an edge mask most of the edges at its nodes."""

    radius: PositiveInt

    def remask(self, state: None, queries: Queries, masks: Masks) -> Masks:
        graphs = queries.graphs
        centre = self._centres(queries)
        regions, region = derive(centre, graphs.batch).unique(return_inverse=True)
        edge_votes = ragged.totals(2 * masks.edges.repeat(2) - 1, graphs.edge_index.flatten(), graphs.num_nodes)
        votes = torch.where(marks_edges(graphs, masks)[graphs.batch], edge_votes, 2 * masks.nodes - 1)
        lead = ragged.totals(votes, region, len(regions))[region]
        return Masks.of_nodes(graphs, torch.where(lead == 0, centre % 2 == 0, lead > 0))  # A coin settles a tie.

    def _centres(self, queries: Queries) -> Tensor:
        """[N] each node draws a lot by its surroundings, and joins the highest lot within `radius` edges."""
        ends = queries.graphs.edge_index
        lots = queries.rng.bits(colours(queries.graphs, 3)[-1])
        for _ in range(self.radius):
            lots = lots.scatter_reduce(0, ends.flatten(), lots[ends.flip(0).flatten()], "amax")
        return lots

"""Randomised response on masks."""

from typing import Annotated, ClassVar

from pydantic import Field

from xsteal.defenses.base import Defense, Queries
from xsteal.defenses.masks import edge_bits, either, marks_edges
from xsteal.graphs.hashing import colours
from xsteal.oracle import Masks
from xsteal.randomness import derive, uniform


class MaskNoise(Defense):
    """Each node's mark, or each edge's in an edge mask, is inverted with probability `chance`.

    The coins follow from the graph and the node's surroundings, so asking again or renumbering does not toss them anew.
    """

    order: ClassVar[int] = 100  # Last, since a vote among neighbours would average the noise away.

    chance: Annotated[float, Field(ge=0, le=0.5)]

    def remask(self, state: None, queries: Queries, masks: Masks) -> Masks:
        graphs = queries.graphs
        bits = derive(queries.keys()[graphs.batch], colours(graphs, 3)[-1])
        nodes, edges = (uniform(coins) < self.chance for coins in (bits, edge_bits(graphs, bits)))
        return either(graphs, marks_edges(graphs, masks), masks.nodes ^ nodes, masks.edges ^ edges)

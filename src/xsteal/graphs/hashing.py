"""Telling graphs apart by their structure and features."""

from torch import Tensor

from xsteal.graphs import ragged
from xsteal.graphs.batch import GraphBatch
from xsteal.randomness import derive


def weisfeiler_lehman(graphs: GraphBatch, rounds: int = 3) -> Tensor:
    """[G] 64 bits, equal for graphs that `rounds` rounds of colour refinement cannot tell apart."""
    source, target = graphs.edge_index
    colours = graphs.feature_hashes()[graphs.rows]
    for _ in range(rounds):
        colours = derive(colours, ragged.totals(colours[source], target, graphs.num_nodes))
    return ragged.totals(colours, graphs.batch, len(graphs))

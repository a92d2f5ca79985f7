"""Whether the victim's label rests on what a mask marks."""

from dataclasses import replace

import torch
from torch import Tensor

from xsteal.defenses.masks import edge_bits, marks_edges
from xsteal.evaluation.scores import margins
from xsteal.explainers.base import node_bits
from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.subgraphs import induced
from xsteal.models import Classifier
from xsteal.oracle import Masks
from xsteal.randomness import Stream

SAMPLE = 256  # graphs to explain. The figure's standard error is then at most about 0.04.
_DRAWS = 8  # random parts of each graph


def faithfulness(victim: Classifier, graphs: GraphBatch, masks: Masks) -> float:
    """P(deleting the marked part costs the victim's label more margin than a random part of its size) − P(less).

    It runs from −1 to 1 whatever the logits' scale. Random masks score 0, since both parts are then drawn alike, and so
    does a mask that marks nothing or everything. The parts are nodes, or edges for an explainer that marks edges.
    """
    by_edges, labels, rng = bool(marks_edges(graphs, masks).any()), victim.predict(graphs), Stream(0).child("parts")
    marked, owner = (masks.edges, graphs.edge_batch) if by_edges else (masks.nodes, graphs.batch)
    delete = _without_edges if by_edges else _without_nodes
    sizes = ragged.totals(marked, owner, len(graphs))
    partial = (sizes > 0) & (sizes < owner.bincount(minlength=len(graphs)))
    if not partial.any():
        return 0.0

    def margin_without(part: Tensor) -> Tensor:
        return margins(victim, delete(graphs, part)[partial].refreshed(), labels[partial])

    def random_part(draw: int) -> Tensor:
        bits = node_bits(graphs, rng.child(draw).bits(torch.arange(len(graphs), device=graphs.device)))
        return ragged.ranks(edge_bits(graphs, bits) if by_edges else bits, owner) < sizes[owner]

    own, chance = margin_without(marked), torch.stack([margin_without(random_part(draw)) for draw in range(_DRAWS)])
    return int((chance - own).sign().sum()) / _DRAWS / len(graphs)


def _without_nodes(graphs: GraphBatch, part: Tensor) -> GraphBatch:
    return induced(graphs, ~part)


def _without_edges(graphs: GraphBatch, part: Tensor) -> GraphBatch:
    return replace(
        graphs,
        edges=graphs.edges[~part],
        edge_counts=ragged.totals(~part, graphs.edge_batch, len(graphs)),
        edge_attr=None if graphs.edge_attr is None else graphs.edge_attr[~part],
    )

"""Random edits that make new graphs out of the shadow set's."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import torch
from torch import Tensor

from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.edits import flip
from xsteal.graphs.pairs import Pairs, pair_counts, pair_number
from xsteal.graphs.plausibility import Plausibility
from xsteal.graphs.subgraphs import ball, induced, union

Kind = Literal["edges", "features", "subgraphs"]
Edit = Callable[[GraphBatch], GraphBatch]

_JITTER = 0.3  # at most, in standard deviations of each feature
_ATTACHED = 0.7  # of the grafts get an edge to their host


class Editor:
    """Each method edits every graph of a batch once. None recomputes features; `GraphBatch.refreshed` does."""

    def __init__(self, shadow: GraphBatch, kinds: Sequence[Kind], plausible: bool, generator: torch.Generator) -> None:
        self.generator, self.largest = generator, int(shadow.node_counts.max())
        self.plausibility = Plausibility.of(shadow) if plausible else None
        self.continuous = (shadow.features != shadow.features.round()).any(0)
        self.spread = shadow.features.std(0, correction=0) * self.continuous
        table = shadow.features if plausible else _with_unseen_types(shadow.features)
        self.shadow = replace(shadow, features=table, domain=replace(shadow.domain, refresh=None))
        # Rare types are drawn more often than they occur, since the least is known about them.
        self.row_weights = (shadow.rows.bincount(minlength=len(table)) + 1).sqrt().cumsum(0, dtype=torch.float64)
        edits: dict[Kind, list[Edit]] = {
            "edges": [self.remove_edge, self.flip_pair],
            "features": [self.retype, self.jitter if self.continuous.any() else self.retype],
            "subgraphs": [self.prune, self.excerpt, self.graft, lambda graphs: self.graft(self.prune(graphs))],
        }
        self.edits = [edit for kind in kinds for edit in edits[kind]]

    def propose(self, graphs: GraphBatch, index: Tensor) -> tuple[GraphBatch, Tensor]:
        """A random edit of each of `graphs[index]`, and which graph each came from. Disallowed ones are left out."""
        graphs = replace(graphs, domain=self.shadow.domain)
        choice = self.below(torch.full_like(index, len(self.edits)))
        chosen = [index[choice == number] for number in range(len(self.edits))]
        parts = [edit(self.trimmed(graphs[own])) for edit, own in zip(self.edits, chosen, strict=True) if len(own)]
        edited, source = GraphBatch.cat(list(map(self.trimmed, parts))), torch.cat(chosen)
        allowed = self.allows(edited)
        return (edited, source) if allowed.all() else (edited[allowed], source[allowed])

    def allows(self, graphs: GraphBatch) -> Tensor:
        fits = graphs.node_counts <= self.largest
        return fits if self.plausibility is None else fits & self.plausibility.admits(graphs)

    def remove_edge(self, graphs: GraphBatch) -> GraphBatch:
        able = graphs.edge_counts > 0
        u, v = graphs.edges[(graphs.edge_ptr[:-1] + self.below(graphs.edge_counts))[able]].T
        return flip(graphs, Pairs(pair_number(u, v), able.long()).where(u != v))

    def flip_pair(self, graphs: GraphBatch) -> GraphBatch:
        """In a sparse graph, this mostly adds an edge."""
        counts = pair_counts(graphs)
        return flip(graphs, Pairs(self.below(counts)[counts > 0], (counts > 0).long()))

    def retype(self, graphs: GraphBatch) -> GraphBatch:
        """Give some nodes, mostly few, the features of other nodes."""
        share = (1 / graphs.node_counts).clamp(max=0.5)
        share = share * (0.5 / share) ** (self.uniform(len(graphs)) ** 2) - share
        chosen = (self.uniform(graphs.num_nodes) < share[graphs.batch]).index_fill_(0, self.a_node(graphs), True)
        rows = torch.searchsorted(self.row_weights, self.uniform(int(chosen.sum())) * self.row_weights[-1])
        if graphs.features is self.shadow.features:
            return replace(graphs, rows=graphs.rows.masked_scatter(chosen, rows))
        return _with_features(graphs, graphs.x.index_put_((chosen,), self.shadow.features[rows]))

    def jitter(self, graphs: GraphBatch) -> GraphBatch:
        """Add noise to the continuous features."""
        noise = torch.randn(graphs.num_nodes, graphs.num_features, generator=self.generator, device=graphs.device)
        scale = _JITTER * self.uniform(len(graphs))[graphs.batch, None] * self.spread
        return _with_features(graphs, graphs.x.addcmul_(noise, scale))

    def prune(self, graphs: GraphBatch) -> GraphBatch:
        """Cut out a node or its neighbourhood, unless nothing would be left."""
        rest = ~self.neighbourhood(graphs, 0, 2)
        return induced(graphs, rest | (ragged.totals(rest, graphs.batch, len(graphs)) == 0)[graphs.batch])

    def excerpt(self, graphs: GraphBatch, most_hops: int = 6) -> GraphBatch:
        """Keep only a neighbourhood."""
        return induced(graphs, self.neighbourhood(graphs, 1, most_hops))

    def graft(self, graphs: GraphBatch) -> GraphBatch:
        """Add a neighbourhood from a shadow graph."""
        donors = self.shadow[self.below(torch.full_like(graphs.node_counts, len(self.shadow)))]
        scions = induced(donors, self.neighbourhood(donors, 0, 4))
        links = pair_number(self.below(graphs.node_counts), graphs.node_counts + self.below(scions.node_counts))
        attached = self.uniform(len(graphs)) < (_ATTACHED if self.plausibility is None else 1)
        scions = scions if graphs.features is scions.features else _with_features(scions, scions.x)
        return flip(union(graphs, scions), Pairs(links[attached], attached.long()))

    def neighbourhood(self, graphs: GraphBatch, fewest_hops: int, most_hops: int) -> Tensor:
        hops = fewest_hops + self.below(torch.full_like(graphs.node_counts, most_hops - fewest_hops + 1))
        return ball(graphs, self.a_node(graphs), hops)

    def a_node(self, graphs: GraphBatch) -> Tensor:
        return graphs.ptr[:-1] + self.below(graphs.node_counts)

    def below(self, limits: Tensor) -> Tensor:
        """A random whole number under each limit."""
        return (self.uniform(len(limits)).double() * limits).long()

    def uniform(self, count: int) -> Tensor:
        return torch.rand(count, generator=self.generator, device=self.generator.device)

    def adopted(self, graphs: GraphBatch) -> GraphBatch:
        """The same graphs, pointing into the shadow set's table if it has all their features. Edits are then faster."""
        graphs = graphs.compact()
        hashes, order = self.shadow.feature_hashes().sort()
        wanted = graphs.feature_hashes()
        if not torch.isin(wanted, hashes).all():
            return graphs
        return replace(
            graphs, features=self.shadow.features, rows=order[torch.searchsorted(hashes, wanted)][graphs.rows]
        )

    def trimmed(self, graphs: GraphBatch) -> GraphBatch:
        """Joining batches joins their tables of features, so each must be the shadow set's or hold no spare rows."""
        is_lean = graphs.features is self.shadow.features or len(graphs.features) <= graphs.num_nodes
        return graphs if is_lean else _with_features(graphs, graphs.x)


def _with_features(graphs: GraphBatch, x: Tensor) -> GraphBatch:
    return replace(graphs, features=x, rows=torch.arange(len(x), device=x.device))


def _with_unseen_types(table: Tensor) -> Tensor:
    """If the features are one-hot, the shadow set shows what the codes that it lacks look like."""
    if not (((table == 1).sum(1) == 1) & ((table != 0).sum(1) == 1)).all():
        return table
    return torch.cat([table, torch.eye(table.shape[1], device=table.device)[~table.any(0)]])

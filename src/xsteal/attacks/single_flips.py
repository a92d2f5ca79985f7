"""Phase 1 (Algorithm 1, lines 3-13): try one flip at a time, until a graph's label changes."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor

from xsteal.attacks.base import ask
from xsteal.attacks.labelled import LabelledSet
from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.edits import flip
from xsteal.graphs.pairs import Pairs, pair_counts
from xsteal.oracle import REFUSED, Oracle
from xsteal.progress import progress
from xsteal.settings import Settings

_WAVE_FLIPS = 10_000_000  # held in memory at a time


@dataclass(frozen=True)
class Sorted:
    pairs: LabelledSet
    stable: LabelledSet  # the graphs on which every flip was tried, and none changed the label


class SingleFlips(Settings):
    all_flips: bool  # Additions too (Tables 2 and 3), not only removals.

    def run(self, oracle: Oracle, shadow: GraphBatch, order: Tensor) -> Sorted:
        """Sort the shadow graphs `order`, taking on at a time only as many as the remaining queries can finish."""
        costs = 1 + (pair_counts(shadow) if self.all_flips else Pairs.joined(shadow).counts)
        before, bound, waves = oracle.spent, 0, [Sorted(LabelledSet.empty(shadow), LabelledSet.empty(shadow))]
        while len(order) and oracle.remaining:
            wave, order = order.tensor_split([ragged.fitting(costs[order], min(oracle.remaining, _WAVE_FLIPS))])
            waves.append(self._sort(oracle, ask(oracle, shadow, wave)))
            bound += int(costs[wave].sum())
        pairs, stable = LabelledSet.cat([w.pairs for w in waves]), LabelledSet.cat([w.stable for w in waves])
        stats = {"queries_phase1": oracle.spent - before, "query_bound": bound, "boundary_graphs": len(pairs) // 2}
        return Sorted(replace(pairs, stats=stats), replace(stable, stats=stats))

    def _sort(self, oracle: Oracle, wave: LabelledSet) -> Sorted:
        """Round r sends the r-th flip of every graph that is still unresolved."""
        graphs, flips = wave.graphs, self._flips(wave.graphs)
        first, tried = ragged.offsets(flips.counts)[:-1], torch.zeros_like(flips.counts)
        new_labels = torch.full_like(wave.labels, REFUSED)
        with progress("Phase 1", int(flips.counts.max()) if len(wave) else 0, "round") as bar:
            while oracle.remaining and len(
                active := ((new_labels == REFUSED) & (tried < flips.counts)).nonzero()[:, 0]
            ):
                answers = oracle.predict(flip(graphs, Pairs.one_each(flips.numbers[(first + tried)[active]]), active))
                new_labels[active] = torch.where(answers.differ_from(wave.labels[active]), answers.labels, REFUSED)
                tried[active] += 1
                bar.update()

        wave, found = replace(wave, queries=wave.queries + tried.cumsum(0)), new_labels != REFUSED
        edited = flip(graphs[found], Pairs.one_each(flips.numbers[(first + tried - 1)[found]]))
        pairs = wave[found].paired(edited, new_labels[found], torch.ones_like(tried[found]), phase=1)
        return Sorted(pairs, wave[~found & (tried == flips.counts)])

    def _flips(self, graphs: GraphBatch) -> Pairs:
        """Each graph's flips, but for a removal that would leave it no edge."""
        edges = Pairs.joined(graphs)
        only_edge = edges.counts == 1
        if not self.all_flips:
            return edges.where(~only_edge[edges.graph()])
        return Pairs.every(graphs) ^ edges.where(only_edge[edges.graph()])

"""Phase 2 (Algorithm 2): walk graphs across the decision boundary, guided by their explanations."""

from dataclasses import replace
from typing import Annotated

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor

from xsteal.attacks.base import ask
from xsteal.attacks.bounds import search_query_bound
from xsteal.attacks.labelled import LabelledSet
from xsteal.attacks.sensitivity import estimate_sensitivity
from xsteal.attacks.walk import Walk
from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.pairs import Pairs, pair_counts
from xsteal.oracle import Masks, Oracle
from xsteal.progress import progress
from xsteal.randomness import Stream, derive
from xsteal.settings import Settings

_WALK_PAIRS = 1_000_000  # node pairs of the graphs that are searched at a time


class Tally:
    """What each shadow graph has cost."""

    def __init__(self, shadow: GraphBatch) -> None:
        self.queries, self.most_candidates = torch.zeros_like(shadow.node_counts), torch.zeros_like(shadow.node_counts)
        self.candidates = self.pairs = self.steps = 0

    def note_step(self, walk: Walk, candidates: Pairs, queries: Tensor) -> None:
        origin = walk.start.origin
        self.queries[origin] += queries
        self.most_candidates[origin] = torch.maximum(self.most_candidates[origin], candidates.counts)
        self.candidates += len(candidates.numbers)
        self.pairs += int(pair_counts(walk.start.graphs).sum())
        self.steps += len(walk)


class Search(Settings):
    """Appendix E.5 has the paper's values."""

    guided: bool  # Whether explanations choose the candidates. If not, only `explore` and `carry` do.
    max_steps: PositiveInt  # T_max
    max_distance: PositiveInt  # δ
    flips_per_step: PositiveInt  # k
    samples: PositiveInt  # n_e
    p_flip: Annotated[float, Field(ge=0, lt=0.5)]
    carry: NonNegativeInt  # |S_carry|
    explore: NonNegativeInt  # |S_rand|

    def run(self, oracle: Oracle, shadow: GraphBatch, order: Tensor, wanted: int, rng: Stream) -> LabelledSet:
        """Search the shadow graphs `order` until `wanted` pairs are found.

        Many graphs walk side by side, but never more than pairs are missing or than the queries left are sure to
        finish. So no graph is searched that would not have been one at a time.
        """
        before, tally, waiting = oracle.spent, Tally(shadow), order
        walk, found = Walk.begin(LabelledSet.empty(shadow)), [LabelledSet.empty(shadow)]
        pairs, cheapest_step = pair_counts(shadow), self.guided + 2 * self.samples + 1
        with progress("Phase 2", len(order), "graph") as bar:
            while wanted and oracle.remaining >= cheapest_step + (not len(walk)) and len(walk) + len(waiting):
                joining, waiting = waiting.tensor_split(
                    [self._room(oracle, walk, pairs, waiting[: wanted - len(walk)])]
                )
                tally.queries[joining] += 1
                walk = walk + Walk.begin(ask(oracle, shadow, joining))
                walk, crossed = self._check(oracle, self._step(oracle, walk, tally, rng), tally)
                found.append(crossed)
                wanted -= len(crossed) // 2
                bar.set_postfix(missing=wanted, queries=oracle.spent, refresh=False)
                bar.update(len(order) - len(waiting) - len(walk) - bar.n)
        return self._in_order(LabelledSet.cat(found), order[: len(order) - len(waiting)], tally, before)

    def _step(self, oracle: Oracle, walk: Walk, tally: Tally, rng: Stream) -> Walk:
        """Move every graph one step (lines 12-24), and drop those with no flip that helps."""
        graphs, keys = walk.graphs, derive(rng.bits(walk.start.origin), walk.steps)
        masks = oracle.explain(graphs).masks if self.guided else None
        candidates = self._affordable(oracle, self.propose(graphs, masks, walk.carried, keys))
        sensitivity = estimate_sensitivity(
            oracle, graphs, walk.start.labels, candidates, keys, self.samples, self.p_flip
        )
        tally.note_step(walk, candidates, self.guided + 2 * self.samples * candidates.counts)

        helpful, scores = candidates.where(sensitivity > 0), sensitivity[sensitivity > 0]
        walk = walk if masks is None else walk.explained(graphs, masks)
        return walk.flip(helpful.best(scores, self.flips_per_step), helpful.best(scores, self.carry))[
            helpful.counts > 0
        ]

    def _check(self, oracle: Oracle, walk: Walk, tally: Tally) -> tuple[Walk, LabelledSet]:
        """The graphs that walk on, and the pairs of those that have crossed within δ (lines 3-11)."""
        walk = walk[walk.distance <= self.max_distance]
        answers = oracle.predict(walk.graphs)
        tally.queries[walk.start.origin] += 1
        crossed = answers.differ_from(walk.start.labels)
        done = walk[crossed]
        pairs = done.start.paired(done.graphs, answers.labels[crossed], done.distance, phase=2)
        return walk[~crossed & (walk.distance < self.max_distance) & (walk.steps < self.max_steps)], pairs

    def propose(self, graphs: GraphBatch, masks: Masks | None, carried: Pairs, keys: Tensor) -> Pairs:
        """Eq. 9: pairs within the explanation or from it to a neighbour, carried ones, and random other ones.

        Each graph's candidates come in random order, which breaks the many ties between their estimates.
        """
        every = Pairs.every(graphs)
        owner, (u, v) = every.graph(), every.ends(graphs)
        inside = (masks or Masks.blank(graphs)).nodes
        near = inside | Masks.of_edges(graphs, inside[graphs.edge_index].any(0)).nodes
        chosen = (inside[u] & near[v]) | (near[u] & inside[v])
        chosen[ragged.offsets(every.counts)[carried.graph()] + carried.numbers] = True

        order = ragged.descending(derive(~keys[owner], every.numbers), owner)
        chosen = chosen[order]
        others_so_far = ragged.running_totals((~chosen).long(), every.counts)
        return Pairs(every.numbers[order], every.counts).where(chosen | (others_so_far <= self.explore))

    def _affordable(self, oracle: Oracle, candidates: Pairs) -> Pairs:
        """All candidates or, for the last graph under a cap, as many as leave one query to check the step."""
        if (most := (oracle.remaining - 1) / (2 * self.samples)) >= len(candidates.numbers):
            return candidates
        return candidates.where(ragged.positions(candidates.counts) < int(most))

    def _room(self, oracle: Oracle, walk: Walk, pairs: Tensor, waiting: Tensor) -> int:
        """How many of the waiting graphs can join the walk."""
        sizes = pairs[torch.cat([walk.start.origin, waiting])]
        steps_left = self.max_steps - torch.cat([walk.steps, torch.zeros_like(waiting)])
        candidates = sizes if self.guided else sizes.clamp(max=self.explore + self.carry)
        by_queries = ragged.fitting(self._bound(candidates, steps_left), oracle.remaining)
        return max(0, min(by_queries, ragged.fitting(sizes, _WALK_PAIRS)) - len(walk))

    def _bound(self, candidates: Tensor | int, steps: Tensor | int) -> Tensor:
        return search_query_bound(candidates, steps, self.samples, self.guided)

    def _in_order(self, found: LabelledSet, searched: Tensor, tally: Tally, before: int) -> LabelledSet:
        """The pairs as a search of one graph at a time would have met them, with the search's figures."""
        by_then = torch.zeros_like(tally.queries).index_copy_(0, searched, before + tally.queries[searched].cumsum(0))
        stats: dict[str, float] = {
            "queries_phase2": int(tally.queries.sum()),
            "query_bound": int(self._bound(tally.most_candidates[searched], self.max_steps).sum()),
            "graphs_searched": len(searched),
        }
        if tally.pairs:
            stats |= {
                "candidates_mean": tally.candidates / tally.steps,
                "candidate_share": tally.candidates / tally.pairs,
            }
        found = replace(found, queries=by_then[found.origin], stats=stats)
        return found[found.queries.argsort(stable=True)]

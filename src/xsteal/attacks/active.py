"""An attack that spends each query where its own surrogate is least sure."""

import math
from dataclasses import replace

import torch
from pydantic import PositiveFloat, PositiveInt

from xsteal.attacks.base import ask_about
from xsteal.attacks.climb import Climb
from xsteal.attacks.contest import Contest
from xsteal.attacks.editor import Editor, Kind
from xsteal.attacks.labelled import LabelledSet
from xsteal.attacks.learning import Draft, Haul, LearningAttack
from xsteal.attacks.selection import Questions, Selector
from xsteal.graphs import GraphBatch
from xsteal.graphs.pairs import check_size
from xsteal.oracle import Oracle
from xsteal.progress import progress
from xsteal.randomness import Stream
from xsteal.threads import single_threaded
from xsteal.training import Reading, Surrogate

_FIRST = 0.04  # of the budget goes to the first round
_FEW = 3  # answers with one label do not yet show where it lies


class Active(LearningAttack):
    """In rounds: fit surrogates to all answers so far, search for graphs on their boundaries, and ask about those."""

    rounds: PositiveInt
    effort: PositiveFloat  # The rounds together train this many times as long as the final fit would on their graphs.
    edits: list[Kind]  # With none, this is uncertainty sampling of the shadow set.
    plausible: bool  # Keep to the degrees and the numbers of pieces that the shadow set shows.
    climb: Climb
    readings: dict[str, Reading] | None  # of the masks, if the service gives any

    @property
    def uses_explanations(self) -> bool:
        return bool(self.readings)

    @property
    def needs_budget(self) -> bool:
        return bool(self.edits)

    def check(self, shadow: GraphBatch) -> None:
        if self.edits:
            check_size(shadow)

    def run(self, oracle: Oracle, shadow: GraphBatch, size: int | None, rng: Stream, surrogate: Surrogate) -> Haul:
        budget = min(oracle.remaining, math.inf if size is None else size, math.inf if self.edits else len(shadow))
        shadow, labelled, drafts = shadow.compact(), LabelledSet.empty(shadow), list[Draft]()
        if not shadow.num_nodes:
            return Haul(labelled)
        editor = Editor(shadow, self.edits, self.plausible, torch.Generator(shadow.device).manual_seed(rng.key))
        selector, before = Selector(shadow, editor, self.climb, rng), oracle.spent
        readings = self.readings if self.readings and oracle.explains else {}
        contest = Contest(readings, surrogate, oracle.num_classes, rng.child("surrogates").key // 2)

        with single_threaded(), progress("Asking", int(budget), "query") as bar:
            for number, total in enumerate(self._totals(int(budget)), start=1):
                if len(labelled) > (drafts[-1].n_train if drafts else 0):
                    contest.train(labelled, shadow, self.effort / self.rounds)
                    assert contest.leader.model is not None
                    drafts.append(Draft(contest.leader.model, oracle.spent, len(labelled)))
                asked = self._choose(selector, contest, labelled, before + total - oracle.spent)
                fresh = ask_about(oracle, asked.graphs, asked.origin, asked.edits, explain=contest.wants_masks)
                contest.score(fresh, number / self.rounds)
                labelled = LabelledSet.cat([labelled, fresh])
                bar.update(len(asked))

        leader = contest.leader
        return Haul(replace(labelled, stats={"learnt_from": leader.name}), tuple(drafts), leader.model, leader.reading)

    def _totals(self, budget: int) -> list[int]:
        """The queries spent after each round. Early rounds are small, since each answer then changes more."""
        roots = torch.linspace(1, math.sqrt(_FIRST), self.rounds, dtype=torch.float64, device="cpu")
        return sorted({round(budget * root**2) for root in roots.tolist()} - {0})

    def _choose(self, selector: Selector, contest: Contest, labelled: LabelledSet, count: int) -> Questions:
        if (labelled.labels.bincount() >= _FEW).sum() < 2:
            return selector.at_random(count, fragments="subgraphs" in self.edits and len(labelled) > 0)
        models = contest.models
        shares = [(count + number) // len(models) for number in range(len(models))]
        return Questions.cat([selector.near_boundary(it, labelled, n) for it, n in zip(models, shares, strict=True)])

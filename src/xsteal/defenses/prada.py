"""A detector of clients whose queries lie too close together, after the idea of PRADA (arXiv 1805.02628)."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import torch
from pydantic import Field, PositiveInt
from torch import Tensor

from xsteal.defenses.base import Defense, Queries
from xsteal.defenses.neighbours import Neighbours
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, ragged
from xsteal.models import Classifier
from xsteal.randomness import Stream

_SAMPLE = 10_000  # of the owner's graphs, unless the memory holds more
_CONFIDENCE = 0.99  # that honest traffic has no more near-duplicates than the alarm allows for


@dataclass(eq=False)
class Watch:
    """What is known of one client."""

    neighbours: Neighbours
    similar: float  # above which a query is a near-duplicate
    allowed: int  # near-duplicates in a window
    recent: Tensor  # [window] 1 for each of the last queries that was one


class Prada(Defense):
    """It refuses a client for as long as its last `window` queries hold more near-duplicates than honest ones would.

    The owner's graphs, in random order, stand for honest traffic. A near-duplicate is closer to one of the `memory`
    queries before it than all but a share `near` of those are. An honest query is refused with a probability of about
    `false_alarm`.
    """

    stateful: ClassVar[bool] = True

    memory: PositiveInt
    window: PositiveInt
    near: Annotated[float, Field(gt=0, lt=1)]
    false_alarm: Annotated[float, Field(gt=0, lt=1)]

    def calibrate(self, victim: Classifier, graphs: GraphBatch) -> Watch:
        from scipy.special import bdtrc, betaincinv

        if len(graphs) < 2:
            raise InputError(f"defense.prada learns from the owner's graphs, but got {len(graphs)}. Give it hundreds.")
        honest = graphs[Stream(0).child("prada").permutation(len(graphs), graphs.device)[: self.memory + _SAMPLE]]
        memory = min(self.memory, len(honest) - 1)  # A longer one finds closer neighbours than can be calibrated for.
        trial = Neighbours(honest, memory)
        trial.meet(honest[-memory:])  # In a circle, every graph meets a full memory, and never itself.
        nearest = trial.meet(honest)
        similar = float(nearest.quantile(1 - self.near, interpolation="higher"))

        # Two graphs are often each other's nearest, so the sample counts half.
        near, far = int((nearest > similar).sum()) / 2, int((nearest <= similar).sum()) / 2
        rate = betaincinv(near + 1, far, _CONFIDENCE)
        allowed = int((bdtrc(range(self.window), self.window, rate) > self.false_alarm).sum())
        return Watch(Neighbours(honest, memory), similar, allowed, honest.rows.new_zeros(self.window))

    def admit(self, state: Watch, queries: Queries) -> Tensor:
        near = torch.cat([state.recent, state.neighbours.meet(queries.graphs) > state.similar])
        state.recent, totals = near[-self.window :].clone(), ragged.offsets(near)[1:]
        return totals[self.window :] - totals[: -self.window] <= state.allowed

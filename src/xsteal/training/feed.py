"""Shuffled minibatches for one or more models, packed hundreds of steps ahead."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import torch
from torch import Tensor

from xsteal.graphs import GraphBatch
from xsteal.models import GraphClassifier
from xsteal.randomness import Stream
from xsteal.training.ranking import Reading

_LEG_SIZE = 500_000  # nodes and edges


@dataclass(frozen=True)
class Task:
    """What one model learns from."""

    graphs: GraphBatch
    labels: Tensor
    seed: int  # of its initial weights, its shuffling and its dropout
    start: GraphClassifier | None = None  # to go on from, and not from random weights
    node_mask: Tensor | None = None  # [N] the graphs' explanations
    reading: Reading | None = None  # Without one, they are ignored.
    weights: Tensor | None = None  # [G] of each graph's cross-entropy


@dataclass(frozen=True)
class Leg:
    """Consecutive minibatches. Each tensor has an entry for every graph in them."""

    graphs: GraphBatch
    labels: Tensor
    index: Tensor  # its place among the graphs of all tasks
    member: Tensor  # whose graph it is
    epoch: Tensor
    weight: Tensor  # one over the size of its member's minibatch
    sizes: list[int]  # the graphs in each step, of all members together
    stop: int  # the number of steps taken after this leg


class Feed:
    """Step t holds the t-th minibatch of every task that has one left, as if each task were fed alone."""

    def __init__(self, tasks: Sequence[Task], batch_size: int, stops: Sequence[int]) -> None:
        """A leg ends wherever a task finishes one of the epochs `stops`. The largest of them is the last."""
        self.tasks, self.batch_size, self.epochs = tasks, batch_size, max(stops)
        self.graphs = GraphBatch.cat([task.graphs for task in tasks]).compact()
        self.labels = torch.cat([task.labels for task in tasks])
        self.steps_an_epoch = [-(-len(task.labels) // batch_size) for task in tasks]
        size_of_step = (self.graphs.num_nodes + self.graphs.num_edges) / len(self.graphs) * batch_size * len(tasks)
        ends = {steps * epochs for steps in self.steps_an_epoch for epochs in stops}
        self.cuts = sorted(ends.union(range(0, max(ends), max(1, int(_LEG_SIZE / size_of_step)))))

    def __len__(self) -> int:
        return len(self.cuts) - 1

    def __iter__(self) -> Iterator[Leg]:
        firsts = list(accumulate((len(task.labels) for task in self.tasks), initial=0))
        for start, stop in pairwise(self.cuts):
            plans = [self._plan(member, firsts[member], start, stop) for member in range(len(self.tasks))]
            step, *columns = (torch.cat(column) for column in zip(*plans, strict=True))
            order = step.argsort(stable=True)
            index, member, epoch, weight = (column[order] for column in columns)
            sizes = (step - start).bincount().tolist()
            yield Leg(self.graphs[index], self.labels[index], index, member, epoch, weight, sizes, stop)

    def _plan(self, member: int, first: int, start: int, stop: int) -> tuple[Tensor, ...]:
        """The step, number, member, epoch and weight of each graph that a task sees from step `start` to `stop`."""
        task, steps, device = self.tasks[member], self.steps_an_epoch[member], self.labels.device
        count, place = len(task.labels), torch.arange(len(task.labels), device=device)
        epoch = torch.arange(self.epochs, device=device)[start // steps : -(-stop // steps), None]
        index = Stream(task.seed).child("shuffle").bits(epoch * count + place).argsort(dim=1)
        minibatch = place // self.batch_size
        weight = 1 / (count - minibatch * self.batch_size).clamp(max=self.batch_size)
        step = epoch * steps + minibatch
        inside = (step >= start) & (step < stop)
        columns = step, index + first, torch.full_like(place, member), epoch, weight
        return tuple(column.expand_as(step)[inside] for column in columns)

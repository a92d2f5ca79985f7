"""Many lists of different lengths in one flat tensor, described by `counts`: the length of each list."""

import torch
from torch import Tensor


def offsets(counts: Tensor) -> Tensor:
    """Where each list starts, and where the last one ends: [2, 3] gives [0, 2, 5]."""
    return torch.cat([counts.new_zeros(1), counts.cumsum(0)])


def owners(counts: Tensor) -> Tensor:
    """The list that each item is in: [2, 3] gives [0, 0, 1, 1, 1]."""
    return torch.repeat_interleave(counts)


def ranges(starts: Tensor, counts: Tensor) -> Tensor:
    """`arange(start, start + count)` for each start and count, joined."""
    shift = (starts - counts.cumsum(0) + counts).repeat_interleave(counts)
    return shift.add_(torch.arange(len(shift), device=counts.device))


def positions(counts: Tensor) -> Tensor:
    """Each item's place in its own list: [2, 3] gives [0, 1, 0, 1, 2]."""
    return ranges(torch.zeros_like(counts), counts)


def totals(values: Tensor, owner: Tensor, lists: int) -> Tensor:
    """The sum of each list's values. Booleans are counted."""
    values = values.long() if values.dtype == torch.bool else values
    return values.new_zeros(lists, *values.shape[1:]).index_add_(0, owner, values)


def running_totals(values: Tensor, counts: Tensor) -> Tensor:
    """Cumulative sums of integers that start afresh in each list."""
    sums = offsets(values)
    return sums[1:] - sums[offsets(counts)[:-1]].repeat_interleave(counts)


def descending(scores: Tensor, owner: Tensor) -> Tensor:
    """The order that sorts each list by falling score. Ties go to the earlier item."""
    order = scores.argsort(descending=True, stable=True)
    return order[owner[order].argsort(stable=True)]


def ranks(scores: Tensor, owner: Tensor) -> Tensor:
    """Each item's rank in its own list, 0 for the highest score."""
    order = descending(scores, owner)
    return torch.empty_like(order).scatter_(0, order, positions(owner.bincount()))


def fitting(costs: Tensor, limit: float) -> int:
    """How many of the first items cost at most `limit` together. One item is taken however much it costs."""
    return max(int((costs.cumsum(0) <= min(limit, 2**62)).sum()), min(len(costs), 1))


def chunk_sizes(costs: Tensor, limit: int) -> list[int]:
    """Cut the items into runs that each cost less than `limit` plus their last item."""
    spent_before = costs.cumsum(0) - costs
    return (spent_before // limit).unique_consecutive(return_counts=True)[1].tolist()

"""The paper's split: 60% for the victim, 20% for the attacker and 20% for the evaluation (Appendix E.7)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from xsteal.errors import InputError
from xsteal.randomness import Stream

MIN_CLASS_SIZE = 5  # The smallest class that is sure to reach all three parts.
MIN_PART_SIZE = 2


@dataclass(frozen=True, eq=False)
class Split:
    """The numbers (int64) of the graphs in each part."""

    train: Tensor
    shadow: Tensor
    test: Tensor

    def to(self, device: torch.device | str) -> "Split":
        return Split(self.train.to(device), self.shadow.to(device), self.test.to(device))


def split(labels: Tensor, seed: int, class_names: Sequence[str] | None = None) -> Split:
    """A stratified split. Seed 42 gives the one on which the paper's victims were trained."""
    y = labels.cpu().numpy()
    classes, sizes = np.unique(y, return_counts=True)
    if len(classes) < 2:
        raise InputError(f"A classifier needs two classes or more, but the {len(y)} graphs have {len(classes)}.")
    if sizes.min() < MIN_CLASS_SIZE:
        smallest = classes[sizes.argmin()]
        which = f"counted from 0, of {len(classes)}" if class_names is None else f"label {class_names[smallest]!r}"
        raise InputError(
            f"Class {smallest} ({which}) has only {sizes.min()} of the "
            f"{MIN_CLASS_SIZE} graphs that it takes to split a class three ways. Add graphs to it, or remove it."
        )

    from sklearn.model_selection import train_test_split

    train, rest = train_test_split(np.arange(len(y)), test_size=0.4, stratify=y, random_state=seed)
    shadow, test = train_test_split(rest, test_size=0.5, stratify=y[rest], random_state=seed)
    return Split(*(torch.from_numpy(part).long() for part in (train, shadow, test)))


def random_split(count: int, seed: int) -> Split:
    """The same shares, for graphs with no labels."""
    if (fifth := count // 5) < MIN_PART_SIZE:
        raise InputError(f"{count} graphs are too few to split three ways. Give at least {5 * MIN_PART_SIZE}.")
    order = Stream(seed).child("split").permutation(count, torch.device("cpu"))
    return Split(*(part.clone() for part in order.split([count - 2 * fifth, fifth, fifth])))

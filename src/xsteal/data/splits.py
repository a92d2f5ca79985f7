"""The paper's split: 60% for the victim, 20% for the attacker and 20% for the evaluation (Appendix E.7)."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from xsteal.errors import InputError

MIN_CLASS_SIZE = 5  # The smallest class that is sure to reach all three parts.


@dataclass(frozen=True, eq=False)
class Split:
    """The numbers (int64) of the graphs in each part."""

    train: Tensor
    shadow: Tensor
    test: Tensor


def split(labels: Tensor, seed: int) -> Split:
    """A stratified split. Seed 42 gives the one on which the paper's victims were trained."""
    y = labels.cpu().numpy()
    classes, sizes = np.unique(y, return_counts=True)
    if len(classes) < 2:
        raise InputError(f"A classifier needs two classes or more, but the {len(y)} graphs have {len(classes)}.")
    if sizes.min() < MIN_CLASS_SIZE:
        raise InputError(
            f"Class {classes[sizes.argmin()]} (of {len(classes)}, counted from 0) has only {sizes.min()} of the "
            f"{MIN_CLASS_SIZE} graphs that it takes to split a class three ways. Add graphs to it, or remove it."
        )

    from sklearn.model_selection import train_test_split

    train, rest = train_test_split(np.arange(len(y)), test_size=0.4, stratify=y, random_state=seed)
    shadow, test = train_test_split(rest, test_size=0.5, stratify=y[rest], random_state=seed)
    return Split(*(torch.from_numpy(part).long() for part in (train, shadow, test)))

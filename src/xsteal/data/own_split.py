"""The user's own split, so that graphs which their model trained on are not passed off as unseen."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from xsteal.data.dataset import Dataset
from xsteal.data.splits import MIN_PART_SIZE, Split
from xsteal.data.table import read_text
from xsteal.errors import InputError
from xsteal.graphs.hashing import weisfeiler_lehman
from xsteal.randomness import Stream

TRAIN, SHADOW, TEST, UNLISTED = range(4)
WORDS = {
    **dict.fromkeys(["train", "training"], TRAIN),
    **dict.fromkeys(["shadow", "valid", "val", "validation", "dev"], SHADOW),
    **dict.fromkeys(["test", "testing"], TEST),
}


def part_named(word: str, where: str) -> int:
    if word.casefold() not in WORDS:
        raise InputError(f"{where}: found {word[:80]!r}, but a split's parts are called train, valid, shadow or test.")
    return WORDS[word.casefold()]


def read(path: Path, total: int) -> list[int]:
    """The part of each of `total` graphs, from a JSON file that lists their numbers."""
    form = 'It must be JSON such as {"train": [0, 2, 3], "test": [1, 4]}, or just the list of graphs trained on.'
    text = read_text(path)
    try:
        content = json.loads(text, object_pairs_hook=tuple)  # A dict would drop a part that is named twice.
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is no JSON ({error}). {form}") from None
    parts = [UNLISTED] * total
    for word, numbers in content if isinstance(content, tuple) else [("train", content)]:
        part = part_named(word, str(path))
        if not isinstance(numbers, list) or any(type(number) is not int for number in numbers):
            raise InputError(f"{path}: {word} is not a list of whole numbers. {form}")
        for number in numbers:
            if not 0 <= number < total:
                raise InputError(f"{path}: {word} lists graph {number}, but graphs are numbered from 0 to {total - 1}.")
            if parts[number] not in (UNLISTED, part):
                raise InputError(f"{path}: graph {number} is in {word} and in another part. Keep it in one.")
            parts[number] = part
    return parts


def apply(dataset: Dataset, listed: Sequence[int], kept: Sequence[int], seed: int, subject: str) -> Dataset:
    """The data set with a split. `listed` has a part for each of the source's graphs, and `kept` are the data set's."""
    parts, notes = torch.tensor(listed)[kept], list(dataset.notes)
    unlisted = parts == UNLISTED
    if not {SHADOW, TEST} & set(listed):
        parts[unlisted] = TEST
    elif unlisted.any():
        parts[unlisted] = TRAIN
        notes.append(f"Unlisted graphs: {int(unlisted.sum()):,} are in no part of the split, and count as trained on.")
    train, shadow, test = ((parts == part).nonzero()[:, 0] for part in (TRAIN, SHADOW, TEST))
    if not len(shadow) or not len(test):
        shadow, test = _halves(torch.cat([shadow, test]), dataset.labels, seed)
    if min(len(shadow), len(test)) < MIN_PART_SIZE:
        raise InputError(
            f"{subject} leaves {len(shadow)} shadow and {len(test)} test graphs, but each part needs {MIN_PART_SIZE}. "
            "Add graphs that the model was not trained on."
        )
    hashes = weisfeiler_lehman(dataset.graphs)
    if repeats := int(torch.isin(hashes[parts != TRAIN], hashes[train]).sum()):
        notes.append(f"Repeated graphs: {repeats:,} shadow or test graphs look the same as a training graph.")
    return replace(dataset, split=Split(train, shadow, test), notes=tuple(notes))


def _halves(index: Tensor, labels: Tensor | None, seed: int) -> tuple[Tensor, Tensor]:
    """Deal the graphs out in turn, class by class, so that a class of any size is shared evenly."""
    index = index[Stream(seed).child("split").permutation(len(index), index.device)]
    if labels is not None:
        index = index[labels[index].argsort(stable=True)]
    return index[1::2].sort().values, index[::2].sort().values

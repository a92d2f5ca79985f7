"""From labels as users write them to classes 0, 1, 2..., in an order that a user can foresee."""

import math
from collections.abc import Callable, Sequence
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from xsteal.errors import InputError

MAX_CLASSES = 1000
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "?")
WORDS = {
    **dict.fromkeys(["no", "n", "false", "negative", "inactive"], 0.0),
    **dict.fromkeys(["yes", "y", "true", "positive", "active"], 1.0),
}

Label = str | bool | int | float
Classes = Annotated[list[Label], Field(min_length=2, max_length=MAX_CLASSES)] | None


def is_missing(label: Label) -> bool:
    return str(label).casefold() in MISSING


def number_classes(
    labels: Sequence[Label], classes: Classes, subject: str, place: Callable[[int], str]
) -> tuple[Tensor, tuple[str, ...]]:
    """Each label's class, and each class's name. The order is that of `classes`, or else that of the numbers."""
    meanings = {label: _meaning(label) for label in dict.fromkeys(labels)}
    found: dict[float | str, Label] = {}
    for label, meaning in meanings.items():
        found.setdefault(meaning, label)

    def about(label: Label) -> str:
        return f"{subject}, {place(labels.index(label))}: found the label {_name(label)[:80]!r}"

    if classes is not None:
        order = {_meaning(label): label for label in classes}
        if len(order) < len(classes):
            raise InputError(f"dataset.classes={classes} names a class twice. List each once.")
        if unknown := [label for meaning, label in found.items() if meaning not in order]:
            raise InputError(f"{about(unknown[0])}, which is not in dataset.classes={classes}. Add it, or correct it.")
    else:
        _check_numbers(found, len(labels), subject, about)
        order = dict(sorted(found.items()))
    if len(found) < 2:
        raise InputError(
            f"{subject}: a classifier needs two classes or more, but every label is {_name(labels[0])!r}. "
            "Add graphs of another class, or leave the labels out."
        )
    numbers = {meaning: number for number, meaning in enumerate(order)}
    return torch.tensor([numbers[meanings[label]] for label in labels]), tuple(map(_name, order.values()))


def _check_numbers(found: dict[float | str, Label], count: int, subject: str, about: Callable[[Label], str]) -> None:
    """Refuse labels that are no classes, or whose order would be a guess."""
    advice = "xsteal audits classifiers: turn the target into classes, or choose another."
    if fractions := [label for meaning, label in found.items() if isinstance(meaning, float) and meaning % 1]:
        raise InputError(f"{about(fractions[0])}, so the target is continuous, not whole numbers. {advice}")
    if len(found) > min(MAX_CLASSES, max(20, count // 2)):
        raise InputError(f"{subject} has {len(found):,} different labels in {count:,}, too many for classes. {advice}")
    if words := [label for meaning, label in found.items() if isinstance(meaning, str)]:
        listed = ",".join(repr(name[:80]) for name in sorted(map(_name, found.values())))
        raise InputError(
            f"{about(words[0])}, and text does not tell the classes' order. "
            f'List them in the order of your model\'s outputs, as in "dataset.classes=[{listed}]".'
        )


def _meaning(label: Label) -> float | str:
    """The same for every spelling of a label: 1, "1.0", "1,0", "Yes" and True."""
    text = " ".join(str(label).casefold().split())
    try:
        number = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        return WORDS.get(text, text)
    return number if math.isfinite(number) else text


def _name(label: Label) -> str:
    meaning = _meaning(label)
    is_number = isinstance(meaning, float) and str(label).casefold() not in WORDS
    return str(meaning).removesuffix(".0") if is_number else str(label)

"""Telling users what is wrong with their module."""

import traceback
from collections.abc import Iterable, Sequence

from xsteal.errors import InputError

LIBRARIES = {"xsteal", "torch", "torch_geometric", "lightning", "pytorch_lightning", "abc", "builtins", "copy"}


class Unfit(InputError):
    """All that was found wrong, in one error."""

    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "The victim cannot be used:" + "".join(f"\n- {problem}" for problem in self.problems)


def described(error: BaseException) -> str:
    """An exception and the last line of the user's own code that led to it, in place of a traceback."""
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in LIBRARIES
    ]
    return f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')[:300]}{''.join(places[-1:])}"


def listed(names: Iterable[str]) -> str:
    """The first few."""
    names = list(names)
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")

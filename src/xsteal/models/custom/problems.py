"""Telling users what is wrong with their module."""

from collections.abc import Iterable, Sequence

from xsteal.errors import InputError


class Unfit(InputError):
    """All that was found wrong, in one error."""

    def __init__(self, problems: Sequence[str]) -> None:
        super().__init__(problems)
        self.problems = problems

    def __str__(self) -> str:
        return "The victim cannot be used:" + "".join(f"\n- {problem}" for problem in self.problems)


def listed(names: Iterable[str]) -> str:
    """The first few."""
    names = list(names)
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")

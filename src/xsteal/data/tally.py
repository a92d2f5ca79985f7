"""Counting what a reader leaves out."""

from collections import defaultdict
from collections.abc import Callable

from xsteal.errors import InputError

MAX_GRAPHS = 250_000  # for sources that make their graphs one by one


class Tally:
    """Which of `total` rows or graphs are skipped, and why. `place` words an item's number for the user."""

    def __init__(self, total: int, place: Callable[[int], str]) -> None:
        self.total, self.place = total, place
        self._places: dict[str, list[str]] = defaultdict(list)
        self._skipped: set[int] = set()

    def skip(self, item: int, reason: str, detail: str | None = None) -> None:
        self._skipped.add(item)
        self._places[reason].append(self.place(item) + ("" if detail is None else f": {detail[:150]}"))

    @property
    def kept(self) -> list[int]:
        return [item for item in range(self.total) if item not in self._skipped]

    @property
    def counts(self) -> dict[str, int]:
        return {reason: len(places) for reason, places in self._places.items()}

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(
            f"Skipped: {len(places):,} of {self.total:,} for {reason} "
            f"({', '.join(places[:3])}{' and more' * (len(places) > 3)})."
            for reason, places in self._places.items()
        )

    def check_any_left(self, subject: str, advice: str) -> None:
        if len(self._skipped) == self.total:
            raise InputError(" ".join([f"{subject} gives no usable graph.", *self.notes, advice]))

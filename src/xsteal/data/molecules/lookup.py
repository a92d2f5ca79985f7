"""Telling what a row of a user's features stands for."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

import numpy as np
from numpy import ndarray

MAX_ROWS_A_KIND = 2000  # Real-valued features make every row a new one.

Kind = TypeVar("Kind", bound=Sequence[Hashable])


class Lookup(Generic[Kind]):
    """The kind of the known row that differs in the fewest columns; of the commonest, if several do.

    A kind is a tuple from coarse to fine, such as (element, charge, spelling). Columns that follow from its first
    entries outweigh all others, so that a carbon with an unheard-of degree is still a carbon.
    """

    def __init__(self, examples: Iterable[tuple[ndarray, Sequence[Kind]]]) -> None:
        seen: Counter[tuple[bytes, Kind]] = Counter()
        for rows, kinds in examples:
            seen.update(zip(_as_bytes(rows), kinds, strict=True))
        taken: Counter[Kind] = Counter()
        known = []
        for (row, kind), _ in seen.most_common():
            taken[kind] += 1
            if taken[kind] <= MAX_ROWS_A_KIND:
                known.append((row, kind))
        self.kinds = [kind for _, kind in known]
        self.rows = np.stack([np.frombuffer(row, np.float32) for row, _ in known])
        self.weights = np.ones(self.rows.shape[1])
        for depth in range(1, len(self.kinds[0]) + 1):
            first: dict[Hashable, int] = {}
            like = [first.setdefault(tuple(kind[:depth]), number) for number, kind in enumerate(self.kinds)]
            self.weights[(self.rows == self.rows[like]).all(0)] *= len(self.weights) + 1
        self._nearest = lru_cache(2**16)(self._search)

    def __call__(self, rows: ndarray) -> list[Kind]:
        return [self._nearest(row) for row in _as_bytes(rows)]

    def _search(self, row: bytes) -> Kind:
        return self.kinds[((self.rows != np.frombuffer(row, np.float32)) @ self.weights).argmin()]


def _as_bytes(rows: ndarray) -> list[bytes]:
    return [row.tobytes() for row in rows.astype(np.float32)]

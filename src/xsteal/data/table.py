"""Text files of comma-separated numbers."""

from operator import length_hint
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from xsteal.errors import InputError


def read_table(path: Path, dtype: type[np.int64 | np.float32], columns: int | None = None) -> Tensor:
    """[rows, columns] finite numbers, a row for each line that is not blank."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read as UTF-8 text: {error}") from error
    if not any(map(str.strip, lines)):
        raise InputError(f"{path} is empty.")
    unread = iter(lines)
    try:
        table = np.loadtxt(filter(str.strip, unread), dtype=dtype, delimiter=",", comments=None, ndmin=2)
    except ValueError as error:
        line = len(lines) - length_hint(unread)
        numbers = "whole numbers (3, not 3.0)" if dtype is np.int64 else "numbers"
        raise InputError(
            f"{path}, line {line}: found {lines[line - 1][:80]!r}, but every line must hold equally many "
            f"{numbers}, with commas between them and no header."
        ) from error
    if columns not in (None, table.shape[1]):
        raise InputError(f"{path} has {table.shape[1]} columns, but must have {columns}.")
    if not (finite := np.isfinite(table)).all():
        raise InputError(
            f"{path}, row {finite.all(1).argmin() + 1}: a value is NaN, infinite or too large for float32."
        )
    return torch.from_numpy(table)

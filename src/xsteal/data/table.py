"""Text files, and those of comma-separated numbers."""

import zipfile
from operator import length_hint
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from xsteal.errors import InputError

MAX_TEXT_BYTES = 10**9

File = Path | zipfile.Path


def read_text(path: File) -> str:
    """UTF-8 text. Stray bytes become escapes, so that a name in another encoding does not spoil a table."""
    try:
        if isinstance(path, Path) and (size := path.stat().st_size) > MAX_TEXT_BYTES:
            raise InputError(f"{path} has {size:,} bytes, and the limit is {MAX_TEXT_BYTES:,}. Use a sample of it.")
        text = path.read_text(encoding="utf-8-sig", errors="backslashreplace")
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    if "\0" in text:
        raise InputError(
            f"{path} cannot be read as UTF-8 text: it is UTF-16, a workbook, compressed or binary. "
            'Save it as plain text in UTF-8 (in a spreadsheet, as "CSV UTF-8").'
        )
    return text


def read_table(path: File, dtype: type[np.number], columns: int | None = None) -> Tensor:
    """[rows, columns] finite numbers, a row for each line that is not blank."""
    lines = read_text(path).splitlines()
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

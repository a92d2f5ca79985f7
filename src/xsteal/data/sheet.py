"""Named columns of a table, as spreadsheets save it."""

import csv
import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from xsteal.data.table import read_text
from xsteal.data.tally import MAX_GRAPHS
from xsteal.errors import InputError

DELIMITERS = ",;\t|"
MAX_TITLE_ROWS = 50


@dataclass(frozen=True)
class Sheet:
    lines: list[int]  # where each row ends in the file, from 1
    columns: dict[str, list[str]]  # by the setting that names them


def read_sheet(path: Path, wanted: Mapping[str, Sequence[str]]) -> Sheet:
    """For each setting, the column with the first of its names that the table has. Blank rows are passed over."""
    text = read_text(path)
    delimiter, start, header = _find_header(path, text, wanted)
    places = {setting: _place(path, header, setting, names) for setting, names in wanted.items()}
    sheet = Sheet([], {setting: [] for setting in wanted})
    for line, cells in _rows(path, text, delimiter, strict=True):
        if line <= start or cells == header:  # Joined files repeat it.
            continue
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line} has {len(cells)} cells under a header of {len(header)}. "
                f"Put double quotes around cells that hold {delimiter!r}."
            )
        if len(sheet.lines) == MAX_GRAPHS:
            raise InputError(f"{path} has over {MAX_GRAPHS:,} rows, which is the limit. Use a sample of it.")
        sheet.lines.append(line)
        for setting, place in places.items():
            sheet.columns[setting].append(cells[place] if place < len(cells) else "")
    if not sheet.lines:
        raise InputError(f"{path} has no rows under its header.")
    return sheet


def _rows(path: Path, text: str, delimiter: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    reader, line = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict), 0
    try:
        for row in reader:
            line, cells = reader.line_num, [cell.strip() for cell in row]
            if any(cells):
                yield line, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {line + 1} is no CSV ({error}). Check its double quotes.") from None


def _find_header(path: Path, text: str, wanted: Mapping[str, Sequence[str]]) -> tuple[str, int, list[str]]:
    """The delimiter, line and cells of the row that has most of the wanted names, and then most cells."""
    candidates: list[tuple[str, int, list[str]]] = []
    for delimiter in DELIMITERS:
        with suppress(InputError):  # Under the wrong delimiter, a quote may never close.
            for line, cells in islice(_rows(path, text[: 2**22], delimiter, strict=False), MAX_TITLE_ROWS + 1):
                candidates.append((delimiter, line, cells))
    if not candidates:
        raise InputError(f"{path} holds no table.")

    def merit(candidate: tuple[str, int, list[str]]) -> tuple[int, int]:
        cells = set(map(_plain, candidate[2]))
        return sum(not cells.isdisjoint(map(_plain, names)) for names in wanted.values()), len(candidate[2])

    return max(candidates, key=merit)


def _place(path: Path, header: list[str], setting: str, names: Sequence[str]) -> int:
    for name in names:
        places = [place for place, cell in enumerate(header) if cell == name]
        places = places or [place for place, cell in enumerate(header) if _plain(cell) == _plain(name)]
        if len(places) > 1:
            raise InputError(f"{path} has {len(places)} columns called {name!r}. Rename all but the one for {setting}.")
        if places:
            return places[0]
    raise InputError(
        f"{path} has no column {' or '.join(map(repr, names))}. Its header seems to be "
        f"{', '.join(repr(cell[:40]) for cell in header[:20])}{' and more' * (len(header) > 20)}. "
        f"Set {setting} to the column's name, or add a header."
    )


def _plain(name: str) -> str:
    return "_".join(name.casefold().split())

"""A table in GitHub's Markdown."""

import re
from collections.abc import Iterable

from xsteal.report.document import Entry, Table


def render(table: Table) -> str:
    rule = [":--" if column < table.text_columns else "--:" for column in range(len(table.header))]
    rows = [_row(map(_entry, table.header)), _row(rule), *(_row(map(_entry, row)) for row in table.rows)]
    return "\n\n".join([f"**{_escape(table.title)}**", "\n".join(rows), *map(_escape, table.notes)]) + "\n"


def _row(texts: Iterable[str]) -> str:
    return f"| {' | '.join(texts)} |"


def _entry(entry: Entry) -> str:
    first, *others = map(_escape, entry.lines)
    first = first.replace(" ± ", "\N{NO-BREAK SPACE}±\N{NO-BREAK SPACE}")
    return "<br>".join([f"**{first}**" if entry.strong else first, *(f"<sub>{line}</sub>" for line in others)])


def _escape(text: str) -> str:
    """An underscore inside a word means nothing, and stays as it is."""
    return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))

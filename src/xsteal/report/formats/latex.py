"""A table in LaTeX, for a document that loads booktabs, graphicx and longtable."""

from collections.abc import Sequence

from xsteal.report.document import Entry, Table

_LINES_A_PAGE = 36
_PROSE = 60  # characters, beyond which a column's text is wrapped
_ESCAPES = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # After a line's end they would be read as its options.
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "±": r"$\pm$", "−": "$-$", "–": "--", "†": r"\dag{}"}
    | {"γ": r"$\gamma$"}
)


def render(table: Table) -> str:
    columns = [_column(table, number) for number in range(len(table.header))]
    head = rf"\toprule {_row(table.header, columns)} \midrule"
    body = "\n\\addlinespace\n".join(_row(row, columns) for row in table.rows)
    caption = rf"\caption{{{_escape(' '.join([f'{table.title}.', *table.notes]))}}}\label{{tab:{table.name}}}"
    if sum(max(map(_height, row)) for row in table.rows) > _LINES_A_PAGE:
        start = [r"{\scriptsize\setlength{\tabcolsep}{3pt}", rf"\begin{{longtable}}{{{''.join(columns)}}}"]
        start += [rf"{caption} \\", rf"{head} \endfirsthead", rf"{head} \endhead"]
        end = r"\end{longtable}}"
    else:
        start = [r"\begin{table}\centering\small", caption]
        start += [r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
        start += [rf"\begin{{tabular}}{{{''.join(columns)}}}", head]
        end = "\\end{tabular}}\n\\end{table}"
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx,longtable}", *start, body, r"\bottomrule", end, ""])


def _height(entry: Entry) -> int:
    return sum(1 + len(line) // _PROSE for line in entry.lines)


def _column(table: Table, number: int) -> str:
    if any(len(line) > _PROSE for row in table.rows for line in row[number].lines):
        return r"p{0.55\linewidth}"
    return "l" if number < table.text_columns else "r"


def _row(entries: Sequence[Entry], columns: Sequence[str]) -> str:
    return " & ".join(map(_entry, entries, columns)) + r" \\"


def _entry(entry: Entry, column: str) -> str:
    first, *others = map(_escape, entry.lines)
    lines = [rf"\textbf{{{first}}}" if entry.strong else first, *(rf"{{\scriptsize {line}}}" for line in others)]
    stacked = r" \\ ".join(lines)
    return rf"\begin{{tabular}}[t]{{@{{}}{column}@{{}}}}{stacked}\end{{tabular}}" if others else stacked


def _escape(text: str) -> str:
    return " ".join(text.split()).translate(_ESCAPES)

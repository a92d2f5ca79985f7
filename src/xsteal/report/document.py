"""A report's parts, in no format yet. All their text is plain: each format escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Entry:
    """What one place in a table says."""

    text: str = ""
    notes: Sequence[str] = ()  # small lines under it; empty ones are left out
    alert: str = ""  # a last line, which must catch the eye
    strong: bool = False

    @property
    def lines(self) -> list[str]:
        return [self.text, *filter(None, (*self.notes, self.alert))]


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    header: Sequence[Entry]
    rows: Sequence[Sequence[Entry]]
    notes: Sequence[str] = ()
    text_columns: int = 1  # The first few hold words, and the rest numbers.
    folded: bool = False  # The page shows it on a click.


@dataclass(frozen=True)
class Plot:
    name: str  # of its files
    caption: str
    figure: Figure
    shows_graphs: bool = False  # Then it is never sent to W&B.


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    lead: str  # A blank line starts a new paragraph.
    parts: Sequence[Table | Plot]
    stands_alone: bool = False  # Its lead is a finding, to be shown even with no parts, and printed.

    @property
    def tables(self) -> list[Table]:
        return [part for part in self.parts if isinstance(part, Table)]

    @property
    def plots(self) -> list[Plot]:
        return [part for part in self.parts if isinstance(part, Plot)]


def entries(*texts: object) -> list[Entry]:
    return [Entry(str(text)) for text in texts]

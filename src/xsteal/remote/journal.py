"""The answers that one run has paid for, on disk."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from xsteal.errors import InputError

_TABLES = """
CREATE TABLE IF NOT EXISTS run (session TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS answers (
    first INTEGER NOT NULL, count INTEGER NOT NULL, question TEXT NOT NULL, answers BLOB NOT NULL,
    PRIMARY KEY (first, question)
);
"""


@dataclass(frozen=True)
class Page:
    """The answers to one request."""

    first: int  # the number of its first query
    count: int
    question: str  # a hash of its graphs, and of whether they were to be explained
    answers: bytes  # JSON


class Journal:
    """A SQLite file. Each page is committed as it is added, so a killed run loses only the request under way."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self.locked(), self._database() as database:
            database.executescript(_TABLES)
            database.execute("INSERT INTO run SELECT ? WHERE NOT EXISTS (SELECT * FROM run)", [secrets.token_hex(16)])
            self.session: str = database.execute("SELECT session FROM run").fetchone()[0]

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Jobs that ask the same take turns from looking for a page to adding it, so only one of them pays."""
        lock = FileLock(self.path.with_suffix(".lock"))
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            lock.acquire()
        except OSError as error:
            raise InputError(f"Answers cannot be kept in {self.path.parent}: {error}. Change paths.cache.") from None
        try:
            yield
        finally:
            lock.release()

    def pages(self, first: int) -> list[Page]:
        with self._database() as database:
            return [Page(*row) for row in database.execute("SELECT * FROM answers WHERE first = ?", [first])]

    def add(self, page: Page) -> None:
        with self._database() as database:
            database.execute("INSERT INTO answers VALUES (:first, :count, :question, :answers)", vars(page))

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path)) as database, database:
                yield database
        except sqlite3.Error as error:
            raise InputError(f"{self.path} cannot be used: {error}. If it is damaged, delete it.") from None

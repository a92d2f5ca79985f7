"""A black box for each client, so that one server answers every run as if it were alone."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass

from xsteal.oracle import Answers
from xsteal.remote.protocol import SESSION_LOST, Rejected
from xsteal.service import BlackBox


@dataclass(frozen=True)
class _Session:
    """Its last request may come again, if the reply got lost, or be replaced, if the client gave up on it."""

    before: BlackBox
    after: BlackBox
    request: bytes | None = None  # a hash
    answers: Answers | None = None


class Sessions:
    """It keeps the `limit` sessions used last. Requests without one share a box, as all do at a limit of 0."""

    def __init__(self, box: BlackBox, limit: int) -> None:
        self._new, self._shared, self._limit = _Session(box, box), box, limit
        self._open = OrderedDict[str, _Session]()

    def answer(
        self, name: str | None, first: int | None, request: bytes, ask: Callable[[BlackBox], Answers]
    ) -> Answers:
        """`ask` a fork of the session's box, so that a request that fails leaves no trace."""
        if name is None or not self._limit:
            answers = ask(box := self._shared.fork())
            self._shared = box
            return answers
        session = self._open.get(name, self._new)
        if first is not None and request == session.request and session.answers is not None:
            return session.answers
        before = _at(session, first)
        answers = ask(after := before.fork())
        self._open[name] = _Session(before, after, request, answers)
        self._open.move_to_end(name)
        if len(self._open) > self._limit:
            self._open.popitem(last=False)
        return answers


def _at(session: _Session, first: int | None) -> BlackBox:
    """The box whose next query has the number `first`."""
    for box in (session.after, session.before):
        if first is None or first == box.spent:
            return box
    if session.after.stateful:
        raise Rejected(SESSION_LOST, f"This session's next query is number {session.after.spent}, not {first}.")
    box = session.after.fork()
    box.ledger.queries = first or 0
    return box

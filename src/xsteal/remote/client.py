"""A service that speaks the protocol, as an Oracle."""

import hashlib

import torch
from pydantic import ValidationError
from pydantic_core import to_json

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch
from xsteal.oracle import Answers, Masks
from xsteal.remote import codec
from xsteal.remote.bearer import VARIABLE
from xsteal.remote.journal import Journal, Page
from xsteal.remote.protocol import OTHER_VERSION, SESSION_LOST, Info, Rejected, Reply, first_problem
from xsteal.remote.transport import Transport
from xsteal.service import Metered

_SMALL_REPLY = 2**16  # bytes
_ENTRY = 32  # bytes for a label or a mark, however the JSON is indented


def read_info(transport: Transport, version: str) -> Info:
    """What the service says of itself, if it runs this version."""
    try:
        info = Info.model_validate_json(transport.send("/info", None, _SMALL_REPLY))
    except Rejected as rejection:
        raise _rejected(transport, rejection) from None
    except ValidationError as error:
        raise _nonsense(transport, first_problem(error)) from None
    _check_version(transport, info.version, version)
    return info


class RemoteOracle(Metered):
    """It asks only what its journal does not hold. The ledger counts kept answers too; `sent` counts the others."""

    def __init__(self, transport: Transport, info: Info, journal: Journal, budget: int | None, batch: int) -> None:
        super().__init__(info.num_classes, info.explains, budget)
        self.sent, self._batch = 0, min(batch, info.limits.graphs)
        self._transport, self._info, self._journal = transport, info, journal

    def check(self, graphs: GraphBatch) -> None:
        """Raise an InputError if the service has said that it would not take these graphs."""
        if (width := self._info.num_features) not in (None, graphs.num_features):
            raise self._transport.error(
                f"reads {width} node features, but the graphs have {graphs.num_features}. Use the model's own features."
            )
        if problem := codec.too_large(graphs, self._info.limits):
            raise InputError(f"{problem} Raise that limit, or leave such graphs out of the data set.")

    def _answer(self, graphs: GraphBatch, first: int, explain: bool) -> Answers:
        self.check(graphs)
        parts, done = list[Answers](), 0
        while done < len(graphs):
            with self._journal.locked():
                kept = self._recall(graphs, done, first + done, explain)
                parts.append(kept or self._buy(graphs[done : done + self._batch], first + done, explain))
            done += len(parts[-1].labels)
        masks = [part.masks for part in parts if part.masks is not None]
        return Answers(torch.cat([part.labels for part in parts]), Masks.cat(masks) if explain else None)

    def _recall(self, graphs: GraphBatch, start: int, first: int, explain: bool) -> Answers | None:
        """A page says how many graphs it holds, so it serves even if requests are now of another size."""
        for page in self._journal.pages(first):
            part = graphs[start : start + page.count]
            if page.question == fingerprint(part, explain):
                return self._read(page.answers, part, explain)
        return None

    def _buy(self, graphs: GraphBatch, first: int, explain: bool) -> Answers:
        """The answers to as many of the first graphs as fit in a request."""
        version, limit = self._info.version, self._info.limits.request_bytes
        head = {"version": version, "session": self._journal.session, "first": first, "explain": explain}
        while len(body := to_json(head | codec.encode_graphs(graphs))) > limit:
            if len(graphs) == 1:
                raise self._transport.error(f"takes {limit:,} bytes, and a graph needs {len(body):,}. Raise its limit.")
            graphs = graphs[: max(1, int(0.9 * len(graphs) * limit / len(body)))]
        entries = len(graphs) + graphs.num_nodes + graphs.num_edges
        try:
            reply = self._transport.send("/query", body, _SMALL_REPLY + _ENTRY * entries)
        except Rejected as rejection:
            raise _rejected(self._transport, rejection, self._journal) from None
        answers = self._read(reply, graphs, explain)
        kept = to_json({"version": version} | codec.encode_answers(answers))  # and nothing else that the service said
        self._journal.add(Page(first, len(graphs), fingerprint(graphs, explain), kept))
        self.sent += len(graphs)
        return answers

    def _read(self, body: bytes, graphs: GraphBatch, explain: bool) -> Answers:
        try:
            reply = Reply.model_validate_json(body)
        except ValidationError as error:
            raise _nonsense(self._transport, first_problem(error)) from None
        _check_version(self._transport, reply.version, self._info.version)
        try:
            return codec.decode_answers(reply, graphs, explain, self.num_classes)
        except InputError as error:
            raise _nonsense(self._transport, str(error)) from None


def fingerprint(graphs: GraphBatch, explain: bool) -> str:
    """A hash of what is asked, whatever else the graphs' feature table holds."""
    content = hashlib.sha256(bytes([explain]))
    for name, tensor in graphs.compact().tensors().items():
        content.update(f"{name} {tuple(tensor.shape)}".encode() + tensor.cpu().numpy().tobytes())
    return content.hexdigest()


def _check_version(transport: Transport, found: str, wanted: str) -> None:
    if found != wanted:
        raise transport.error(
            f"runs version {transport.quote(found)}, but victim.version={wanted}. Set the version that you audit."
        )


def _nonsense(transport: Transport, problem: str) -> InputError:
    return transport.error(f"does not keep to the protocol ({problem}). Compare it with docs/protocol.md.")


def _rejected(transport: Transport, rejection: Rejected, journal: Journal | None = None) -> InputError:
    status, advice = rejection.status, "Compare the URL, the service and the data with docs/protocol.md."
    if status in (401, 403):
        advice = f"Put its token in the environment variable {VARIABLE}."
    elif status == OTHER_VERSION:
        advice = "Its model has changed. Set victim.version to the new one."
    elif status == SESSION_LOST and journal is not None:
        advice = f"Its defences no longer have this run's history. To start the run afresh, delete {journal.path}."
    elif 300 <= status < 400:
        advice = "Redirects are not followed. Set victim.url to the final address."
    return transport.error(f"answered {status} ({rejection}). {advice}")

"""A black box behind the protocol. Only this module and `hosting` import the web framework."""

import hashlib
import hmac
import logging
import threading
from collections.abc import Callable

from fastapi import Depends, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.requests import ClientDisconnect

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch
from xsteal.remote import codec
from xsteal.remote.bearer import read_token
from xsteal.remote.protocol import OTHER_VERSION, Info, Limits, Query, Rejected, first_problem
from xsteal.remote.sessions import Sessions
from xsteal.service import BlackBox


def create_app(
    open_box: Callable[[], BlackBox], like: GraphBatch, version: str, limits: Limits, sessions: int
) -> FastAPI:
    """Every session starts from what `open_box` gives. Queries must have the kinds of features that `like` has.

    It keeps at most `sessions` sessions; with 0, all clients share one. If XSTEAL_TOKEN is set, they must send it.
    """
    box, token = open_box(), read_token()
    try:
        abilities = {"num_classes": box.num_classes, "explains": box.explains, "num_features": like.num_features}
        info = Info.model_validate({"protocol": 1, "version": version, "limits": limits} | abilities)
    except ValidationError as error:
        raise InputError(f"The service cannot start with this {first_problem(error)}.") from None
    desk = _Desk(info, like[:0], Sessions(box, sessions))

    async def authorise(request: Request) -> None:
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if token is not None and not (hmac.compare_digest(_hash(offered), _hash(token)) and scheme.lower() == "bearer"):
            raise Rejected(401, "The bearer token is missing or wrong.")

    app = FastAPI(openapi_url=None, dependencies=[Depends(authorise)], redirect_slashes=False)  # and so no docs pages

    @app.exception_handler(Rejected)
    async def reject(_: Request, error: Rejected) -> Response:
        headers = {"WWW-Authenticate": "Bearer"} if error.status == 401 else None
        return JSONResponse({"detail": str(error)}, error.status, headers)

    @app.get("/info")
    async def describe() -> Response:
        return JSONResponse(info.model_dump())

    @app.post("/query")
    async def query(request: Request) -> Response:
        reply = await run_in_threadpool(desk.reply, await _body(request, limits.request_bytes))
        return Response(reply, media_type="application/json")

    return app


class _Desk:
    """It takes one request at a time, since the model uses every core and a session's queries have an order."""

    def __init__(self, info: Info, like: GraphBatch, sessions: Sessions) -> None:
        self.info, self.like, self.sessions, self.lock = info, like, sessions, threading.Lock()

    def reply(self, body: bytes) -> bytes:
        with self.lock:
            query, graphs = self._read(body)
            ask = BlackBox.explain if query.explain else BlackBox.predict
            try:
                answers = self.sessions.answer(query.session, query.first, _hash(body), lambda box: ask(box, graphs))
            except (IndexError, RuntimeError, ValueError):  # such as a category beyond an embedding's table
                logging.getLogger(__name__).exception("The model failed on a request.")
                raise Rejected(422, "The model cannot read these graphs. The service's log says why.") from None
        return to_json({"version": self.info.version} | codec.encode_answers(answers))

    def _read(self, body: bytes) -> tuple[Query, GraphBatch]:
        info = self.info
        try:
            query = Query.model_validate_json(body)
        except ValidationError as error:
            raise Rejected(422, f"{first_problem(error)}.") from None
        if query.version not in (None, info.version):
            raise Rejected(OTHER_VERSION, f"The service runs version {info.version}.")
        if query.explain and not info.explains:
            raise Rejected(422, "This service gives no explanations. Leave explain out.")
        if (count := len(query.node_counts)) > info.limits.graphs:
            raise Rejected(413, f"The request has {count:,} graphs. Send at most {info.limits.graphs:,} at a time.")
        try:
            graphs = codec.decode_graphs(query, self.like)
        except InputError as error:
            raise Rejected(422, str(error)) from None
        if problem := codec.too_large(graphs, info.limits):
            raise Rejected(413, problem)
        return query, graphs


async def _body(request: Request, limit: int) -> bytes:
    """It stops reading at the limit, whatever length the request declares."""
    too_long, body = Rejected(413, f"The request is over {limit:,} bytes. Send fewer graphs at a time."), bytearray()
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_long
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > limit:
                raise too_long
    except ClientDisconnect:
        raise Rejected(400, "The request broke off.") from None
    return bytes(body)


def _hash(content: str | bytes) -> bytes:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).digest()

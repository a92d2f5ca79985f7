import itertools
import socket
import time
import traceback
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from tests import samples
from tests.defenses.helpers import HONEST
from tests.remote.helpers import INFO, SHIPPED, stand_in, victim, zeros
from xsteal.errors import InputError
from xsteal.graphs import from_pyg
from xsteal.remote import transport
from xsteal.remote.transport import Transport

GRAPHS = HONEST[:2]
TOKEN = "open/sesame"


def answer(handler, query):
    handler.reply(zeros(query))


def changed(**changes):
    return lambda handler, query: handler.reply(zeros(query) | changes)


def trickle(start):
    def behave(handler, _):
        handler.wfile.write(start)
        for _ in itertools.count():
            handler.wfile.write(b" ")
            time.sleep(0.01)

    return behave


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(transport, "time", SimpleNamespace(sleep=taken.append, monotonic=time.monotonic))
    return taken


def test_requests_keep_to_the_limits_and_the_budget_and_hold_only_their_own_features(tmp_path):
    info = INFO | {"limits": INFO["limits"] | {"graphs": 8, "request_bytes": 7000}}

    def measure(handler, query):
        sizes.append(int(handler.headers["Content-Length"]))
        answer(handler, query)

    sizes = []
    with stand_in(measure, info) as server:
        oracle = victim(server.url).open(30, tmp_path, "run")
        assert oracle.predict(HONEST[:40]).labels.tolist() == [0] * 30 + [-1] * 10
        assert oracle.explain(GRAPHS).refused.all()
    counts = [len(query["node_counts"]) for query in server.queries]
    assert (sum(counts), oracle.sent, oracle.ledger.refusals) == (30, 30, 0)
    assert max(counts) <= 8 and max(sizes) <= 7000
    assert sorted(server.queries[0]["features"]) == sorted(HONEST[: counts[0]].x.tolist())


def test_kept_answers_serve_only_the_same_question_of_the_same_version(tmp_path):
    with stand_in(answer) as server:
        victim(server.url).open(None, tmp_path, "run").predict(GRAPHS)
        victim(server.url).open(None, tmp_path, "run").predict(GRAPHS.compact())
        assert len(server.queries) == 1
        victim(server.url).open(None, tmp_path, "run").predict(HONEST[1:3])
        victim(server.url).open(None, tmp_path, "run").explain(GRAPHS)
        server.info, server.behave = INFO | {"version": "2"}, changed(version="2")
        victim(server.url, version=2).open(None, tmp_path, "run").predict(GRAPHS)
        assert len(server.queries) == 4


def test_a_damaged_or_impossible_cache_is_named(tmp_path):
    with stand_in(answer) as server:
        victim(server.url).label(GRAPHS, tmp_path)
        (file,) = tmp_path.rglob("*.sqlite")
        file.write_bytes(b"not a database" * 99)
        with pytest.raises(InputError, match=f"{file.name}.*delete it"):
            victim(server.url).label(GRAPHS, tmp_path)
        with pytest.raises(InputError, match=r"paths\.cache"):
            victim(server.url).label(GRAPHS, file)


@pytest.mark.parametrize(
    ("behave", "words", "tries"),
    [
        (changed(labels=[0]), "1 labels for 2 graphs", 1),
        (changed(labels=[0, 2]), "nor a class from 0 to 1", 1),
        (changed(labels=[0, -(10**30)]), "nor a class", 1),
        (changed(labels=[0, 0.5]), r"labels\.1", 1),
        (changed(node_mask=None), "0 entries in node_mask", 1),
        (changed(edge_mask=[1]), "1 entries in edge_mask", 1),
        (changed(node_mask=[0.3]), r"node_mask\.0", 1),
        (changed(version="v2"), r"runs version v2, but victim\.version=v1", 1),
        (changed(padding=" " * 100_000), "bytes, which no answer needs", 1),
        (lambda handler, _: handler.reply(b"<html>"), "Invalid JSON", 1),
        (lambda handler, _: handler.reply(b"", 307, Location="/moved"), "Redirects are not followed", 1),
        (lambda handler, _: handler.reply({"detail": "Too odd."}, 422), r"422 \(Too odd\)", 1),
        (lambda handler, _: handler.reply(b"[" * 5000, 503), r"503 \(no detail\).*retries=2", 3),
        (lambda handler, _: handler.reply(b"", 429, Retry_After=3600), r"victim\.max_wait", 1),
        (lambda handler, _: handler.reply(b"{", Content_Length=99), "broke off", 3),
        (lambda handler, _: None, "broke off", 3),
    ],
)
def test_nonsense_is_an_error_and_is_neither_counted_nor_kept(tmp_path, behave, words, tries):
    with stand_in(behave) as server:
        oracle = victim(server.url).open(None, tmp_path, "run")
        with pytest.raises(InputError, match=words):
            oracle.explain(GRAPHS)
        assert (len(server.queries), oracle.spent) == (tries, 0)
        server.behave = changed(labels=[1, -1], node_mask=[True] * GRAPHS.num_nodes)
        assert oracle.explain(GRAPHS).masks.nodes.tolist() == (GRAPHS.batch == 0).tolist()


@pytest.mark.parametrize(
    "behave",
    [lambda handler, _: handler.rfile.read(), trickle(b"HTTP/1.1 200 OK\r\nX: "), trickle(b"HTTP/1.1 200 OK\r\n\r\n")],
    ids=["silent", "headers", "body"],
)
def test_a_service_that_hangs_or_trickles_times_out(behave):
    with stand_in(behave) as server, pytest.raises(InputError, match=r"victim\.timeout=0\.1 s"):
        Transport(server.url, 0.1, 0, 0).send("/query", b"{}", 10**6)


def test_a_dead_service_is_tried_with_growing_pauses(pauses):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"cannot be reached.*retries=4"):
            victim(f"http://127.0.0.1:{deaf.getsockname()[1]}", retries=4, max_wait=3).info()
    assert pauses == [0.5, 1, 2, 3]


def test_retry_after_is_honoured(tmp_path, pauses):
    asked = ["Wed, 21 Oct 2015 07:28:00 GMT", "soon", "7"]

    def busy(handler, query):
        return handler.reply(b"", 429, Retry_After=asked.pop()) if asked else answer(handler, query)

    with stand_in(busy) as server:
        assert victim(server.url, retries=3, max_wait=10).label(GRAPHS, tmp_path).tolist() == [0, 0]
    assert pauses == [7, 1, 0]


@pytest.mark.parametrize(
    ("info", "graphs", "words"),
    [
        (INFO | {"version": "v2"}, GRAPHS, "runs version v2"),
        (INFO | {"protocol": 2}, GRAPHS, "protocol: Input should be 1"),
        (b"Welcome!", GRAPHS, "Invalid JSON"),
        (INFO | {"explains": False}, GRAPHS, "explainer=none"),
        (INFO | {"num_features": 9}, GRAPHS, "reads 9 node features, but the graphs have 5"),
        (INFO, from_pyg([samples.graph(41, [])]), "41 nodes"),
        (INFO | {"limits": INFO["limits"] | {"request_bytes": 99}}, GRAPHS, "takes 99 bytes"),
    ],
)
def test_what_cannot_work_is_not_sent(tmp_path, info, graphs, words):
    with stand_in(answer, info) as server, pytest.raises(InputError, match=words):
        victim(server.url).open(None, tmp_path, "run").explain(graphs)
    assert server.queries == []


@pytest.mark.parametrize(
    "echo",
    [
        lambda handler, _: handler.reply({"detail": handler.headers["Authorization"]}, 403),
        lambda handler, _: handler.reply({"version": handler.headers["Authorization"], "labels": [0, 0]}),
        lambda handler, _: handler.reply({"version": "v1", "labels": [handler.headers["Authorization"]]}),
        lambda handler, _: handler.wfile.write(handler.headers["Authorization"].encode() + b"\r\n"),
    ],
)
def test_the_token_reaches_only_the_service_even_if_that_echoes_it(tmp_path, monkeypatch, caplog, echo):
    monkeypatch.setenv("XSTEAL_TOKEN", TOKEN)
    caplog.set_level("DEBUG")
    with stand_in(changed(note=TOKEN)) as server:
        settings = victim(server.url)
        settings.label(HONEST[:3], tmp_path)
        server.behave = echo
        with pytest.raises(InputError) as error:
            settings.label(GRAPHS, tmp_path)
    files = [file.read_text("latin-1") for file in tmp_path.rglob("*.*")]
    assert "sesame" not in "".join([*traceback.format_exception(error.value), caplog.text, repr(settings), *files])


def test_a_token_goes_neither_over_plain_http_to_another_host_nor_into_a_broken_header(monkeypatch):
    """Making a transport opens no connection."""
    monkeypatch.setenv("XSTEAL_TOKEN", TOKEN)
    with pytest.raises(InputError, match="unencrypted"):
        Transport("http://service.invalid", 1, 0, 0)
    monkeypatch.setenv("XSTEAL_TOKEN", "open\nsesame")
    with pytest.raises(InputError, match="XSTEAL_TOKEN holds") as error:
        Transport("http://127.0.0.1", 1, 0, 0)
    assert "sesame" not in str(error.value)


@pytest.mark.parametrize(
    "url",
    ["http://me:sesame@host", "https://host/?key=sesame", "ftp://host", "host:80", "http://", "http://host:sesame"],
)
def test_a_bad_url_is_refused_and_not_repeated(url):
    with pytest.raises(ValidationError, match="url") as error:
        victim(url)
    assert "sesame" not in str(error.value)


def test_the_url_and_the_version_must_be_given_and_a_version_is_not_rounded():
    assert SHIPPED["url"] == SHIPPED["version"] == "???"
    with pytest.raises(ValidationError, match="Quote it"):
        victim("http://127.0.0.1", version=1.10)

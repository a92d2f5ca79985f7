import json
import socket
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection

import pytest
import torch

from tests.defenses.helpers import OWNER, box
from tests.remote.helpers import LIMITS, service, victim
from xsteal.defenses import Defense
from xsteal.errors import InputError
from xsteal.remote.hosting import check_host, serve
from xsteal.remote.server import create_app

GOOD = {
    "features": [[0.5] * 5],
    "rows": [0, 0, 0, 0],
    "edge_index": [[0, 2], [1, 3]],
    "node_counts": [2, 2],
    "edge_attr": [[1], [2]],
}


class Fragile(Defense):
    def admit(self, state, queries):
        return torch.ones(3, dtype=torch.bool)[queries.graphs.node_counts]


@pytest.fixture(scope="module")
def url():
    with service(box(Fragile(), explainer=None), replace(OWNER, edge_attr=OWNER.edges[:, 0].long())) as url:
        yield url


def call(url, body, path="/query", headers=()):
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=30)) as connection:
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request("GET" if body is None else "POST", path, body, dict(headers))
        response = connection.getresponse()
        return response.status, json.loads(response.read())


def test_it_describes_itself_and_has_no_other_pages(url):
    expected = {"protocol": 1, "version": "v1", "num_classes": 2, "explains": False, "num_features": 5}
    assert call(url, None, "/info") == (200, expected | {"limits": LIMITS.model_dump()})
    assert {call(url, None, path)[0] for path in ("/docs", "/redoc", "/openapi.json")} == {404}


@pytest.mark.parametrize(
    ("changes", "status", "words"),
    [
        ({"features": [[0.5] * 4]}, 422, "has 4 numbers. The model reads 5"),
        ({"features": [[float("nan")] * 5]}, 422, "features.0.0"),
        ({"features": [[1e39] * 5]}, 422, "float32"),
        ({"features": []}, 422, "rows runs"),
        ({"rows": [0, 0, 0, "0"]}, 422, "rows.3"),
        ({"node_counts": [2, 2**30]}, 422, "node_counts adds up"),
        ({"node_counts": [5, -1]}, 422, "node_counts.1"),
        ({"edge_index": [[0, 2], [1, 4]]}, 422, "edge_index runs from 0 to 4"),
        ({"edge_index": [[0, 2], [1, 10**30]]}, 422, "edge_index.1.1"),
        ({"edge_index": [[0, 2], [1]]}, 422, "2 sources and 1 targets"),
        ({"edge_index": [[0, 1], [1, 2]]}, 422, "two different graphs"),
        ({"edge_index": [[2, 0], [3, 1]]}, 422, "graph after graph"),
        ({"edge_attr": None}, 422, "edge_attr is missing"),
        ({"edge_attr": [[1]]}, 422, "1 rows for 2 edges"),
        ({"edge_attr": [[1, 1], [2, 2]]}, 422, "edge_attr has 2 numbers"),
        ({"edge_attr": [[1.5], [2]]}, 422, "int64"),
        ({"explain": True}, 422, "no explanations"),
        ({"node_counts": [4]}, 422, "cannot read"),
        ({"version": "v2"}, 412, "version v1"),
        ({"node_counts": [2, 2] + [0] * 63}, 413, "65 graphs"),
        ({"rows": [0] * 41, "node_counts": [41]}, 413, "41 nodes"),
        ({"edge_index": [[0] * 401] * 2, "edge_attr": [[1]] * 401}, 413, "401 edges"),
    ],
)
def test_a_bad_request_is_told_why(url, changes, status, words):
    got, reply = call(url, GOOD | changes)
    assert got == status
    assert words in reply["detail"]


def test_it_takes_the_plainest_requests_and_no_other_text(url):
    assert len(call(url, GOOD)[1]["labels"]) == 2
    nothing = {"features": [], "rows": [], "edge_index": [[], []], "node_counts": [], "edge_attr": []}
    assert call(url, nothing) == (200, {"version": "v1", "labels": []})
    assert {call(url, body)[0] for body in (b"hello", b"[" * 5000, b"\xff", b"[]")} == {422}


def test_a_long_body_is_refused_unread_or_at_the_limit(url):
    assert call(url, b"", headers={"Content-Length": str(2**40)})[0] == 413
    assert call(url, iter([b" " * 31_000] * 2))[0] == 413


def test_a_token_guards_every_page(monkeypatch, tmp_path):
    monkeypatch.setenv("XSTEAL_TOKEN", "sesame")
    with service(box()) as url:
        for header in ("", "Bearer", "Bearer sesam", "Basic sesame", "Bearer sésame"):
            assert {
                call(url, *request, {"Authorization": header})[0] for request in ((None, "/info"), (GOOD, "/query"))
            } == {401}
        assert len(victim(url).label(OWNER[:3], tmp_path)) == 3
        monkeypatch.delenv("XSTEAL_TOKEN")
        with pytest.raises(InputError, match=r"401.*XSTEAL_TOKEN"):
            victim(url).info()


def test_it_does_not_start_with_bad_settings():
    with pytest.raises(InputError, match="Set XSTEAL_TOKEN"):
        check_host("service.invalid")
    with pytest.raises(InputError, match="version"):
        create_app(box, OWNER, "", LIMITS, 1)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="another port"):
        serve(create_app(box, OWNER, "v1", LIMITS, 1), taken.getsockname()[1])

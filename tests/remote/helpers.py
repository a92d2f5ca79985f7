"""Services that the tests start for themselves, on loopback."""

import json
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

from omegaconf import OmegaConf

from tests import samples
from tests.defenses.helpers import OWNER
from xsteal.remote import HttpVictim, Limits
from xsteal.remote.hosting import serving
from xsteal.remote.server import create_app

LIMITS = Limits(request_bytes=60_000, graphs=64, nodes=40, edges=400)
INFO = {"protocol": 1, "version": "v1", "num_classes": 2, "explains": True, "limits": LIMITS.model_dump()}
SHIPPED = OmegaConf.to_container(OmegaConf.load(samples.CONF / "victim/http.yaml"))


def victim(url, **changes):
    settings = {name: value for name, value in SHIPPED.items() if name != "_target_"}
    return HttpVictim(**settings | {"url": url, "version": "v1", "max_wait": 0, "retries": 2} | changes)


def service(box, like=OWNER, sessions=4):
    return serving(create_app(lambda: box, like, "v1", LIMITS, sessions))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(self.server.info)

    def do_POST(self):
        self.server.queries.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        with suppress(OSError):
            self.server.behave(self, self.server.queries[-1])

    def reply(self, body, status=200, **headers):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content_Length": len(body)} | headers).items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def stand_in(behave, info=INFO):
    """A service that does `behave(handler, query)`. It has its `url` and the `queries` that reached it."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.behave, server.info, server.queries = behave, info, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def zeros(query):
    """A valid reply."""
    sizes = {"labels": query["node_counts"], "node_mask": query["rows"], "edge_mask": query["edge_index"][0]}
    return {"version": "v1"} | {name: [0] * len(items) for name, items in sizes.items()}

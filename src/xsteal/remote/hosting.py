"""Running an app on uvicorn."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Thread

import uvicorn
from fastapi import FastAPI

from xsteal.errors import InputError
from xsteal.remote.bearer import VARIABLE, is_loopback, read_token

LOOPBACK = "127.0.0.1"
_CONNECTIONS = 128  # Each may hold a request's bytes. Any more get 503.


def serve(app: FastAPI, port: int, host: str = LOOPBACK, ready: Callable[[str], object] = print) -> None:
    """Serve until SIGINT or SIGTERM. Port 0 takes any free one. `ready` is told the URL once it can be called."""
    with _listening(host, port) as (listener, url):
        ready(url)
        _server(app).run([listener])


@contextmanager
def serving(app: FastAPI) -> Iterator[str]:
    """Serve from a thread, on a free loopback port, and give the URL. For tests and notebooks."""
    with _listening(LOOPBACK, 0) as (listener, url):
        server = _server(app)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def check_host(host: str) -> None:
    """Refuse to offer a model to other machines without a token."""
    if not is_loopback(host) and read_token() is None:
        raise InputError(f"host={host} lets other machines query the model. Set {VARIABLE}, or use host={LOOPBACK}.")


def _server(app: FastAPI) -> uvicorn.Server:
    settings = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", ws="none", limit_concurrency=_CONNECTIONS
    )
    return uvicorn.Server(settings)


@contextmanager
def _listening(host: str, port: int) -> Iterator[tuple[socket.socket, str]]:
    check_host(host)
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise InputError(f"Cannot listen on host={host}, port={port}: {error}. Choose another port or host.") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # A reply's body need not wait for an ACK.
        yield listener, f"http://{name}:{listener.getsockname()[1]}"

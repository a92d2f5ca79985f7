"""HTTP requests that end in time, whatever the other side does.

The standard library's client follows no redirect, unpacks nothing, logs nothing and reads no proxy or credentials from
the environment. It also gives access to the socket, which a deadline for the whole exchange needs.
"""

import json
import socket
import ssl
import threading
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import urlsplit

from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from xsteal.errors import InputError
from xsteal.remote.bearer import VARIABLE, is_loopback, read_token
from xsteal.remote.protocol import Rejected

_PASSING = (408, 429, 500, 502, 503, 504)
_FIRST_WAIT = 0.5  # seconds; it doubles with each retry


@dataclass(frozen=True)
class _Response:
    status: int
    retry_after: str | None
    body: bytes


class Transport:
    def __init__(self, url: str, timeout: float, retries: int, max_wait: float) -> None:
        self.url, self.timeout, self.retries, self.max_wait = url, timeout, retries, max_wait
        self._parts, self._token = urlsplit(url), read_token()
        self._tls = ssl.create_default_context() if self._parts.scheme == "https" else None
        if self._token is not None and self._tls is None and not is_loopback(self._parts.hostname or ""):
            raise InputError(f"victim.url={url} would carry the token unencrypted. Use https, or unset {VARIABLE}.")

    def send(self, path: str, body: bytes | None, limit: int) -> bytes:
        """The body of a 200 reply, of at most `limit` bytes. Any other status that will not pass raises `Rejected`."""
        for attempt in range(self.retries + 1):
            wait = min(_FIRST_WAIT * 2 ** min(attempt, 32), self.max_wait)
            try:
                response = self._exchange(path, body, limit)
            except TimeoutError:
                problem = f"took over victim.timeout={self.timeout:g} s. Raise that, or lower victim.batch"
            except ssl.SSLCertVerificationError as error:
                raise self.error(f"has a bad certificate ({error.verify_message}). Check SSL_CERT_FILE.") from None
            except (OSError, HTTPException) as error:
                problem = f"cannot be reached, or broke off ({self.quote(str(error))}). Check that it runs"
            else:
                if response.status == 200:
                    return self._within(response.body, limit)
                if response.status not in _PASSING:
                    raise Rejected(response.status, self._detail(response))
                problem = f"answered {response.status} ({self._detail(response)}). Run again later"
                wait = self._asked_wait(response, wait)
            if attempt < self.retries:
                time.sleep(wait)
        raise self.error(f"{problem}. victim.retries={self.retries} is used up; the answers so far are kept.")

    def error(self, predicate: str) -> InputError:
        return InputError(f"The service at victim.url={self.url} {predicate}")

    def quote(self, text: str) -> str:
        """The service's own words, fit for a message: short, printable, and without the token if they echo it."""
        hidden = text if self._token is None else text.replace(self._token, "***")
        return "".join(letter if letter.isprintable() else " " for letter in hidden[:300]).strip()

    def _exchange(self, path: str, body: bytes | None, limit: int) -> _Response:
        parts, deadline = self._parts, time.monotonic() + self.timeout
        headers = {"Content-Type": "application/json", "Connection": "close"}
        if self._token is not None:
            headers["Authorization"] = f"Bearer {self._token}"
        connection = (
            HTTPConnection(parts.netloc, timeout=self.timeout)
            if self._tls is None
            else HTTPSConnection(parts.netloc, timeout=self.timeout, context=self._tls)
        )
        with closing(connection):
            connection.connect()
            late = threading.Event()
            watchdog = threading.Timer(deadline - time.monotonic(), _cut, (connection.sock, late))
            watchdog.start()
            try:
                connection.request("GET" if body is None else "POST", parts.path + path, body, headers)
                with connection.getresponse() as response:
                    content = response.read(limit + 1)
                    if response.length and len(content) <= limit:
                        raise ConnectionError("the reply is shorter than it said")
                    return _Response(response.status, response.getheader("Retry-After"), content)
            finally:
                watchdog.cancel()
                if late.is_set():
                    raise TimeoutError

    def _within(self, body: bytes, limit: int) -> bytes:
        if len(body) > limit:
            raise self.error(f"sent over {limit:,} bytes, which no answer needs. See docs/protocol.md.")
        return body

    def _detail(self, response: _Response) -> str:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            if isinstance(detail := json.loads(response.body)["detail"], str):
                return self.quote(detail).rstrip(".")
        return "no detail"

    def _asked_wait(self, response: _Response, otherwise: float) -> float:
        try:
            wait = Retry().parse_retry_after(response.retry_after or "")
        except (InvalidHeader, ValueError, OverflowError):
            return otherwise
        if wait > self.max_wait:
            raise self.error(f"asks for a longer pause than victim.max_wait={self.max_wait:g} s. Raise that, or wait.")
        return wait


def _cut(connection: socket.socket, late: threading.Event) -> None:
    """End a read that a trickle of bytes keeps alive, since a socket's own time-out starts afresh with each."""
    late.set()
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)  # beneath TLS, whose state the reader is using

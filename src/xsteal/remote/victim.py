"""A victim that is reached over HTTP."""

import hashlib
import json
import re
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, NonNegativeInt, PositiveInt, field_validator
from torch import Tensor

from xsteal.graphs import GraphBatch
from xsteal.remote.client import RemoteOracle, fingerprint, read_info
from xsteal.remote.journal import Journal
from xsteal.remote.protocol import Info, Name
from xsteal.remote.transport import Transport
from xsteal.settings import Settings

_DAY = 86_400


class HttpVictim(Settings):
    """A service that speaks docs/protocol.md. Its token, if it needs one, is read from XSTEAL_TOKEN."""

    model_config = ConfigDict(hide_input_in_errors=True)  # A URL that is refused may hold a password.

    url: str
    version: Name
    batch: PositiveInt
    timeout: Annotated[float, Field(gt=0, le=_DAY)]
    retries: NonNegativeInt
    max_wait: Annotated[float, Field(ge=0, le=_DAY)]

    @field_validator("url")
    @classmethod
    def _plain(cls, url: str) -> str:
        if set(url) & set("@?#"):
            raise ValueError("It may hold no credentials, query or fragment. Put a token in XSTEAL_TOKEN.")
        try:
            parts = urlsplit(url)
            sound = parts.scheme in ("http", "https") and (parts.hostname or "").encode("idna") and parts.port != 0
        except ValueError:
            sound = False
        if not (sound and re.fullmatch(r"[!-~]+", url)):
            raise ValueError("It must have the form http://HOST:PORT or https://HOST/PATH, in ASCII.")
        return url.rstrip("/")

    @field_validator("version", mode="before")
    @classmethod
    def _text(cls, version: object) -> object:
        """YAML reads 3 as a number. It also reads 1.10 as 1.1, so such a version must be quoted."""
        if isinstance(version, float):
            raise ValueError("It was read as a number. Quote it, as in victim.version=\"'1.10'\".")
        return str(version) if type(version) is int else version

    def info(self) -> Info:
        """What the service says of itself. It costs no query."""
        return read_info(self._transport(), self.version)

    def open(self, budget: int | None, cache: Path, run: str) -> RemoteOracle:
        """An oracle with a session of its own, whose answers are kept in `cache`.

        Opened again under the same `run`, it resumes. Runs that ask different things need different names.
        """
        journal = cache / "answers" / _short_hash(self.url, self.version) / f"{_short_hash(run)}.sqlite"
        return RemoteOracle(self._transport(), self.info(), Journal(journal), budget, self.batch)

    def label(self, graphs: GraphBatch, cache: Path) -> Tensor:
        """[G] labels or REFUSED, for an evaluation. They are asked for once, apart from every attack's queries."""
        return self.open(len(graphs), cache, f"labels of {fingerprint(graphs, False)}").predict(graphs).labels

    def _transport(self) -> Transport:
        return Transport(self.url, self.timeout, self.retries, self.max_wait)


def _short_hash(*parts: str) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]

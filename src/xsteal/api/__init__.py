"""Attack, audit or serve your own model from Python, without Hydra. docs/audit.md has an example."""

from xsteal.api.calls import Stolen, audit, serve, steal
from xsteal.api.subject import Service

__all__ = ["Service", "Stolen", "audit", "serve", "steal"]

"""A black box over HTTP. The server's side is in `server` and `hosting`, which alone import the web framework."""

from xsteal.remote.client import RemoteOracle
from xsteal.remote.protocol import Info, Limits
from xsteal.remote.victim import HttpVictim

__all__ = ["HttpVictim", "Info", "Limits", "RemoteOracle"]

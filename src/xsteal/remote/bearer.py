"""The bearer token, which lives in the environment and never in a setting."""

import ipaddress
import os
import re

from xsteal.errors import InputError

VARIABLE = "XSTEAL_TOKEN"


def read_token() -> str | None:
    token = os.environ.get(VARIABLE, "").strip()
    if not re.fullmatch(r"[!-~]*", token):
        raise InputError(f"{VARIABLE} holds a space or a character outside ASCII. Set it to the token alone.")
    return token or None


def is_loopback(host: str) -> bool:
    """Whether traffic with this host stays on this machine, so that nobody else can read or send it."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"

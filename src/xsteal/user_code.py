"""A user's own code: importing it by name, and telling what went wrong in it."""

import pkgutil
import traceback
from collections.abc import Callable
from typing import Any

from xsteal.errors import InputError

LIBRARIES = {"xsteal", "torch", "torch_geometric", "lightning", "pytorch_lightning", "abc", "builtins", "copy"}
_IMPORTERS = {"importlib", "pkgutil"}


def resolve(setting: str, path: str) -> Callable[..., Any]:
    try:
        function = pkgutil.resolve_name(path)
    except Exception as error:  # Importing runs the user's code.
        raise InputError(
            f"{setting}={path} cannot be imported ({described(error)}). "
            "Give MODULE.NAME, with the module installed, on PYTHONPATH or in the folder that you run from."
        ) from error
    if not callable(function):
        raise InputError(f"{setting}={path} is a {type(function).__name__}. Name a function.")
    return function


def described(error: BaseException) -> str:
    """An exception and the last line of the user's own code that led to it, in place of a traceback."""
    if isinstance(error, InputError):
        return str(error)
    places = [
        f" ({frame.f_code.co_filename}, line {line})"
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").partition(".")[0] not in LIBRARIES | _IMPORTERS
    ]
    return f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')[:300]}{''.join(places[-1:])}"

"""A user's own functions, named by import path."""

import pkgutil
from collections.abc import Callable
from typing import Any

from xsteal.errors import InputError


def resolve(setting: str, path: str) -> Callable[..., Any]:
    try:
        function = pkgutil.resolve_name(path)
    except Exception as error:  # Importing runs the user's code.
        raise InputError(
            f"{setting}={path} cannot be imported ({describe(error)}). "
            "Give MODULE.FUNCTION, with the module installed or its folder in PYTHONPATH."
        ) from error
    if not callable(function):
        raise InputError(f"{setting}={path} is a {type(function).__name__}. Name a function.")
    return function


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"

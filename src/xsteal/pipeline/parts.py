"""From a group's settings to the object that they name."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from xsteal.errors import InputError
from xsteal.pipeline.config import checked


def part(group: str, node: Mapping[str, Any], kind: type) -> Any:
    """The object of class `_target_`, given the node's other entries."""
    settings = dict(node)
    target = settings.pop("_target_", None)
    try:
        cls = pkgutil.resolve_name(str(target))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"{group}._target_={target} cannot be imported: {error}.") from None
    if not (isinstance(cls, type) and issubclass(cls, kind)):
        raise InputError(f"{group}._target_={target} is not a subclass of {kind.__module__}.{kind.__name__}.")
    return checked(group, cls, settings)

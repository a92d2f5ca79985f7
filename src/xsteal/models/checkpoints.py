"""Reading a file of weights. Nothing in it is imported or executed."""

from collections import OrderedDict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from xsteal.errors import InputError

_STATE_KEYS = ("model_state_dict", "state_dict", "model")
_LIGHTNING = "pytorch-lightning_version"


@dataclass(frozen=True)
class Checkpoint:
    state: Mapping[str, Tensor]
    contents: Mapping[str, Any]  # the whole file


class Unread:
    """What stands in for an object in a Lightning checkpoint, such as a path or a config among its hyperparameters."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


class _UnreadDict:
    """Likewise for a kind of dict, since torch fills none but its own."""

    def __new__(cls, *_: object) -> Any:
        return OrderedDict()


def read_checkpoint(path: Path) -> Checkpoint:
    """A bare state dict, a file written by `save_model`, or a checkpoint of Lightning's or of a training script."""
    objects = _objects_in(path)
    stand_ins: list[Any] = [(_UnreadDict if name.lower().endswith("dict") else Unread, name) for name in objects]
    try:
        with torch.serialization.safe_globals(stand_ins):
            contents = torch.load(path, map_location="cpu", weights_only=True)
    except OSError as error:
        raise InputError(f"Cannot read the weights {path}: {error.strerror}.") from None
    except Exception:  # torch has no one error for a file that it cannot parse.
        raise _unreadable(path, objects) from None
    mapping = contents if isinstance(contents, Mapping) else {}
    state = next((mapping[key] for key in _STATE_KEYS if isinstance(mapping.get(key), Mapping)), mapping)
    sound = state and all(isinstance(name, str) and isinstance(value, Tensor) for name, value in state.items())
    if objects and not (sound and _LIGHTNING in mapping):
        raise _unreadable(path, objects)
    if not sound:
        raise InputError(f"{path} holds neither a state dict nor one under the key {' or '.join(_STATE_KEYS)}.")
    return Checkpoint(state, mapping)


def _objects_in(path: Path) -> list[str]:
    """The classes and functions that unpickling the file would call."""
    try:
        return sorted(torch.serialization.get_unsafe_globals_in_checkpoint(path))
    except Exception:  # Loading it will tell why.
        return []


def _unreadable(path: Path, objects: list[str]) -> InputError:
    found = (
        f"holds more than tensors and plain values ({', '.join(objects[:3])}), and unpickling those could run any code"
        if objects
        else "is damaged, or holds more than tensors and plain values"
    )
    return InputError(f"{path} {found}. Save the weights with torch.save(model.state_dict(), FILE).")

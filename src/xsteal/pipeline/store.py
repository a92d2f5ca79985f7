"""Results of stages, on disk: one safetensors file each, with its JSON in the header."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from xsteal.errors import InputError


@dataclass(frozen=True)
class Entry:
    tensors: Mapping[str, Tensor] = field(default_factory=dict)
    info: Mapping[str, Any] = field(default_factory=dict)


class Store:
    """Safe to share between jobs, and to kill: a file appears whole or not at all, and locks die with their process."""

    def __init__(self, root: Path, device: torch.device) -> None:
        try:
            root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"paths.cache={root} cannot be made: {error.strerror}.") from None
        if not os.access(root, os.W_OK):
            raise InputError(f"paths.cache={root} cannot be written to. Choose another folder.")
        self.root, self.device = root, device
        self.made: set[str] = set()  # the stages that were computed, not found

    def fetch(self, stage: str, key: str, make: Callable[[], Entry]) -> Entry:
        """The stored entry, made first if need be. A fresh one is read back too, so a miss gives what a hit does."""
        path = self.root / stage / f"{key}-{self.device.type}.safetensors"
        path.parent.mkdir(exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            try:
                return self._read(path)
            except (FileNotFoundError, SafetensorError):  # The second: cut short by a full disk or a copy.
                self._write(path, make())
                self.made.add(stage)
                return self._read(path)

    def _read(self, path: Path) -> Entry:
        with safe_open(path, "pt") as file:
            tensors = {name: file.get_tensor(name).to(self.device, copy=True) for name in file.keys()}  # noqa: SIM118
            return Entry(tensors, json.loads(file.metadata()["info"]))

    def _write(self, path: Path, entry: Entry) -> None:
        tensors = {
            name: value.cpu().clone(memory_format=torch.contiguous_format) for name, value in entry.tensors.items()
        }
        partial = path.with_suffix(".partial")
        partial.write_bytes(save(tensors, {"info": json.dumps(dict(entry.info))}))
        partial.replace(path)

"""Models and hauls as the store's tensors, and back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from xsteal.attacks import Draft, Haul, LabelledSet
from xsteal.models import GraphClassifier, from_pyg_state_dict
from xsteal.pipeline.store import Entry
from xsteal.training import Fitted, Reading


@dataclass(frozen=True)
class Trained:
    model: GraphClassifier
    curves: Mapping[str, Tensor]  # loss and accuracy by epoch


def pack_fits(fits: Sequence[Fitted]) -> Entry:
    tensors: dict[str, Tensor] = {}
    for number, fitted in enumerate(fits):
        tensors |= _filed(f"{number}/weights/", fitted.model.pyg_state_dict())
        tensors |= _filed(f"{number}/curves/", {"loss": fitted.loss, "accuracy": fitted.accuracy})
    return Entry(tensors, {"models": len(fits)})


def unpack_fits(entry: Entry, device: torch.device) -> list[Trained]:
    return [
        Trained(_model(entry, f"{number}/weights/", device), _under(entry, f"{number}/curves/"))
        for number in range(entry.info["models"])
    ]


def pack_haul(haul: Haul, stats: Mapping[str, Any]) -> Entry:
    tensors = haul.labelled.tensors() | ({} if haul.start is None else _filed("start/", haul.start.pyg_state_dict()))
    for number, draft in enumerate(haul.drafts):
        tensors |= _filed(f"drafts/{number}/", draft.model.pyg_state_dict())
    drafts = [(draft.queries, draft.n_train) for draft in haul.drafts]
    reading = haul.reading and haul.reading.model_dump()
    return Entry(tensors, {"stats": {**haul.labelled.stats, **stats}, "drafts": drafts, "reading": reading})


def unpack_haul(entry: Entry, device: torch.device) -> Haul:
    drafts = (Draft(_model(entry, f"drafts/{number}/", device), *it) for number, it in enumerate(entry.info["drafts"]))
    return Haul(
        LabelledSet.from_tensors(entry.tensors, entry.info["stats"]),
        tuple(drafts),
        _model(entry, "start/", device) if _under(entry, "start/") else None,
        entry.info["reading"] and Reading(**entry.info["reading"]),
    )


def _filed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {prefix + name: tensor for name, tensor in tensors.items()}


def _under(entry: Entry, prefix: str) -> dict[str, Tensor]:
    return {name.removeprefix(prefix): it for name, it in entry.tensors.items() if name.startswith(prefix)}


def _model(entry: Entry, prefix: str, device: torch.device) -> GraphClassifier:
    return from_pyg_state_dict(_under(entry, prefix)).to(device)

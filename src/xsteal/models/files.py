"""Models on disk, in the format of the paper's published victims."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from xsteal.data import Split
from xsteal.errors import InputError
from xsteal.models.base import Classifier
from xsteal.models.checkpoints import read_checkpoint
from xsteal.models.classifier import GraphClassifier
from xsteal.models.custom import CustomClassifier

_PARTS = ("train", "shadow", "test")
# For each family: a weight that tells it from those below it, and its first matrix.
_SIGNS = {
    "gin": ("conv1.nn.0.weight", "conv1.nn.0.weight"),
    "sage": ("conv1.lin_l.weight", "conv1.lin_l.weight"),
    "gat": ("conv1.att_src", "conv1.lin.weight"),
    "gcn": ("conv1.lin.weight", "conv1.lin.weight"),
}


@dataclass(frozen=True)
class ModelFile:
    model: GraphClassifier
    split: Split | None  # The graphs that it was trained on, and those held out, if the file tells.


def from_pyg_state_dict(state: Mapping[str, Tensor]) -> GraphClassifier:
    """A frozen model whose family and sizes are read off the weights."""
    arch = next((arch for arch, (sign, _) in _SIGNS.items() if sign in state), "gcn")
    first, last = state.get(_SIGNS[arch][1]), state.get("classifier.weight")
    if first is None or last is None or first.dim() != 2 or last.dim() != 2:
        raise InputError("The weights are not those of PyG layers named conv1, conv2, conv3 and classifier.")
    if not all(value.isfinite().all() for value in state.values()):
        raise InputError("The weights hold NaN or infinite values.")
    model = GraphClassifier(arch, in_dim=first.shape[1], hidden=first.shape[0], num_classes=last.shape[0])
    model.load_pyg_state_dict(state)
    return model.frozen()


def save_model(path: Path, model: Classifier, split: Split | None = None) -> None:
    """A user's own module is saved as its state dict, which `CustomVictim` reads back."""
    contents = {
        "model_state_dict": model.pyg_state_dict(),
        "arch": model.arch,
        "config": {"hidden_dim": model.hidden} if isinstance(model, GraphClassifier) else {},
        "in_dim": model.num_features,
        "num_classes": model.num_classes,
    }
    lists = {} if split is None else {f"{part}_idx": getattr(split, part).tolist() for part in _PARTS}
    torch.save(contents | lists, path)


def load_model(path: Path) -> ModelFile:
    """Read a file written by `save_model`, a published victim or a bare state dict. Nothing in it is executed."""
    checkpoint, advice = read_checkpoint(path), " For a model of your own design, use victim=custom."
    try:
        if checkpoint.contents.get("arch") == CustomClassifier.arch:  # Its names may match a family's by chance.
            raise InputError("It holds the weights of a user's own module.")
        model, advice = from_pyg_state_dict(checkpoint.state), ""
        return ModelFile(model, _split(checkpoint.contents))
    except InputError as error:
        raise InputError(f"{path}: {error}{advice}") from None


def _split(contents: Mapping[str, Any]) -> Split | None:
    if not any(f"{part}_idx" in contents for part in _PARTS):
        return None
    try:
        lists = [torch.as_tensor(contents[f"{part}_idx"], device="cpu") for part in _PARTS]
    except (KeyError, TypeError, ValueError, RuntimeError):
        lists = []
    if not lists or any(index.dim() != 1 or index.is_floating_point() or not len(index) for index in lists):
        raise InputError("train_idx, shadow_idx and test_idx must all be lists of graph numbers, or all be absent.")
    return Split(*(index.long() for index in lists))

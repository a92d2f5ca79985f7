"""A user's module, named by an import path and a file of weights."""

import copy
import inspect
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch
from torch import nn

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch
from xsteal.models.checkpoints import Unread, read_checkpoint
from xsteal.models.custom.arguments import named_parameters_of
from xsteal.models.custom.checks import wrap_module
from xsteal.models.custom.classifier import CustomClassifier
from xsteal.models.custom.outputs import Output
from xsteal.models.custom.problems import Unfit, listed
from xsteal.models.custom.weights import load_weights
from xsteal.settings import Settings
from xsteal.user_code import described, resolve


class CustomVictim(Settings):
    """See conf/victim/custom.yaml."""

    model: str
    args: dict[str, Any]
    weights: str | None
    prefix: str | None
    output: Output | None

    def load(self, graphs: GraphBatch, num_classes: int | None, integer_features: bool) -> CustomClassifier:
        """Build the module, load its weights, and try it on `graphs` as `wrap_module` does."""
        checkpoint = None if self.weights is None else read_checkpoint(Path(self.weights).expanduser())
        make = resolve("victim.model", self.model)
        module = self._built(make, {} if checkpoint is None else checkpoint.contents)
        problems = [] if checkpoint is None else list(load_weights(module, checkpoint.state, self.prefix))
        try:
            model = wrap_module(module, graphs, num_classes, integer_features, self.output)
        except Unfit as error:
            raise Unfit([*problems, *error.problems]) from error.__cause__
        if problems:
            raise Unfit(problems)
        model.made_by(make, self.args)
        return model

    def _built(self, make: Callable[..., Any], contents: Mapping[str, Any]) -> nn.Module:
        saved = contents.get("hyper_parameters", {})
        args = (_saved_args(make, contents) if hasattr(make, "load_from_checkpoint") else {}) | self.args
        if unread := [name for name, value in args.items() if _is_unread(value)]:
            raise InputError(
                f"In {self.weights}, reading the hyperparameter {listed(unread)} needs unpickling. "
                f"Give it as +victim.args.{unread[0]}=VALUE, or name a function that builds the module."
            )
        try:
            with torch.random.fork_rng([]):
                module = make(**copy.deepcopy(args))
        except Exception as error:
            known = f" The file's hyperparameters are {listed(saved)}." if saved and isinstance(saved, dict) else ""
            raise InputError(
                f"victim.model={self.model} fails with {described(error)}. Check victim.args={self.args}.{known}"
            ) from error
        if not isinstance(module, nn.Module):
            raise InputError(f"victim.model={self.model} gives a {type(module).__name__}, not a torch.nn.Module.")
        return module


def _saved_args(make: Callable[..., Any], contents: Mapping[str, Any]) -> dict[str, Any]:
    """What Lightning's `load_from_checkpoint` would give this LightningModule."""
    saved, named = contents.get("hyper_parameters"), named_parameters_of(make)
    if (whole := contents.get("hparams_name")) in named:
        return {whole: saved}
    if isinstance(saved, Unread):
        return dict.fromkeys(named, saved)
    takes_any = inspect.getfullargspec(make).varkw is not None
    entries = saved.items() if isinstance(saved, Mapping) else ()
    return {name: value for name, value in entries if name in named or (takes_any and not name.startswith("_"))}


def _is_unread(value: object) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return any(map(_is_unread, value.values() if isinstance(value, Mapping) else value))
    return value is Unread or isinstance(value, Unread)

"""What a stored result is filed under: the content of its inputs, its settings and the code that made it."""

import ast
import hashlib
import json
import pkgutil
import sysconfig
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from itertools import takewhile
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel
from torch import Tensor

from xsteal.data import Source
from xsteal.graphs import GraphBatch
from xsteal.models import CustomClassifier, GraphClassifier
from xsteal.pipeline.config import PACKAGE, SOURCES

# The packages whose source goes into the keys of each kind of stage.
FITTING = ("kernels", "graphs", "models", "training")
EXPLAINING = (*FITTING, "explainers")
ATTACKING = (*EXPLAINING, "defenses", "service", "attacks")
RUNNING = (*ATTACKING, "data", "remote", "evaluation", "pipeline")

_STAGES = {("pipeline", f"{name}.py") for name in ("stages", "targets", "entries")}
_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


def digest(*parts: Any) -> str:
    """A hash of JSON values, tensors, graphs, models and settings objects, nested in any way."""
    return _hash(json.dumps([torch.__version__, parts], sort_keys=True, default=_describe).encode())


def _hash(content: Any) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _describe(value: Any) -> Any:
    if isinstance(value, Tensor):
        return (
            str(value.dtype),
            value.shape,
            _hash(value.detach().cpu().flatten().contiguous().view(torch.uint8).numpy()),
        )
    if isinstance(value, GraphBatch):
        return value.tensors(), value.domain.new_edge
    if isinstance(value, GraphClassifier):
        return value.pyg_state_dict()
    if isinstance(value, CustomClassifier):
        return value.content(), module_source(*value.source_modules)
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, BaseModel):
        return type(value).__qualname__, dict(value), outside_source(type(value))
    return repr(value)


@cache
def source(*packages: str) -> str:
    """A hash of these packages of xsteal, and of the modules at its top, which all of them use."""
    used = [
        text
        for path, text in SOURCES.items()
        if len(path.parts) == 1 or path.parts[0] in packages or path.parts in _STAGES
    ]
    return _hash(b"\0".join(used))


def outside_source(cls: type[BaseModel]) -> str:
    """A hash of the code outside xsteal that defines a class."""
    return module_source(*(base.__module__ for base in takewhile(lambda base: base is not BaseModel, cls.__mro__)))


def function_source(data: Source) -> str:
    """A hash of the user's code that makes or edits these graphs."""
    paths = data.functions.values()  # A partial or a transform is defined by a library, but set up where it is named.
    named = (path.partition(":")[0] if ":" in path else path.rpartition(".")[0] for path in paths)
    return module_source(*named, *(str(pkgutil.resolve_name(path).__module__) for path in paths))


@cache  # Python reads a module once, so an edit made later in the process's life has not been run.
def module_source(*modules: str) -> str:
    """A hash of these modules, but for xsteal's, and of the user's own files that they import."""
    files, waiting = dict[str, bytes](), list(modules)
    packages = {name.partition(".")[0] for name in waiting}
    while waiting:
        name = waiting.pop()
        if name in files or not (spec := _users_module(name, packages)):
            continue
        files[name] = Path(str(spec.origin)).read_bytes()
        for node in ast.walk(ast.parse(files[name])):
            if isinstance(node, ast.Import):
                waiting += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), spec.parent)
                waiting += [base, *(f"{base}.{alias.name}" for alias in node.names)]
    return _hash(b"\0".join(files[name] for name in sorted(files)))


def _users_module(name: str, packages: set[str]) -> ModuleSpec | None:
    """The module's spec, if it is Python source in one of `packages` or outside the installed libraries."""
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):  # `from module import name` offers names that are no modules.
        return None
    if spec is None or not str(spec.origin).endswith(".py") or (path := Path(str(spec.origin))).is_relative_to(PACKAGE):
        return None
    return spec if name.partition(".")[0] in packages or not any(map(path.is_relative_to, _LIBRARIES)) else None

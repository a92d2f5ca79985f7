"""What a stored result is filed under: the content of its inputs, its settings and the code that made it."""

import ast
import hashlib
import json
import sysconfig
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from itertools import takewhile
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel
from torch import Tensor

from xsteal.graphs import GraphBatch
from xsteal.models import GraphClassifier
from xsteal.pipeline.config import PACKAGE, SOURCES

_LIBRARIES = [Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")]


def digest(*parts: Any) -> str:
    """A hash of JSON values, tensors, graphs, models and settings objects, nested in any way."""
    return _hash(json.dumps([torch.__version__, parts], sort_keys=True, default=_describe).encode())


def _hash(content: Any) -> str:
    return hashlib.sha256(content).hexdigest()[:24]


def _describe(value: Any) -> Any:
    if isinstance(value, Tensor):
        return str(value.dtype), value.shape, _hash(value.detach().cpu().contiguous().numpy())
    if isinstance(value, GraphBatch):
        return value.tensors()
    if isinstance(value, GraphClassifier):
        return value.pyg_state_dict()
    if isinstance(value, BaseModel):
        return type(value).__qualname__, dict(value), outside_source(type(value))
    return repr(value)


@cache
def source(*packages: str) -> str:
    """A hash of these packages of xsteal, and of the modules at its top, which all of them use."""
    used = [
        text
        for path, text in SOURCES.items()
        if len(path.parts) == 1 or path.parts[0] in packages or path.parts == ("pipeline", "stages.py")
    ]
    return _hash(b"\0".join(used))


@cache  # Python reads a module once, so an edit made later in the process's life has not been run.
def outside_source(cls: type[BaseModel]) -> str:
    """A hash of the files outside xsteal that define a class, and of the user's own files that those import."""
    files: dict[str, bytes] = {}
    waiting = [base.__module__ for base in takewhile(lambda base: base is not BaseModel, cls.__mro__)]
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

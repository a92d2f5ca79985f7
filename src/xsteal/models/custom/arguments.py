"""What a module's `forward` is given, by the names of its parameters."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from torch import Tensor, nn

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch

_NAMES = {
    "x": ("x", "node_features", "node_feats", "node_attr"),
    "edge_index": ("edge_index",),
    "edge_attr": ("edge_attr", "edge_features", "edge_feats"),
    "batch": ("batch", "batch_index", "batch_idx", "batch_vector"),
    "ptr": ("ptr",),
    "num_graphs": ("num_graphs", "batch_size"),
}
_MEANINGS = {name: meaning for meaning, names in _NAMES.items() for name in names}
_IF_REQUIRED = {"edge_weight": "edge_attr", "edge_type": "edge_attr"}  # Where optional, these are seldom meant.


def named_parameters_of(function: Callable[..., Any]) -> dict[str, bool]:
    """For each parameter but *args and **kwargs, whether it is required."""
    parameters = inspect.signature(function).parameters.values()
    return {it.name: it.default is it.empty for it in parameters if it.kind not in (it.VAR_POSITIONAL, it.VAR_KEYWORD)}


def meanings_of(module: nn.Module) -> dict[str, str]:
    """What each parameter of `forward` stands for. Without an `edge_index`, the first takes a whole PyG `Batch`."""
    try:
        required = named_parameters_of(module.forward)
    except (TypeError, ValueError):  # TorchScript
        required = {}
    if not required:  # PyG's Sequential may take *args, and name them apart.
        required = dict.fromkeys(getattr(getattr(module, "signature", None), "param_dict", ()), True)
    if "edge_index" in required:
        known = _MEANINGS | {name: meaning for name, meaning in _IF_REQUIRED.items() if required.get(name)}
        meanings = {name: known[name] for name in required if name in known}
    else:
        meanings = dict.fromkeys(list(required)[:1], "data")
    if not meanings or any(needed and name not in meanings for name, needed in required.items()):
        raise InputError(
            f"{type(module).__name__}.forward takes ({', '.join(required)}). It must take one PyG Batch, or need "
            f"nothing but {', '.join(_NAMES)}. Wrap it in a module that does."
        )
    return meanings


def arguments(meanings: Mapping[str, str], graphs: GraphBatch, x: Tensor, edge_attr: Tensor | None) -> dict[str, Any]:
    """They are copies, since a `forward` may write to what it is given."""
    shared = {"edge_index": graphs.edge_index, "edge_attr": edge_attr, "batch": graphs.batch, "ptr": graphs.ptr}
    values: dict[str, Any] = {"x": x} | {name: None if it is None else it.clone() for name, it in shared.items()}
    if "data" in meanings.values():
        from torch_geometric.data import Batch

        values["data"] = Batch(**values)
    values["num_graphs"] = len(graphs)
    return {name: values[meaning] for name, meaning in meanings.items()}

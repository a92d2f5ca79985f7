"""Reaching into a module's message-passing layers. All of it is done to a private copy."""

import copy
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from torch import Tensor, nn

from xsteal.graphs import GraphBatch


def _convolutions(module: nn.Module) -> list[Any]:
    from torch_geometric.nn import MessagePassing

    return [layer for layer in module.modules() if isinstance(layer, MessagePassing)]


def private_copy(module: nn.Module) -> nn.Module:
    """A frozen copy, without the masks that PyG's explainers may have left on it."""
    from torch_geometric.explain.algorithm.utils import clear_masks

    own = copy.deepcopy(module, activations_kept_by(module))
    for layer in _convolutions(own):
        layer._parameters.pop("_edge_mask", None)  # As a parameter, it would cut every later mask off its gradient.
    clear_masks(own)
    own.eval().zero_grad()
    return own.requires_grad_(False)


def description(module: nn.Module) -> dict[str, str]:
    """Each layer's class and plain settings."""

    def settings(layer: nn.Module) -> dict[str, Any]:
        return {name: it for name, it in vars(layer).items() if name[0] != "_" and isinstance(it, int | float | str)}

    return {name: f"{type(layer).__qualname__} {settings(layer)}" for name, layer in module.named_modules()}


def activations_kept_by(module: nn.Module) -> dict[int, Any]:
    """A memo for `deepcopy`, which refuses the tensors that a forward pass with gradients leaves in attributes."""
    kept = tensors_in([vars(layer) for layer in module.modules()])
    return {id(tensor): tensor.detach().clone() for tensor in kept if not tensor.is_leaf}


def tensors_in(value: object) -> Iterator[Tensor]:
    """Those in lists, tuples and dicts, nested in any way."""
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, tuple | list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from tensors_in(item)


@contextmanager
def edges_masked(module: nn.Module, mask: Tensor, graphs: GraphBatch) -> Iterator[None]:
    from torch_geometric.explain.algorithm.utils import clear_masks, set_masks

    try:
        set_masks(module, mask, graphs.edge_index, apply_sigmoid=False)
        yield
    finally:
        clear_masks(module)


@contextmanager
def unmasking_other_edges(module: nn.Module, graphs: GraphBatch) -> Iterator[None]:
    """Watch a pass over `graphs`, and exempt from edge masks the layers that work on other edges, as after pooling."""
    own = {graphs.num_edges, int((graphs.edges[:, 0] != graphs.edges[:, 1]).sum()) + graphs.num_nodes}
    fits: dict[nn.Module, bool] = {}

    def count(layer: Any, _: Any, sent: Any) -> None:
        fits[layer] = fits.get(layer, True) and isinstance(sent, Tensor) and sent.shape[layer.node_dim] in own

    with ExitStack() as hooks:
        for layer in _convolutions(module):
            hooks.enter_context(layer.register_message_forward_hook(count))
        yield
    for layer in _convolutions(module):
        if not fits.get(layer):
            layer.explain = False


@contextmanager
def watching(module: nn.Module, graphs: GraphBatch, seen: list[Tensor]) -> Iterator[None]:
    """Leave in `seen` the last layer's [N, hidden] output, as a leaf that the rest of the pass starts from.

    That is the last message-passing layer's, as in PyG's `get_embeddings`, or that of a normalisation after it.
    """
    convolutions = _convolutions(module)

    def keep(layer: nn.Module, _: Any, output: Any) -> Any:
        h = output[0] if isinstance(output, tuple) else output
        if not (isinstance(h, Tensor) and h.dim() == 2 and len(h) == graphs.num_nodes):
            return None
        if layer not in convolutions and not (seen and seen[0].shape == h.shape):
            return None
        seen[:] = [h.detach().requires_grad_()]
        h = seen[0].clone()  # An activation may work in place.
        return (h, *output[1:]) if isinstance(output, tuple) else h

    with ExitStack() as hooks:
        for layer in module.modules():
            if layer in convolutions or "Norm" in type(layer).__name__:
                hooks.enter_context(layer.register_forward_hook(keep))
        yield

"""Finding where a module turns integer features into vectors, since integers can be neither scaled nor differentiated.

That may be in `nn.Embedding`, after `one_hot`, or by `x.float()`. Following the tensor finds them all.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from xsteal.models.custom.internals import tensors_in

Entry = Callable[[Tensor], Tensor]  # It is shown [N, ...] node features as they enter a module, and may replace them.


class Categories(Tensor):
    """Integers that follow from node features. Floats that are made of them, a row a node, go through `entry`."""

    entry: Entry
    nodes: int

    @staticmethod
    def of(values: Tensor, entry: Entry, nodes: int) -> "Categories":
        followed = values.as_subclass(Categories)
        followed.entry, followed.nodes = entry, nodes
        return followed

    @classmethod
    def __torch_function__(cls, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        given = list(tensors_in([args, kwargs]))
        own = next(tensor for tensor in given if isinstance(tensor, Categories))

        def is_per_node(tensor: Tensor) -> bool:
            return tensor.is_floating_point() and tensor.shape[:1] == (own.nodes,)

        def passed_on(result: Any) -> Any:
            if type(result) in (tuple, list):
                return type(result)(map(passed_on, result))
            if not isinstance(result, Tensor) or isinstance(result, Categories):
                return result
            if not result.is_floating_point():
                return Categories.of(result, own.entry, own.nodes)
            # In `h * (x == 6)`, h has entered already.
            is_first = not any(is_per_node(it) for it in given if not isinstance(it, nn.Parameter))
            return own.entry(result) if is_first and is_per_node(result) else result

        with torch._C.DisableTorchFunctionSubclass():
            return passed_on(func(*args, **(kwargs or {})))

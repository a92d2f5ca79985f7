"""Running a user's module on a GraphBatch."""

import threading
from contextlib import ExitStack
from dataclasses import replace
from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch
from xsteal.graphs.domain import Domain
from xsteal.models.custom import internals
from xsteal.models.custom.arguments import arguments, meanings_of
from xsteal.models.custom.categories import Categories, Entry
from xsteal.user_code import described

# Masks and hooks are state on the module, and its own code may keep more, even in globals. So forward passes take
# turns. Backward passes run none of that code, and overlap with them.
TURN = threading.RLock()


class Harness(nn.Module):
    """It holds a private copy of the module, and a few graphs that the module is known to take."""

    like: Tensor  # empty, on the module's device and of its dtype

    def __init__(self, module: nn.Module, examples: GraphBatch, integer_features: bool) -> None:
        super().__init__()
        module = getattr(module, "_orig_mod", module)  # Hooks do not reach into what torch.compile has made.
        self.meanings, self.integer_features = meanings_of(module), integer_features
        self.float_edges = False  # whether edge_attr is cast
        try:
            self.module = internals.private_copy(module)
        except Exception as error:
            raise InputError(f"It is copied so as not to change it, which fails with {described(error)}.") from error
        self.layers = internals.description(self.module)  # before any pass can change them
        dtype = next((it.dtype for it in self.module.parameters() if it.is_floating_point()), torch.float32)
        self.register_buffer("like", torch.empty(0, dtype=dtype), persistent=False)
        self._examples = replace(examples.compact(), domain=Domain())
        self.to(examples.device)

    @property
    def examples(self) -> GraphBatch:
        return self._examples.to(self.like.device)

    def forward(
        self,
        graphs: GraphBatch,
        entry: Entry | None = None,
        edge_mask: Tensor | None = None,
        seen: list[Tensor] | None = None,
    ) -> Tensor:
        """[G, outputs] what the module returns. `entry` and `seen` may get further nodes after those of `graphs`."""
        if graphs.num_features != (wanted := self._examples.num_features):
            raise InputError(f"The model reads {wanted} node features, but the graphs have {graphs.num_features}.")
        whole = self._with_company(graphs)
        edge_attr = whole.edge_attr
        edge_attr = edge_attr.to(self.like.dtype) if self.float_edges and edge_attr is not None else edge_attr
        given = arguments(self.meanings, whole, self._features(whole, entry), edge_attr)
        with TURN, ExitStack() as state:
            if edge_mask is not None:
                edge_mask = F.pad(edge_mask, (0, whole.num_edges - graphs.num_edges), value=1)
                state.enter_context(internals.edges_masked(self.module, edge_mask, whole))
            if seen is not None:
                state.enter_context(internals.watching(self.module, whole, seen))
            try:
                output = self.module(**given)
            except Exception as error:
                raise InputError(f"{type(self.module).__name__}.forward fails with {described(error)}.") from error
        return self._rows(output, whole)[: len(graphs)].float()

    def first_pass(self, graphs: GraphBatch) -> Tensor:
        """`forward`. A module that fails on integers gets floats from now on: its own loop may call `.float()`."""
        failures = []
        for casts in product([False, True], [True, False] if self.integer_features else [False]):
            self.float_edges, self.integer_features = casts
            try:
                return self.forward(graphs)
            except InputError as error:
                failures.append(error)
        raise failures[0]

    def spare_pooled_layers(self) -> None:
        whole = self._with_company(self.examples)
        with TURN, internals.unmasking_other_edges(self.module, whole):
            self.forward(whole)

    def _features(self, graphs: GraphBatch, entry: Entry | None) -> Tensor:
        x = graphs.x.to(torch.long if self.integer_features else self.like.dtype)
        if entry is None:
            return x
        return Categories.of(x, entry, len(x)) if self.integer_features else entry(x)

    def _with_company(self, graphs: GraphBatch) -> GraphBatch:
        """Two examples join a batch so small that `squeeze()` or `edge_index.max()` would go wrong on it."""
        if len(graphs) > 1 and graphs.num_edges > 1 and graphs.node_counts[-1] > 0:
            return graphs
        examples = self.examples
        company = examples[examples.edge_counts.argmax().repeat(2)]
        if not graphs.num_edges and company.edge_attr is not None:
            graphs = replace(graphs, edge_attr=company.edge_attr[:0])
        return GraphBatch.cat([graphs, company])

    def _rows(self, output: object, graphs: GraphBatch) -> Tensor:
        if not isinstance(output, Tensor):
            found = f"a {type(output).__name__}"
        elif output.is_floating_point() and output.dim() <= 2 and output.shape[:1] == (len(graphs),):
            return output.reshape(len(graphs), -1)
        else:
            found = f"a {output.dtype} tensor of shape {tuple(output.shape)}"
        raise InputError(
            f"{type(self.module).__name__}.forward returns {found} for {len(graphs)} graphs with {graphs.num_nodes} "
            "nodes. It must pool by `batch`, and return one tensor with a row of scores for each graph."
        )

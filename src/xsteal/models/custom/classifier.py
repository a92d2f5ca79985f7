"""A user's module behind the interface of the built-in families."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import torch
import torch.nn.functional as F
from torch import Tensor

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch
from xsteal.models.base import Ability, Classifier
from xsteal.models.custom.harness import TURN, Harness
from xsteal.models.custom.internals import activations_kept_by
from xsteal.models.custom.outputs import Output, as_logits
from xsteal.user_code import LIBRARIES, described

_FROM_FEATURES = "It needs gradients back to the node features, so x must be integers if the module reads it as such"
_FROM_LAYERS = "It needs what a PyG MessagePassing layer makes of each node"
_NEEDS: dict[Ability, str] = {
    "node_mask": _FROM_FEATURES,
    "input_gradient": _FROM_FEATURES,
    "edge_mask": "It needs gradients back to the messages of PyG MessagePassing layers",
    "embed": _FROM_LAYERS,
    "node_scores": _FROM_LAYERS,
}


class CustomClassifier(Classifier):
    """`wrap_module` makes one. It is always frozen and in evaluation mode."""

    arch = "custom"

    def __init__(self, harness: Harness, output: Output, num_classes: int) -> None:
        super().__init__()
        self.harness, self.output, self.num_classes = harness, output, num_classes
        self.num_features = harness.examples.num_features
        self._code = {base.__module__ for layer in harness.module.modules() for base in type(layer).__mro__}
        self._args = ""
        self.eval()

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def frozen(self) -> Self:
        with TURN:
            return copy.deepcopy(self, activations_kept_by(self))

    def forward(self, graphs: GraphBatch, node_mask: Tensor | None = None, edge_mask: Tensor | None = None) -> Tensor:
        def scaled(x: Tensor) -> Tensor:
            assert node_mask is not None
            return x * F.pad(node_mask, (0, len(x) - len(node_mask)), value=1).view(-1, *[1] * (x.dim() - 1))

        return self._logits(self.harness.forward(graphs, None if node_mask is None else scaled, edge_mask))

    def _logits(self, outputs: Tensor) -> Tensor:
        logits = as_logits(outputs, self.output)
        if not logits.isfinite().all():
            raise InputError("The victim gives NaN or infinite outputs for a graph, so that graph has no label.")
        return logits

    @torch.enable_grad()
    def input_gradient(self, graphs: GraphBatch, labels: Tensor) -> Tensor:
        shifts: list[Tensor] = []

        def shifted(x: Tensor) -> Tensor:
            shifts.append(torch.zeros_like(x, requires_grad=True))
            return x + shifts[-1]

        chosen = self._logits(self.harness.forward(graphs, shifted)).gather(1, labels[:, None])
        gradients = _gradients(chosen.sum(), shifts)
        return torch.cat([it.unsqueeze(1).flatten(1) for it in gradients], dim=1)[: graphs.num_nodes].float()

    def _last_layer(self, graphs: GraphBatch) -> tuple[Tensor, Tensor]:
        """The logits, and the node embeddings that they follow from."""
        seen: list[Tensor] = []
        logits = self._logits(self.harness.forward(graphs, seen=seen))
        if not seen:
            raise InputError("The module has no such layer.")
        return logits, seen[0]

    @torch.no_grad()
    def embed(self, graphs: GraphBatch) -> Tensor:
        return self._last_layer(graphs)[1].detach()[: graphs.num_nodes].float()

    @torch.enable_grad()
    def node_scores(self, graphs: GraphBatch) -> Tensor:
        """Each node's embedding times the logit's gradient there, times its graph's size.

        After mean pooling and one linear map, that is the class activation map less the bias.
        """
        logits, h = self._last_layer(graphs)
        scores = torch.stack([(_gradients(total, [h])[0] * h.detach()).sum(1) for total in logits.sum(0)], dim=1)
        return scores[: graphs.num_nodes].float() * graphs.node_counts[graphs.batch, None]

    @property
    def row_size(self) -> int:
        """On a CPU, wide layers gain more from long products than from staying in the cache."""
        widest = max([64, *(len(weight) for weight in self.parameters() if weight.dim() == 1)])
        return min(widest, 128) if self.harness.like.is_cpu else widest

    def obstacle(self, ability: Ability) -> str | None:
        """Found by trying."""
        try:
            if self._try(ability, self.harness.examples).isfinite().all():
                return None
            found = "The module gives NaN or infinite values there."
        except InputError as error:
            found = str(error)
        return f"{_NEEDS[ability]}. {found}"

    @torch.enable_grad()
    def _try(self, ability: Ability, graphs: GraphBatch) -> Tensor:
        if ability == "input_gradient":
            return self.input_gradient(graphs, self.predict(graphs))
        if ability in ("embed", "node_scores"):
            return getattr(self, ability)(graphs)
        size = graphs.num_nodes if ability == "node_mask" else graphs.num_edges
        mask = torch.full((size,), 0.5, device=graphs.device, requires_grad=True)
        return _gradients(self.forward(graphs, **{ability: mask})[:, 0].sum(), [mask])[0]

    def pyg_state_dict(self) -> dict[str, Tensor]:
        """A copy of the module's own state dict, on the CPU."""
        return {name: value.cpu().clone() for name, value in self.harness.module.state_dict().items()}

    def made_by(self, make: Callable[..., Any], args: Mapping[str, Any]) -> None:
        """Count what built the module among its `content` and `source_modules`."""
        self._code.add(getattr(make, "__module__", "builtins"))
        self._args = repr(sorted(args.items()))

    @property
    def source_modules(self) -> tuple[str, ...]:
        """The Python modules that define it, but for torch's, PyG's and Lightning's."""
        return tuple(sorted(name for name in self._code if name.partition(".")[0] not in LIBRARIES))

    def content(self) -> dict[str, Any]:
        """What decides its answers, as JSON values and tensors, but for the code in `source_modules`.

        The answers to a few graphs tell apart modules that have no source file, such as a notebook's.
        """
        import torch_geometric

        return {
            "state": self.pyg_state_dict(),
            "layers": self.harness.layers,
            "args": self._args,
            "reading": [self.output, self.harness.integer_features, torch_geometric.__version__],
            "answers": self.logits(self.harness.examples).round(decimals=3),
        }


def _gradients(total: Tensor, inputs: Sequence[Tensor]) -> list[Tensor]:
    """Those that exist."""
    try:
        found = torch.autograd.grad(total, inputs, retain_graph=True, allow_unused=True) if total.requires_grad else ()
    except RuntimeError as error:
        raise InputError(f"The module's backward pass fails with {described(error)}.") from error
    if gradients := [gradient for gradient in found if gradient is not None]:
        return gradients
    raise InputError("The module's output has no gradient there.")

"""The paper's graph classifier (Appendix E.3): three layers, a mean over nodes and a linear map."""

import copy
from collections.abc import Mapping, Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, ragged
from xsteal.kernels.simd import HEADS, WIDTH_STEP
from xsteal.models import fused
from xsteal.models.base import Classifier
from xsteal.models.encoding import PREFIX, Encoding
from xsteal.models.layers import FAMILIES, Home, Pass, numbered

_DEPTH = 3


class GraphClassifier(Classifier):
    """A GCN, GAT, GraphSAGE or GIN. It starts as PyG's layers would, drawing from `seed`.

    `pyg_state_dict` and `load_pyg_state_dict` exchange weights with a model built of PyG's layers, named `conv1` to
    `conv3` and `classifier`. The first layer reads `in_dim` features, which an `encoding` makes of `num_features`.
    """

    def __init__(
        self, arch: str, in_dim: int, hidden: int, num_classes: int, dropout: float = 0.0, seed: int = 0
    ) -> None:
        super().__init__()
        check_architecture(arch, hidden)
        self.arch, self.in_dim, self.hidden, self.num_classes = arch, in_dim, hidden, num_classes
        self.num_features = in_dim
        self.encoding: Encoding | None = None
        self.dropout, self.width = float(dropout), -(-hidden // WIDTH_STEP) * WIDTH_STEP
        self.layers = tuple(FAMILIES[arch](self.width if depth else in_dim, self.width) for depth in range(_DEPTH))
        for depth, layer in enumerate(self.layers, start=1):
            self.add_module(f"conv{depth}", layer)
        self.classifier = nn.Parameter(torch.zeros(1, num_classes, self.width + 1, device="cpu"))  # The bias is last.

        generator = torch.Generator().manual_seed(seed)
        self.load_pyg_state_dict(
            {
                name: torch.empty(places.shape, device="cpu").uniform_(-bound, bound, generator=generator)
                for name, (_, places, bound) in self._layout().items()
            }
        )

    def forward(
        self,
        graphs: GraphBatch,
        node_mask: Tensor | None = None,
        edge_mask: Tensor | None = None,
        member: Tensor | None = None,
    ) -> Tensor:
        """In a stack, `member` [G] tells, in rising order, which model each graph goes through."""
        on = self._pass(graphs, edge_mask, member)
        return self._classify(self._embed(on, node_mask), on)

    def _pass(self, graphs: GraphBatch, edge_mask: Tensor | None = None, member: Tensor | None = None) -> Pass:
        return Pass(self._encoded(graphs), self.layers[0].aggregation, edge_mask, member)

    def _encoded(self, graphs: GraphBatch) -> GraphBatch:
        return graphs if self.encoding is None else self.encoding.forward(graphs)

    def _classify(self, h: Tensor, on: Pass) -> Tensor:
        graphs, member = on.graphs, on.member
        if on.arrays is not None:
            return fused.pool_and_classify(h, self.classifier, on.arrays)
        pooled = ragged.totals(h, graphs.batch, len(graphs)) / graphs.node_counts.clamp(min=1)[:, None]
        weight = self.classifier if member is None else self.classifier[member]
        return (weight[..., :-1] * pooled[:, None]).sum(2) + weight[..., -1]

    def _embed(self, on: Pass, node_mask: Tensor | None) -> Tensor:
        graphs, dropout = on.graphs, self.dropout if self.training else 0.0
        if graphs.num_features != self.in_dim:
            raise InputError(f"The model reads {self.in_dim} node features, but the graphs have {graphs.num_features}.")
        for mask, size in ((node_mask, graphs.num_nodes), (on.edge_mask, graphs.num_edges)):
            if mask is not None and mask.shape != (size,):
                raise ValueError(f"Expected a mask of shape ({size},), got {tuple(mask.shape)}.")
        first, second, third = self.layers
        h = first.forward(graphs.features, on, dropout, is_table=True, node_mask=node_mask)
        return third.forward(second.forward(h, on, dropout), on, 0.0)

    def embed(self, graphs: GraphBatch) -> Tensor:
        return self._embed(self._pass(graphs), None)[:, : self.hidden]

    def node_scores(self, graphs: GraphBatch) -> Tensor:
        """A graph's logits are the mean of its nodes' scores.

        A matrix product rounds a row by its place in the batch, which would break ties between like nodes at random.
        """
        h = self._embed(self._pass(graphs), None)
        return torch.stack([(h * weight[:-1]).sum(1) + weight[-1] for weight in self.classifier[0]], dim=1)

    @torch.enable_grad()
    def input_gradient(self, graphs: GraphBatch, labels: Tensor) -> Tensor:
        graphs = self._encoded(graphs)
        x, rows = graphs.x.requires_grad_(), torch.arange(graphs.num_nodes, device=graphs.device)
        on = Pass(replace(graphs, features=x, rows=rows), self.layers[0].aggregation)
        return torch.autograd.grad(self._classify(self._embed(on, None), on).gather(1, labels[:, None]).sum(), x)[0]

    @property
    def row_size(self) -> int:
        return self.layers[0].weight.shape[2]

    def logits_and_scores(self, graphs: GraphBatch, member: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """`forward` and `node_scores` in one pass."""
        on, weight = self._pass(graphs, member=member), self.classifier.flatten(0, 1)
        h = self._embed(on, None)
        scores = torch.addmm(weight[:, -1], h, weight[:, :-1].T)  # by every member's classifier
        if member is not None and len(self.classifier) > 1:
            first = (member * self.num_classes).index_select(0, graphs.batch)
            scores = scores.gather(1, first[:, None] + torch.arange(self.num_classes, device=graphs.device))
        return self._classify(h, on), scores

    def with_encoding(self, encoding: Encoding | None) -> "GraphClassifier":
        """A copy that takes raw graphs, given that this model takes what `encoding` makes of them. None undoes it."""
        model = copy.deepcopy(self)
        model.encoding, model.num_features = None, model.in_dim
        if encoding is not None:
            model._adopt(copy.deepcopy(encoding))
        return model

    def _adopt(self, encoding: Encoding) -> None:
        if encoding.outputs != self.in_dim:
            raise InputError(f"The encoding gives {encoding.outputs} node features, but the model reads {self.in_dim}.")
        self.encoding, self.num_features = encoding.to(self.classifier.device), encoding.inputs

    def _layout(self) -> dict[str, Home]:
        """Where each of PyG's parameters lives."""
        layout: dict[str, Home] = {}
        inputs, channels = torch.arange(self.in_dim, device="cpu"), self.layers[0].channels(self.hidden)
        for depth, layer in enumerate(self.layers, start=1):
            layout |= {f"conv{depth}.{name}": home for name, home in layer.homes(inputs, channels).items()}
            inputs = channels
        for name, columns in (("weight", channels), ("bias", -1)):
            layout[f"classifier.{name}"] = self.classifier, numbered(self.classifier)[:, columns], self.hidden**-0.5
        return layout

    def _zeros(self) -> dict[str, Tensor]:
        names = (f"conv{depth}.{name}" for depth, layer in enumerate(self.layers, start=1) for name in layer.zeros)
        return {name: torch.zeros(1, device="cpu") for name in names}

    def pyg_state_dict(self, gradients: bool = False) -> dict[str, Tensor]:
        """A copy of the weights, or of their gradients, on the CPU and with PyG's names and shapes."""
        state = {
            name: torch.as_tensor(weight.grad if gradients else weight).detach().cpu().take(places).contiguous()
            for name, (weight, places, _) in self._layout().items()
        }
        return (
            state if gradients else state | self._zeros() | ({} if self.encoding is None else self.encoding.tensors())
        )

    @torch.no_grad()
    def load_pyg_state_dict(self, state: Mapping[str, Tensor]) -> None:
        """An encoding among the weights becomes the model's."""
        layout, zeros = self._layout(), self._zeros()
        encoded = {name for name in state if name.startswith(PREFIX)}
        wanted = {name: tuple(places.shape) for name, (_, places, _) in layout.items()}
        found = {name: tuple(value.shape) for name, value in state.items() if name not in {*zeros, *encoded}}
        if wrong := sorted(name for name in wanted | found if wanted.get(name) != found.get(name)):
            raise InputError(
                f"The weights are not those of a three-layer {self.arch}: {wrong[0]} is "
                f"{found.get(wrong[0], 'missing')} and should be {wanted.get(wrong[0], 'absent')}."
            )
        if wrong := [name for name in zeros if name in state and state[name].any()]:
            raise InputError(f"{wrong[0]} is {state[wrong[0]].tolist()}, but the built-in {self.arch} fixes it at 0.")
        if encoded:
            self._adopt(Encoding.from_tensors(state))
        for name, (weight, places, _) in layout.items():
            weight.put_(places.to(weight.device), state[name].to(weight))

    def member(self, number: int) -> "GraphClassifier":
        """A frozen copy of one model of a stack."""
        model = self.frozen()
        for weight in model.parameters():
            weight.data, weight.grad = weight[number : number + 1].clone(), None
        return model


def check_architecture(arch: str, hidden: int) -> None:
    if arch not in FAMILIES:
        raise InputError(f"The architecture {arch!r} is none of {', '.join(FAMILIES)}.")
    if arch == "gat" and hidden % HEADS:
        raise InputError(f"A GAT has {HEADS} heads, so hidden must be a multiple of {HEADS}, not {hidden}.")


def stack(models: Sequence[GraphClassifier]) -> GraphClassifier:
    """One model that holds copies of several of the same shape as its members."""
    stacked = copy.deepcopy(models[0])
    for weight, *members in zip(stacked.parameters(), *(model.parameters() for model in models), strict=True):
        weight.data = torch.cat(members).detach()
    return stacked

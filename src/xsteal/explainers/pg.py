"""PGExplainer (Luo et al. 2020): a small network, trained once, that scores each edge from its ends' embeddings."""

from collections.abc import Mapping

import torch
import torch.nn.functional as F
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from xsteal import kernels
from xsteal.explainers.base import Explainer, above_median
from xsteal.graphs import GraphBatch, ragged
from xsteal.models import Classifier, fused
from xsteal.oracle import Masks
from xsteal.progress import progress
from xsteal.randomness import Stream, uniform
from xsteal.threads import in_parallel, single_threaded
from xsteal.training.adam import Adam

_WIDTH = 64


class PGExplainer(Explainer):
    """It learns to keep the victim's label under a relaxed random mask of the edges.

    PyG's version saturates: its size and entropy penalties drive every score to one extreme, and nothing is left
    above the median. The threshold fixes a mask's size anyway, so here there are no penalties. Scores are centred
    in each graph, so that all the network can learn is which edges to prefer.
    """

    needs = ("embed", "edge_mask")

    epochs: PositiveInt
    lr: PositiveFloat
    batch_size: PositiveInt
    max_graphs: PositiveInt  # It trains on a random sample of at most this many.
    first_temperature: PositiveFloat
    last_temperature: PositiveFloat

    def explain(self, model: Classifier, graphs: GraphBatch, labels: Tensor, keys: Tensor) -> Masks:
        def score(chunk: GraphBatch) -> Tensor:
            return edge_scores(self.weights, _standardised(self.weights, model.embed(chunk)), chunk)

        scores = torch.cat(in_parallel(torch.no_grad()(score), model.chunks(graphs), graphs.device))
        return Masks.of_edges(graphs, above_median(scores, graphs.edge_counts))

    def learn(self, model: Classifier, graphs: GraphBatch, rng: Stream) -> dict[str, Tensor]:
        graphs = graphs[rng.child("sample").permutation(len(graphs), graphs.device)[: self.max_graphs]]
        batches = graphs.split([len(part) for part in graphs.node_counts.split(self.batch_size)])
        with single_threaded(), torch.enable_grad(), progress("Training PGExplainer", self.epochs, "epoch") as bar:
            embeddings = model.embed(graphs)
            scaling = {"centre": embeddings.mean(0), "spread": embeddings.var(0, correction=0).mean().sqrt() + 1e-12}
            inputs = _standardised(scaling, embeddings).split([batch.num_nodes for batch in batches])
            labels = model.predict(graphs).split(self.batch_size)

            network = initial_network(embeddings.shape[1], rng.child("network"), graphs.device)
            adam, generator = Adam(network.values(), self.lr), torch.Generator(graphs.device).manual_seed(rng.key)
            for epoch in range(self.epochs):
                cooling = (self.last_temperature / self.first_temperature) ** (epoch / self.epochs)
                for number in rng.child(epoch).permutation(len(batches), torch.device("cpu")).tolist():
                    batch = batches[number]
                    noise = torch.rand(batch.num_edges, generator=generator, device=graphs.device)
                    mask = relaxed_mask(
                        edge_scores(network, inputs[number], batch), batch, noise, cooling * self.first_temperature
                    )
                    loss = F.cross_entropy(model.forward(batch, edge_mask=mask), labels[number])
                    adam.step(torch.autograd.grad(loss, adam.tensors))
                bar.update()
        return scaling | {name: weight.detach() for name, weight in network.items()}


def initial_network(inputs: int, rng: Stream, device: torch.device) -> dict[str, Tensor]:
    def draw(name: str, fan_in: int, *shape: int) -> Tensor:
        bits = rng.child(name).bits(torch.arange(torch.Size(shape).numel(), device=device))
        return ((2 * uniform(bits) - 1) * fan_in**-0.5).float().view(shape).clone().requires_grad_()

    shapes = {"first": (inputs, inputs, _WIDTH), "bias": (inputs, _WIDTH), "second": (_WIDTH, 1, _WIDTH)}
    return {name: draw(name, *shape) for name, shape in shapes.items()}


def edge_scores(network: Mapping[str, Tensor], embeddings: Tensor, graphs: GraphBatch) -> Tensor:
    """[E] a two-layer perceptron on the sum of each edge's ends, so that both directions score the same."""
    hidden = torch.addmm(network["bias"], embeddings, network["first"])
    if kernels.apply_to(hidden):
        return fused.score_edges(hidden, network["second"], graphs.edge_index)
    source, target = graphs.edge_index
    return ((hidden[source] + hidden[target]).relu() * network["second"]).sum(1)


def relaxed_mask(scores: Tensor, graphs: GraphBatch, noise: Tensor, temperature: float) -> Tensor:
    """[E] a draw from the concrete distribution, given uniform `noise`, around scores centred in each graph."""
    means = ragged.totals(scores, graphs.edge_batch, len(graphs)) / graphs.edge_counts.clamp(min=1)
    return ((scores - means.index_select(0, graphs.edge_batch) + (0.98 * noise + 0.01).logit()) / temperature).sigmoid()


def _standardised(scaling: Mapping[str, Tensor], embeddings: Tensor) -> Tensor:
    return (embeddings - scaling["centre"]) / scaling["spread"]

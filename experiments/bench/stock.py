"""Each stage as one would write it well with stock PyG."""

import copy
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.data import Batch, Data
from torch_geometric.explain import Explainer, GNNExplainer, PGExplainer
from torch_geometric.loader import DataLoader
from torch_geometric.utils import dense_to_sparse, to_dense_adj

from experiments.bench.stock_model import StockClassifier
from xsteal.training import Recipe

_MODEL = {"mode": "multiclass_classification", "task_level": "graph", "return_type": "raw"}


@torch.inference_mode()
def sensitivity(
    model: StockClassifier, graph: Data, label: int, ends: Tensor, samples: int, p_flip: float, nodes_a_batch: int
) -> Tensor:
    """Eq. 4 for the candidates `ends` [C, 2], with dense adjacency matrices perturbed and classified in batches."""
    size, device = graph.num_nodes, graph.x.device
    adjacency, changed = to_dense_adj(graph.edge_index, max_num_nodes=size).bool(), []
    absent = ~(adjacency | adjacency.mT)
    for chunk in ends.repeat_interleave(samples, dim=0).split(max(1, nodes_a_batch // size // 2)):
        flips = (torch.rand(len(chunk), size, size, device=device) < p_flip).triu(1).repeat(2, 1, 1)
        copies = torch.arange(2 * len(chunk), device=device)
        flips[copies, *chunk.repeat(2, 1).T] = copies >= len(chunk)
        edge_index, _ = dense_to_sparse(torch.where(flips | flips.mT, absent, adjacency))
        labels = model(graph.x.repeat(len(copies), 1), edge_index, copies.repeat_interleave(size)).argmax(1)
        changed.append((labels != label).view(2, -1).float().diff(dim=0)[0])
    return torch.cat(changed).view(-1, samples).mean(1)


def gnn_explainer(model: StockClassifier, graphs: Sequence[Data], steps: int) -> Tensor:
    """Node masks, one graph at a time, since a Batch changes the objective. Graph i starts from torch's seed i."""
    explainer, masks = Explainer(model, GNNExplainer(steps), "model", _MODEL, node_mask_type="object"), []
    for seed, graph in enumerate(graphs):
        torch.manual_seed(seed)
        masks.append(explainer(graph.x, graph.edge_index).node_mask[:, 0])
    return torch.cat(masks)


def gnn_edge_explainer(model: StockClassifier, graphs: Sequence[Data], steps: int) -> None:
    explainer = Explainer(model, GNNExplainer(steps), "model", _MODEL, edge_mask_type="object")
    for graph in graphs:
        explainer(graph.x, graph.edge_index)


def saliency(model: StockClassifier, batches: Sequence[Batch]) -> Tensor:
    """[N] from batches that are collated ahead."""
    scores = []
    for batch in batches:
        x = batch.x.detach().requires_grad_()
        scores.append(torch.autograd.grad(model(x, batch.edge_index, batch.batch).amax(1).sum(), x)[0].abs().sum(1))
    return torch.cat(scores)


def pg_explainer(model: StockClassifier, batches: Sequence[Batch], epochs: int) -> None:
    """Train on batches that are collated ahead and carry the model's labels as `y`."""
    algorithm = PGExplainer(epochs).to(batches[0].x.device)
    Explainer(model, algorithm, "phenomenon", _MODEL, edge_mask_type="object")
    for epoch in range(epochs):
        for batch in batches:
            algorithm.train(epoch, model, batch.x, batch.edge_index, target=batch.y, batch=batch.batch)


def fit(
    start: StockClassifier, graphs: Sequence[Data], minibatches: list[list[int]], recipe: Recipe
) -> StockClassifier:
    model = copy.deepcopy(start).train()
    adam = torch.optim.Adam(model.parameters(), recipe.lr, weight_decay=recipe.weight_decay, fused=True)
    for batch in DataLoader(graphs, batch_sampler=minibatches):
        adam.zero_grad()
        F.cross_entropy(model(batch.x, batch.edge_index, batch.batch), batch.y).backward()
        adam.step()
    return model.eval()

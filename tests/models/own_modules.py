"""Modules as users write them."""

import torch
import torch.nn.functional as F
from torch import nn
from torch_geometric import nn as geometric

from experiments.bench.stock_model import perceptron
from tests import samples

HIDDEN = 8


class Plain(nn.Module):
    """Float features, batch norm and dropout."""

    def __init__(self, outputs=3, hidden=HIDDEN, inputs=samples.FEATURES):
        super().__init__()
        self.conv1, self.conv2 = (
            geometric.GCNConv(inputs, hidden),
            geometric.GINConv(perceptron(hidden, hidden)),
        )
        self.norm, self.head = nn.BatchNorm1d(hidden), nn.Linear(hidden, outputs)
        nn.init.normal_(self.norm.running_mean, std=0.1)

    def forward(self, x, edge_index, batch=None):
        self.last = self.norm(self.conv2(self.conv1(x, edge_index).relu(), edge_index)).relu_()
        return self.head(geometric.global_mean_pool(F.dropout(self.last, 0.5, self.training), batch))


class Changed(Plain):
    """`Plain`, with a function of its output."""

    def __init__(self, change, outputs=3):
        super().__init__(outputs)
        self.change = change

    def forward(self, x, edge_index, batch=None):
        return self.change(super().forward(x, edge_index, batch))


class Molecular(nn.Module):
    """A whole Batch, categories on nodes and edges, and one logit. `read` makes vectors of the nodes' categories."""

    def __init__(self, read="embedding"):
        super().__init__()
        self.read, self.atoms = read, nn.ModuleList(nn.Embedding(4, HIDDEN) for _ in range(2))
        self.bonds, self.head = nn.Embedding(3, HIDDEN), nn.Linear(HIDDEN, 1)
        self.conv = geometric.GINEConv(perceptron(HIDDEN, HIDDEN), train_eps=True)

    def vectors(self, x):
        if self.read == "embedding":
            return sum(embedding(column) for embedding, column in zip(self.atoms, x.unbind(1), strict=True))
        return F.one_hot(x, 4).flatten(1).float() if self.read == "one_hot" else x.repeat(1, 4).to(torch.float32)

    def rest(self, h, edge_index, edge_attr, batch=None):
        h = h + self.conv(h, edge_index, self.bonds(edge_attr.squeeze()))
        return self.head(geometric.global_add_pool(h, batch)).squeeze()

    def forward(self, data):
        data.x = self.vectors(data.x) * (data.x[:, :1] >= 0)
        return self.rest(data.x, data.edge_index, data.edge_attr, data.batch)


class AfterVectors(nn.Module):
    """The part of a `Molecular` that PyG's explainers can take."""

    def __init__(self, whole):
        super().__init__()
        self.whole = whole

    def forward(self, x, edge_index, edge_attr, batch=None):
        return self.whole.rest(x, edge_index, edge_attr, batch).view(-1)


class Pooling(Plain):
    """Its second layer sees half the nodes."""

    def __init__(self):
        super().__init__()
        self.pool = geometric.TopKPooling(HIDDEN)

    def forward(self, x, edge_index, batch):
        h, edge_index, _, batch, _, _ = self.pool(self.conv1(x, edge_index), edge_index, batch=batch)
        return self.head(geometric.global_mean_pool(self.conv2(h, edge_index), batch))


class Weighted(Plain):
    """Floats on its edges."""

    def __init__(self, inputs):
        super().__init__(inputs=inputs)
        self.conv2 = geometric.GINEConv(perceptron(HIDDEN, HIDDEN), edge_dim=1)

    def forward(self, x, edge_index, edge_attr, batch):
        h = self.conv2(self.conv1(x, edge_index), edge_index, edge_attr)
        return self.head(geometric.global_mean_pool(h, batch))


class NoMessages(Plain):
    def forward(self, x, edge_index, batch):
        return self.head(geometric.global_mean_pool(self.conv1.lin(x), batch))


def sequential():
    layers = [
        (geometric.SAGEConv(-1, HIDDEN), "x, edge_index -> x"),
        (geometric.global_max_pool, "x, batch -> x"),
        nn.Linear(HIDDEN, 3),
    ]
    return geometric.Sequential("x, edge_index, batch", layers)

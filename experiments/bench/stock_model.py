"""The paper's classifier, built of stock PyG layers: the reference in tests and the baseline in benchmarks."""

import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, GINConv, SAGEConv, global_mean_pool

from xsteal.models import GraphClassifier


def perceptron(inputs: int, hidden: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.ReLU(), nn.Linear(hidden, hidden))


LAYERS = {
    "gcn": GCNConv,
    "gat": lambda inputs, hidden: GATConv(inputs, hidden // 8, heads=8),
    "sage": SAGEConv,
    "gin": lambda inputs, hidden: GINConv(perceptron(inputs, hidden)),
}


class StockClassifier(nn.Module):
    def __init__(self, arch: str, in_dim: int, hidden: int, num_classes: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.conv1, self.conv2, self.conv3 = (LAYERS[arch](inputs, hidden) for inputs in (in_dim, hidden, hidden))
        self.classifier, self.dropout = nn.Linear(hidden, num_classes), dropout

    @staticmethod
    def like(model: GraphClassifier) -> "StockClassifier":
        """With the same weights, mode and device."""
        stock = StockClassifier(model.arch, model.in_dim, model.hidden, model.num_classes, model.dropout)
        stock.load_state_dict(model.pyg_state_dict())
        return stock.train(model.training).to(model.classifier.device)

    def forward(self, x: Tensor, edge_index: Tensor, batch: Tensor | None = None) -> Tensor:
        x = F.dropout(self.conv1(x, edge_index).relu(), self.dropout, self.training)
        x = F.dropout(self.conv2(x, edge_index).relu(), self.dropout, self.training)
        return self.classifier(global_mean_pool(self.conv3(x, edge_index).relu(), batch))

"""Small graphs and models that many tests share."""

import torch
from torch_geometric.data import Data

from xsteal.graphs import from_pyg
from xsteal.models import GraphClassifier

ARCHS = ["gcn", "gat", "sage"]
FEATURES = 5


def graph(nodes, edges, seed=0, directed=False):
    edge_index = torch.tensor(edges, dtype=torch.long).view(-1, 2).T
    if not directed:
        edge_index = torch.cat([edge_index, edge_index.flip(0)], dim=1)
    return Data(x=torch.randn(nodes, FEATURES, generator=torch.Generator().manual_seed(seed)), edge_index=edge_index)


def random_graphs(count, seed=0, nodes=(3, 9), directed=False):
    generator, graphs = torch.Generator().manual_seed(seed), []
    for number in range(count):
        size = int(torch.randint(*nodes, (), generator=generator))
        adjacency = (torch.rand(size, size, generator=generator) < 2.5 / size).fill_diagonal_(False)
        edges = (adjacency if directed else adjacency.triu()).nonzero().tolist()
        graphs.append(graph(size, edges, seed * 10_000 + number, directed))
    return from_pyg(graphs)


def awkward_graphs():
    return from_pyg(
        [
            graph(1, [], seed=1),
            graph(6, [(0, 1), (1, 2), (2, 0), (2, 3)], seed=2),  # isolated nodes
            graph(5, [(0, 1), (2, 1), (3, 1), (1, 4), (4, 1)], seed=3, directed=True),
            graph(4, [(0, 0), (0, 1), (0, 1), (2, 2), (3, 2)], seed=4, directed=True),  # self-loops, a repeated edge
            graph(13, [(u, v) for u in range(13) for v in range(u)], seed=5),
            graph(3, [], seed=6),
        ]
    )


def model(arch="gcn", hidden=16, classes=3, seed=0, dropout=0.0):
    """An untrained model whose biases are not zero."""
    made = GraphClassifier(arch, FEATURES, hidden, classes, dropout, seed)
    generator = torch.Generator().manual_seed(seed)
    state = made.pyg_state_dict()
    made.load_pyg_state_dict(
        {name: value + 0.05 * torch.randn(value.shape, generator=generator) for name, value in state.items()}
    )
    return made


def victim(graphs, arch="gcn", classes=2, seed=0):
    """A frozen model whose decision boundaries run through the middle of `graphs`."""
    made = model(arch, classes=classes, seed=seed).frozen()
    made.classifier[0, :, -1] -= made.logits(graphs).mean(0)
    return made


def edge_sets(graphs):
    return [set(map(tuple, one.edges.tolist())) for one in graphs.split([1] * len(graphs))]


def distance(first, second):
    """The number of unordered pairs that two edge sets disagree on."""
    return len({frozenset(edge) for edge in first ^ second})

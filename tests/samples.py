"""Small graphs and models that many tests share."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
import torch
from hydra import compose, initialize_config_dir
from hydra.utils import get_class
from omegaconf import OmegaConf
from torch_geometric import explain
from torch_geometric.data import Data

from xsteal.evaluation import Judge
from xsteal.graphs import from_pyg
from xsteal.models import GraphClassifier, load_model
from xsteal.training import Recipe, Surrogate

CONF = Path(__file__).parents[1] / "conf"
ARCHS = ["gcn", "gat", "sage", "gin"]
ATTACKS = sorted(path.stem for path in (CONF / "attack").glob("*.yaml"))
FEATURES = 5

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
cpu_and_cuda = pytest.mark.parametrize("where", ["cpu", pytest.param("cuda", marks=needs_gpu)])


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


def molecules(count, seed=0):
    """Two categories on each node, of 4 and 3 values, and one of 3 values on each edge."""
    graphs, generator = random_graphs(count, seed), torch.Generator().manual_seed(seed)
    x = torch.stack([torch.randint(values, (graphs.num_nodes,), generator=generator) for values in (4, 3)], dim=1)
    return replace(graphs, features=x.float(), edge_attr=graphs.edge_index.sum(0)[:, None] % 3)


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
    state = {name: value for name, value in made.pyg_state_dict().items() if not name.endswith("eps")}
    made.load_pyg_state_dict(
        {name: value + 0.05 * torch.randn(value.shape, generator=generator) for name, value in state.items()}
    )
    return made


def victim(graphs, arch="gcn", classes=2, seed=0):
    """A frozen model whose decision boundaries run through the middle of `graphs`."""
    made = model(arch, classes=classes, seed=seed).frozen()
    made.classifier[0, :, -1] -= made.logits(graphs).mean(0)
    return made


def pyg_masks(module, graphs, kind, steps, mode="multiclass_classification"):
    """The "node" or "edge" masks of PyG's GNNExplainer on one graph at a time, and the starts that it drew."""
    task = {"mode": mode, "task_level": "graph", "return_type": "raw"}
    stock = explain.Explainer(module, explain.GNNExplainer(steps), "model", task, **{f"{kind}_mask_type": "object"})
    masks, starts = [], []
    for seed, one in enumerate(graphs.split([1] * len(graphs))):
        size, spread = (one.num_nodes, 0.1) if kind == "node" else (one.num_edges, (2 / one.num_nodes) ** 0.5)
        extra = {} if one.edge_attr is None else {"edge_attr": one.edge_attr}
        torch.manual_seed(seed)
        starts.append(spread * torch.randn(size))
        torch.manual_seed(seed)
        masks.append(stock(one.x, one.edge_index, **extra)[f"{kind}_mask"].flatten())
    return torch.cat(masks), torch.cat(starts)


def edge_sets(graphs):
    return [set(map(tuple, one.edges.tolist())) for one in graphs.split([1] * len(graphs))]


def distance(first, second):
    """The number of unordered pairs that two edge sets disagree on."""
    return len({frozenset(edge) for edge in first ^ second})


def pair_sets(pairs):
    """Each list of a `Pairs` as a set of (lower, higher) nodes."""
    numbered = [(u, v) for v in range(40) for u in range(v)]
    return [{numbered[number] for number in own.tolist()} for own in pairs.numbers.split(pairs.counts.tolist())]


def flipped(edges, pairs):
    """Eq. 2 on a set of directed edges."""
    for u, v in pairs:
        both = {(u, v), (v, u)}
        edges = edges - both if edges & both else edges | both
    return edges


@cache
def config(*overrides):
    with initialize_config_dir(str(CONF), version_base=None):
        return compose("config", list(overrides))


@cache
def shipped(group, choice, *overrides):
    """What conf/GROUP/CHOICE.yaml describes, with overrides such as "search.samples=2"."""
    node = config(f"{group}={choice}", *(f"{group}.{override}" for override in overrides))[group]
    settings = OmegaConf.to_container(node, resolve=True)
    settings.pop("victims", None)
    return get_class(settings.pop("_target_"))(**settings)


def recipe(arch="gcn", **changes):
    """The shipped recipe of a victim on the default data set."""
    victim = config(f"victim={arch}").victim
    return Recipe(**{name: victim[name] for name in Recipe.model_fields} | changes)


def surrogate(choice="tuned", **changes):
    return Surrogate(**dict(config(f"surrogate={choice}").surrogate) | {"arch": "gcn", "encode": False} | changes)


def judge(victim, dataset, split):
    return Judge(dataset, split, victim.predict(dataset.graphs[torch.cat([split.test, split.train])]))


@cache
def real_dataset(shared, name):
    return shipped("dataset", "tu", f"name={name}").load(shared / "data")


def published(shared, name, arch="gcn"):
    """A real data set, a published victim of it, and that victim's split."""
    file = load_model(shared / "victims" / arch / f"{name}.pt")
    return real_dataset(shared, name), file.model, file.split

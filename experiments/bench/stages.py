"""Each stage twice, ours and stock PyG's, with a check that they give the same answers."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch_geometric.data import Batch, Data
from torch_geometric.explain.algorithm.utils import set_masks

from experiments.bench import stock
from experiments.bench.measure import Work, seconds_each
from experiments.bench.stock_model import StockClassifier
from experiments.bench.workloads import Workload
from xsteal.attacks.sensitivity import estimate_sensitivity
from xsteal.explainers.base import above_median
from xsteal.graphs import GraphBatch, to_data_list
from xsteal.graphs.edits import flip, random_pairs
from xsteal.graphs.pairs import Pairs, pair_counts, pair_ends
from xsteal.models import GraphClassifier
from xsteal.pipeline.compose import experiment
from xsteal.randomness import Stream
from xsteal.service import BlackBox
from xsteal.training import Recipe, Task
from xsteal.training.feed import Feed


@dataclass(frozen=True)
class Contest:
    ours: Work
    stock: Work
    unit: str
    flops: float  # of the layers' dense products, for a unit


def _flops(model: GraphClassifier, graphs: GraphBatch, passes: float) -> float:
    """For an average graph. A backward pass counts once for the inputs' gradient and once for the weights'."""
    products = sum(it.numel() for name, it in model.pyg_state_dict().items() if "conv" in name and it.dim() == 2)
    return 2 * products * passes * graphs.num_nodes / len(graphs)


def _require(same: Tensor | bool, what: str) -> None:
    if not same:
        raise SystemExit(f"xsteal and stock PyG disagree on {what}.")


def _labelled(graphs: GraphBatch, labels: Tensor) -> list[Data]:
    return [graph.update({"y": label}) for graph, label in zip(to_data_list(graphs), labels.split(1), strict=True)]


def _first_with(graphs: GraphBatch, nodes: int) -> GraphBatch:
    """The first graphs that have about this many nodes together."""
    return graphs[: max(2, int((graphs.ptr[1:] <= nodes).sum()))]


def queries(load: Workload) -> Contest:
    """Phase 2's queries, for 100 random candidates a graph. Stock PyG gets the best of three batch sizes."""
    graphs, search, victim = _first_with(load.graphs, 400), load.settings.method.attack.search, load.victim
    labels, keys, model = victim.predict(graphs), Stream(0).bits(graphs.ptr[1:]), StockClassifier.like(victim)
    every = Pairs.every(graphs)
    candidates = every.best(Stream(1).bits(every.numbers), 100)
    ends = torch.stack(pair_ends(candidates.numbers), dim=1).split(candidates.counts.tolist())
    work, count = list(zip(to_data_list(graphs), labels.tolist(), ends, strict=True)), len(candidates.numbers)

    def ours(p_flip: float = search.p_flip, samples: int = search.samples) -> Tensor:
        oracle = BlackBox(victim, None, None, Stream(0))
        return estimate_sensitivity(oracle, graphs, labels, candidates, keys, samples, p_flip)

    def theirs(batch: int, p_flip: float = search.p_flip, samples: int = search.samples) -> Tensor:
        return torch.cat([stock.sensitivity(model, *one, samples, p_flip, batch) for one in work if len(one[2])])

    noisy = flip(graphs, random_pairs(pair_counts(graphs), keys, search.p_flip, skip=torch.full_like(keys, -1)))
    _require(torch.allclose(victim(noisy), model(noisy.x, noisy.edge_index, noisy.batch), 1e-4, 1e-4), "logits")
    _require((ours(0.0, 1) != theirs(4096, 0.0, 1)).sum() <= 1, "sensitivities without noise")  # One may be a tie.
    sizes = (1024, 4096, 16384) if graphs.device.type == "cpu" else (2**14, 2**17, 2**20)
    trials = seconds_each(*(Work(partial(theirs, size, samples=2), 1) for size in sizes), rounds=1)
    sent, nodes = 2 * search.samples * count, float((graphs.node_counts * candidates.counts).sum()) / count
    flops = _flops(victim, graphs, 1) * nodes * len(graphs) / graphs.num_nodes
    return Contest(Work(ours, sent), Work(partial(theirs, sizes[trials.index(min(trials))]), sent), "query", flops)


def gnn_explainer(load: Workload) -> Contest:
    explainer, victim, model = load.settings.method.explainer, load.victim, StockClassifier.like(load.victim)
    many, few = _first_with(load.graphs, 4000), load.graphs[:3]
    labels, keys, graphs = victim.predict(many), Stream(0).bits(many.ptr[1:]), to_data_list(few)

    starts = []
    for seed, graph in enumerate(graphs):
        torch.manual_seed(seed)
        starts.append(0.1 * torch.randn(graph.num_nodes, device=few.device))
    scores = explainer.scores(victim, few, labels[:3], torch.cat(starts)), stock.gnn_explainer(model, graphs, 100)
    agreement = (above_median(scores[0], few.node_counts) == above_median(scores[1], few.node_counts)).float().mean()
    _require(agreement >= 0.95 and (scores[0].sigmoid() - scores[1]).abs().median() < 1e-3, "GNNExplainer's masks")
    return Contest(
        Work(partial(explainer.explain, victim, many, labels, keys), len(many)),
        Work(partial(stock.gnn_explainer, model, graphs, explainer.steps), len(graphs)),
        "graph",
        _flops(victim, many, 2 * explainer.steps),
    )


def _check_edge_gradient(victim: GraphClassifier, graphs: GraphBatch) -> None:
    model = StockClassifier.like(victim)
    mask = torch.rand(graphs.num_edges, device=graphs.device, requires_grad=True)
    set_masks(model, mask, graphs.edge_index, apply_sigmoid=False)
    outputs = victim(graphs, edge_mask=mask), model(graphs.x, graphs.edge_index, graphs.batch)
    ours, theirs = (torch.autograd.grad(logits[:, 0].sum(), mask)[0] for logits in outputs)
    _require((ours - theirs).norm() < 1e-2 * theirs.norm(), "an edge mask's gradient")


def gnn_edge_explainer(load: Workload) -> Contest:
    explainer, victim = experiment("explainer=gnn_edge").method.explainer, load.victim
    many, few = _first_with(load.graphs, 4000), to_data_list(load.graphs[load.graphs.edge_counts > 0][:3])
    _check_edge_gradient(victim, many)
    return Contest(
        Work(partial(explainer.explain, victim, many, victim.predict(many), Stream(0).bits(many.ptr[1:])), len(many)),
        Work(partial(stock.gnn_edge_explainer, StockClassifier.like(victim), few, explainer.steps), len(few)),
        "graph",
        _flops(victim, many, 2 * explainer.steps),
    )


def saliency(load: Workload) -> Contest:
    """Stock PyG gets batches of 128, and is spared the threshold."""
    explainer, victim, graphs = experiment("explainer=saliency").method.explainer, load.victim, load.graphs
    labels, each = victim.predict(graphs), to_data_list(graphs)
    batches = [Batch.from_data_list(each[start : start + 128]) for start in range(0, len(each), 128)]
    theirs = partial(stock.saliency, StockClassifier.like(victim).requires_grad_(False), batches)
    _require(
        (victim.input_gradient(graphs, labels).abs().sum(1) - theirs()).norm() < 1e-2 * theirs().norm(), "saliency"
    )
    ours = partial(explainer.explain, victim, graphs, labels, labels)
    return Contest(Work(ours, len(graphs)), Work(theirs, len(graphs)), "graph", _flops(victim, graphs, 2))


def pg_explainer(load: Workload, stock_batch: int | None = None) -> Contest:
    """The two objectives differ on purpose, so the check is on what they share: the gradient of an edge mask."""
    explainer, victim, graphs = experiment("explainer=pg").method.explainer, load.victim, load.graphs[:128]
    size = stock_batch or explainer.batch_size
    _check_edge_gradient(victim, graphs)
    examples = [graph for graph in _labelled(graphs, victim.predict(graphs)) if graph.num_edges]
    batches = [Batch.from_data_list(examples[start : start + size]) for start in range(0, len(examples), size)]
    return Contest(
        Work(partial(explainer.model_copy(update={"epochs": 20}).learn, victim, graphs, Stream(0)), 20 * len(graphs)),
        Work(partial(stock.pg_explainer, StockClassifier.like(victim), batches, 2), 2 * len(examples)),
        "graph",
        _flops(victim, graphs, 2),
    )


def _fit(load: Workload, recipe: Recipe, sizes: list[int], epochs: int) -> Contest:
    """A step is one minibatch of one model. Stock PyG's cost for a step is taken from one short fit."""
    classes, device = load.victim.num_classes, load.graphs.device
    tasks = [Task(load.graphs[:size], load.labels[:size], seed) for seed, size in enumerate(sizes)]
    task = tasks[-1]
    examples, count = _labelled(task.graphs, task.labels), len(task.labels)

    def stock_fit(recipe: Recipe) -> Work:
        start = GraphClassifier(
            recipe.arch, task.graphs.num_features, recipe.hidden, classes, recipe.dropout, task.seed
        )
        numbered = Task(task.graphs, torch.arange(count, device=device), task.seed)  # Its "labels" tell the order.
        order = [
            ids.tolist()
            for leg in Feed([numbered], recipe.batch_size, [recipe.epochs])
            for ids in leg.labels.split(leg.sizes)
        ]
        return Work(partial(stock.fit, StockClassifier.like(start.to(device)), examples, order, recipe), len(order))

    short = recipe.model_copy(update={"epochs": 1, "dropout": 0.0})
    theirs = stock_fit(short).run()(task.graphs.x, task.graphs.edge_index, task.graphs.batch)
    ours = short.fit_many(tasks, classes)[-1].model
    _require((ours(task.graphs) - theirs).norm() < 1e-2 * theirs.norm(), "a fitted model's logits")

    steps = epochs * sum(-(-size // recipe.batch_size) for size in sizes)
    return Contest(
        Work(partial(recipe.model_copy(update={"epochs": epochs}).fit_many, tasks, classes), steps),
        stock_fit(recipe.model_copy(update={"epochs": 2})),
        "step",
        _flops(ours, task.graphs, 3) * recipe.batch_size,
    )


def surrogate_fit(load: Workload) -> Contest:
    return _fit(load, load.settings.surrogate, [280], epochs=50)


def victim_fit(load: Workload) -> Contest:
    return _fit(load, load.settings.victim.recipe, [384], epochs=25)


def many_surrogate_fits(load: Workload) -> Contest:
    """A curve's 14 sizes."""
    return _fit(load, load.settings.surrogate, list(range(20, 281, 20)), epochs=15)


STAGES: dict[str, Callable[[Workload], Contest]] = {
    "queries": queries,
    "gnn_explainer": gnn_explainer,
    "gnn_edge_explainer": gnn_edge_explainer,
    "saliency": saliency,
    "pg_explainer": pg_explainer,
    "pg_explainer_singly": partial(pg_explainer, stock_batch=1),
    "surrogate_fit": surrogate_fit,
    "victim_fit": victim_fit,
    "many_surrogate_fits": many_surrogate_fits,
}

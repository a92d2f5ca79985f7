import pytest
import torch
from torch.testing import assert_close

from experiments.bench.stock_model import StockClassifier
from tests import samples
from xsteal import kernels
from xsteal.data import split
from xsteal.errors import InputError
from xsteal.explainers import pg
from xsteal.explainers.base import above_median
from xsteal.graphs import GraphBatch, ragged
from xsteal.oracle import Masks
from xsteal.randomness import Stream
from xsteal.service import BlackBox
from xsteal.training import Task

QUICK = {"gnn": ["steps=10"], "gnn_edge": ["steps=10"], "pg": ["epochs=2"], "cam": [], "saliency": [], "random": []}


def learnt(name, model, graphs, *overrides):
    explainer = samples.shipped("explainer", name, *overrides)
    return explainer.with_weights(explainer.learn(model, graphs, Stream(0)))


def masks(explainer, model, graphs):
    return BlackBox(model, explainer, None, Stream(0)).explain(graphs).masks


@pytest.fixture(scope="module", params=samples.ARCHS)
def pyg_masks(request):
    model, graphs = samples.model(request.param).frozen(), samples.awkward_graphs()[:4]
    return model, graphs, *samples.pyg_masks(StockClassifier.like(model), graphs, "node", steps=100)


def test_batched_gnnexplainer_equals_pygs_on_single_graphs(pyg_masks, device):
    model, graphs, expected, start = pyg_masks
    model, graphs = model.frozen().to(device), graphs.to(device)
    scores = samples.shipped("explainer", "gnn").scores(model, graphs, model.predict(graphs), start.to(device))
    assert_close(scores.sigmoid().cpu(), expected, atol=1e-3, rtol=0)


@pytest.fixture(scope="module", params=samples.ARCHS)
def pyg_edge_masks(request):
    model, graphs = samples.model(request.param).frozen(), samples.awkward_graphs()[1:4]
    return model, graphs, *samples.pyg_masks(StockClassifier.like(model), graphs, "edge", steps=25)


def test_batched_edge_masks_equal_pygs_on_single_graphs(pyg_edge_masks, device):
    model, graphs, expected, start = pyg_edge_masks
    model, graphs = model.frozen().to(device), graphs.to(device)
    explainer = samples.shipped("explainer", "gnn_edge", "steps=25")
    scores = explainer.scores(model, graphs, model.predict(graphs), start.to(device))
    assert_close(scores.sigmoid().cpu(), expected, atol=1e-4, rtol=0)


def test_an_edge_mask_marks_about_half_the_edges_in_both_directions():
    graphs = samples.random_graphs(30, nodes=(8, 14))
    got = masks(samples.shipped("explainer", "gnn_edge", "steps=10"), samples.model().frozen(), graphs)
    marked = set(map(tuple, graphs.edge_index.T[got.edges].tolist()))
    assert marked == {(v, u) for u, v in marked}
    assert 0.4 < got.edges.float().mean() <= 0.5


@pytest.mark.parametrize("name", ["cam", "saliency"])
def test_cam_and_saliency_equal_their_definitions_on_pygs_layers(name, device):
    graphs = samples.random_graphs(12).to(device)
    model = samples.victim(graphs.to("cpu"), "sage", classes=3).to(device)
    stock, x = StockClassifier.like(model), graphs.x.requires_grad_()
    last = []
    stock.conv3.register_forward_hook(lambda *call: last.append(call[-1].relu()))
    top, labels = stock(x, graphs.edge_index, graphs.batch).max(1)
    scores = {
        "cam": (last[0] * stock.classifier.weight[labels[graphs.batch]]).sum(1),
        "saliency": torch.autograd.grad(top.sum(), x)[0].abs().sum(1),
    }[name]
    expected = torch.cat([own > own.median() for own in scores.split(graphs.node_counts.tolist())])
    assert len(labels.unique()) > 1
    assert torch.equal(masks(samples.shipped("explainer", name), model, graphs).nodes, expected)


def test_an_explainer_refuses_only_a_model_that_lacks_what_it_needs():
    model = samples.model()
    model.obstacle = {"edge_mask": "It has no edges."}.get
    refused = set()
    for name in QUICK:
        try:
            samples.shipped("explainer", name).check(model)
        except InputError as error:
            assert "It has no edges." in str(error)
            refused.add(name)
    assert refused == {"gnn_edge", "pg"}


@pytest.mark.parametrize("name", QUICK)
def test_masks_do_not_depend_on_batching_and_leave_the_model_alone(name, device):
    graphs = GraphBatch.cat([samples.random_graphs(5), samples.awkward_graphs()]).to(device)
    model = samples.model("gat").frozen().to(device)
    before, explainer = model.pyg_state_dict(), learnt(name, model, graphs, *QUICK[name])
    labels, keys = model.predict(graphs), Stream(0).bits(torch.arange(11, device=device))
    sizes = [1, 4, 1, 4, 1]
    parts = zip(graphs.split(sizes), labels.split(sizes), keys.split(sizes), strict=True)
    apart = Masks.cat([explainer.explain(model, *part) for part in parts])
    assert_close(vars(explainer.explain(model, graphs, labels, keys)), vars(apart))
    assert_close(model.pyg_state_dict(), before, atol=0, rtol=0)
    assert not any(weight.requires_grad or weight.grad is not None for weight in model.parameters())


@samples.cpu_and_cuda
@pytest.mark.parametrize("name", QUICK)
def test_the_plain_forms_give_the_kernels_masks(name, where):
    graphs, model = samples.random_graphs(30), samples.model().frozen()
    explainer = learnt(name, model, graphs, *QUICK[name])
    expected = masks(explainer, model, graphs)
    with kernels.disabled():
        moved = explainer.with_weights({key: weight.to(where) for key, weight in explainer.weights.items()})
        got = masks(moved, model.frozen().to(where), graphs.to(where))
    assert (got.nodes.cpu() == expected.nodes).float().mean() > 0.98


def test_the_threshold_is_each_lists_median():
    lists = [[3, 1, 2], [], [1, 4, 3, 2], [7], [5, 5, 5, 0], [9, 2, 2, 2]]
    scores = torch.tensor([score for own in lists for score in own])
    got = above_median(scores, torch.tensor(list(map(len, lists))))
    assert scores[got].tolist() == [3, 4, 3, 7, 5, 5, 5, 9]


@pytest.mark.parametrize("name", ["MUTAG", "PTC_FM", "AIDS", "NCI1", "Tox21_AhR_training", "Letter-low", "Synthie"])
def test_pgexplainer_marks_some_edges_of_real_graphs_in_both_directions(shared, name):
    dataset, victim, parts = samples.published(shared, name)
    graphs = dataset.graphs[parts.shadow[:100]]
    got = masks(learnt("pg", victim, dataset.graphs[parts.train], "epochs=5", "max_graphs=128"), victim, graphs)
    assert torch.equal(ragged.totals(got.edges, graphs.edge_batch, len(graphs)) > 0, graphs.edge_counts > 0)
    assert 0.25 < got.edges.float().mean() < 0.75
    marked = set(map(tuple, graphs.edge_index.T[got.edges].tolist()))
    assert marked == {(v, u) for u, v in marked}
    assert set(got.nodes.nonzero()[:, 0].tolist()) == {u for u, _ in marked}


def test_pgexplainer_finds_the_planted_motif_better_than_chance():
    dataset = samples.shipped("dataset", "motifs").load(None)
    parts = split(dataset.labels, 42)
    train, positive = dataset.graphs[parts.train], parts.test[dataset.labels[parts.test] == 1]
    victim = samples.recipe().fit(Task(train, dataset.labels[parts.train], 0), 2).model
    graphs = dataset.graphs[positive]
    planted = dataset.true_nodes[dataset.graphs.nodes_of(positive)][graphs.edge_index].all(0).float()
    assert planted[masks(learnt("pg", victim, train), victim, graphs).edges].mean() > 1.25 * planted.mean()


def test_the_edge_scoring_kernel_equals_its_plain_form():
    graphs, network = samples.awkward_graphs(), pg.initial_network(samples.FEATURES, Stream(0), torch.device("cpu"))

    def scores_and_gradients():
        scores = pg.edge_scores(network, graphs.x, graphs)
        return scores, torch.autograd.grad(scores.sin().sum(), list(network.values()))

    fast = scores_and_gradients()
    with kernels.disabled():
        torch.testing.assert_close(fast, scores_and_gradients(), atol=1e-4, rtol=1e-4)

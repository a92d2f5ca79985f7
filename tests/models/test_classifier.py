from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close
from torch_geometric.explain.algorithm.utils import set_masks

from experiments.bench.stock_model import StockClassifier
from tests import samples
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, ragged
from xsteal.graphs.edits import flip
from xsteal.graphs.pairs import Pairs
from xsteal.models import GraphClassifier, stack
from xsteal.models.layers import Pass

every_arch = pytest.mark.parametrize("arch", samples.ARCHS)
CLOSE = {"atol": 2e-5, "rtol": 1e-4}


@every_arch
@pytest.mark.parametrize("hidden", [16, 64, 136])
@pytest.mark.parametrize("masked", [False, True])
def test_logits_and_gradients_equal_pyg(arch, hidden, masked, device):
    torch.manual_seed(0)
    graphs, model = samples.awkward_graphs().to(device), samples.model(arch, hidden).to(device)
    stock = StockClassifier.like(model)
    x = graphs.x.requires_grad_()
    masks = [torch.rand(size).to(device).requires_grad_() for size in (graphs.num_nodes, graphs.num_edges)] * masked
    if masked:
        set_masks(stock, masks[1], graphs.edge_index, apply_sigmoid=False)

    ours = model(replace(graphs, features=x), *masks)
    theirs = stock(x * masks[0][:, None] if masked else x, graphs.edge_index, graphs.batch)
    assert_close(ours, theirs, **CLOSE)

    direction, inputs = torch.randn_like(ours), [x, *masks]
    assert_close(*(torch.autograd.grad(out, inputs, direction, retain_graph=True) for out in (ours, theirs)), **CLOSE)
    ours.backward(direction)
    theirs.backward(direction)
    expected = {name: weight.grad.cpu() for name, weight in stock.named_parameters()}
    assert_close(model.pyg_state_dict(gradients=True), expected, **CLOSE)


@every_arch
def test_a_small_table_of_features_gives_what_a_row_a_node_does(arch):
    graphs = samples.random_graphs(9)
    tabled = replace(graphs, features=graphs.features[:3], rows=graphs.rows % 3)
    results = []
    for batch in (tabled, replace(graphs, features=tabled.x)):
        model = samples.model(arch)
        logits = model(batch)
        logits.square().sum().backward()
        results.append((logits, model.pyg_state_dict(gradients=True)))
    assert_close(*results)


def test_attention_survives_huge_scores(device):
    graphs, model = samples.awkward_graphs().to(device), samples.model("gat").to(device)
    graphs = replace(graphs, features=graphs.features * 1000)
    assert_close(
        model(graphs), StockClassifier.like(model)(graphs.x, graphs.edge_index, graphs.batch), atol=1e-2, rtol=1e-3
    )


@every_arch
def test_a_graph_gets_the_same_bits_alone_and_in_any_batch(arch):
    graphs, model = samples.random_graphs(40), samples.model(arch, hidden=128).frozen()
    alone = torch.cat([model(graph) for graph in graphs.split([1] * 40)])
    many = GraphBatch.cat([graphs] * 30)
    assert len(model.chunks(many)) > 1
    assert torch.equal(model.logits(many), alone.repeat(30, 1))


@every_arch
def test_a_graph_gets_the_same_bits_right_after_its_near_twin(arch):
    graphs, model = samples.random_graphs(6, nodes=(20, 30)), samples.model(arch, hidden=128).frozen()
    twins = flip(graphs, Pairs.none(6, graphs.device), toggles=torch.tensor([[-1, 7, 7, 8]] * 6))
    assert torch.equal(model(twins), torch.cat([model(graph) for graph in twins.split([1] * 24)]))


@every_arch
def test_initial_weights_are_drawn_as_pygs(arch):
    torch.manual_seed(0)
    ours, theirs = GraphClassifier(arch, 40, 128, 64).pyg_state_dict(), StockClassifier(arch, 40, 128, 64).state_dict()
    for name, value in theirs.items():
        assert ours[name].abs().max().item() == pytest.approx(value.abs().max().item(), rel=0.1), name


def test_logits_are_the_mean_of_node_scores(device):
    graphs, model = samples.awkward_graphs().to(device), samples.model("gat").to(device)
    means = ragged.totals(model.node_scores(graphs), graphs.batch, len(graphs)) / graphs.node_counts[:, None]
    assert_close(means, model(graphs))
    assert_close(model.logits_and_scores(graphs), (model(graphs), model.node_scores(graphs)))


def test_node_scores_get_the_same_bits_alone_and_in_a_batch():
    graphs, model = samples.random_graphs(20), samples.model(hidden=128).frozen()
    assert torch.equal(model.node_scores(graphs), torch.cat([model.node_scores(one) for one in graphs.split([1] * 20)]))


@every_arch
def test_a_stack_sends_each_graph_through_its_member(arch, device):
    models = [samples.model(arch, seed=seed).to(device) for seed in range(3)]
    graphs, member = samples.awkward_graphs().to(device), torch.tensor([0, 0, 2, 2, 2, 2], device=device)
    expected = torch.cat([models[0](graphs[:2]), models[2](graphs[2:])])
    assert_close(stack(models)(graphs, member=member), expected)


@every_arch
@pytest.mark.parametrize("rate", [0.2, 0.5])
def test_dropout_drops_its_share_and_is_differentiated(arch, rate, device):
    graphs, layer = samples.random_graphs(200).to(device), samples.model(arch, hidden=64).to(device).layers[0]
    whole, dropped, again = (
        layer(graphs.features, Pass(graphs, layer.aggregation), p, True) for p in (0.0, rate, rate)
    )
    kept = dropped > 0
    assert kept[whole > 0].float().mean().item() == pytest.approx(1 - rate, abs=0.02)
    assert (again > 0)[kept].float().mean().item() == pytest.approx(1 - rate, abs=0.02)
    expected = whole * kept / (1 - rate)
    assert_close(dropped, expected)
    assert_close(*(torch.autograd.grad(out.mean(), layer.weight) for out in (dropped, expected)))


@every_arch
def test_padding_is_zero_and_gets_no_gradient(arch, device):
    graphs, model = samples.awkward_graphs().to(device), samples.model(arch, hidden=24, dropout=0.2).to(device)
    logits, scores = model.logits_and_scores(graphs)
    (logits.square().sum() + scores.square().sum()).backward()
    for weight in model.parameters():
        assert weight.dim() == 3 and weight.grad.any()
        assert not weight.grad[weight == 0].any()
    in_use = sum(value.numel() for value in model.pyg_state_dict(gradients=True).values())
    assert sum(weight.count_nonzero() for weight in model.parameters()) == in_use


def test_inputs_of_the_wrong_shape_are_refused():
    graphs = samples.awkward_graphs()
    with pytest.raises(InputError, match="reads 7 node features, but the graphs have 5"):
        GraphClassifier("gcn", 7, 16, 2)(graphs)
    with pytest.raises(ValueError, match="mask of shape"):
        samples.model()(graphs, edge_mask=torch.ones(3))
    with pytest.raises(InputError, match="multiple of 8"):
        GraphClassifier("gat", 7, 20, 2)


@pytest.mark.parametrize(
    "damage",
    [
        lambda graphs: {"edges": graphs.edges[::2]},
        lambda graphs: {"edges": graphs.edge_index.T.int().contiguous()},
        lambda graphs: {"edges": -graphs.edges},
        lambda graphs: {"features": graphs.features[:2]},
        lambda graphs: {"node_counts": graphs.node_counts + 1},
    ],
)
def test_a_malformed_batch_never_reaches_a_kernel(damage):
    graphs = samples.awkward_graphs()
    graphs = replace(graphs, **damage(graphs))
    with pytest.raises(ValueError, match="GraphBatch"):
        samples.model()(graphs)
    with pytest.raises(ValueError, match="GraphBatch"):
        flip(graphs, Pairs.none(len(graphs), graphs.device))


def test_the_kernels_refuse_float64():
    graphs = samples.awkward_graphs()
    with pytest.raises(TypeError, match="float32"):
        samples.model()(replace(graphs, features=graphs.features.double()))

from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from tests import samples
from xsteal.graphs import ragged
from xsteal.models import from_pyg_state_dict, stack
from xsteal.training import Reading, Task
from xsteal.training.adam import Adam
from xsteal.training.feed import Feed
from xsteal.training.objective import Objective
from xsteal.training.ranking import ranking_loss
from xsteal.training.soap import Soap


def pairwise_loss(scores, inside, graphs):
    sizes = graphs.node_counts.tolist()
    parts = zip(scores.split(sizes), inside.split(sizes), strict=True)
    return torch.stack([(own[~marked] - own[marked, None]).exp().sum().log1p() for own, marked in parts])


def some_mask(graphs):
    """The first graph is all inside, and the second all outside."""
    return torch.where(graphs.batch < 2, graphs.batch == 0, ragged.positions(graphs.node_counts) % 3 == 0)


def test_the_ranking_loss_is_the_sum_over_all_pairs():
    graphs = samples.random_graphs(8)
    scores, inside = (5 * graphs.x[:, 0]).requires_grad_(), some_mask(graphs)
    got, expected = (loss(scores, inside, graphs) for loss in (ranking_loss, pairwise_loss))
    assert_close(got, expected)
    assert_close(*(torch.autograd.grad(loss.sum(), scores) for loss in (got, expected)))


def test_each_member_of_a_stack_gets_the_gradient_of_its_own_loss(device):
    graphs = samples.random_graphs(8).to(device)
    labels, inside, weights = torch.arange(8, device=device) % 3, some_mask(graphs), torch.rand(8, device=device)
    readings = [None, Reading(by_class=True, weight=0.3), Reading(by_class=False, weight=0.1)]
    models = [samples.model(seed=seed).to(device) for seed in range(3)]
    feed, stacked = Feed([Task(graphs, labels, 0, None, inside, it, weights) for it in readings], 8, [1]), stack(models)
    ((_, got),) = Objective(feed, 3).steps(stacked, list(stacked.parameters()), next(iter(feed)))

    for member, (model, reading) in enumerate(zip(models, readings, strict=True)):
        loss, scores = weights * F.cross_entropy(model(graphs), labels, reduction="none"), model.node_scores(graphs)
        if reading is not None:
            ranked = scores.gather(1, labels[graphs.batch, None])[:, 0] if reading.by_class else scores.sum(1)
            loss = loss + reading.weight * pairwise_loss(ranked, inside, graphs)
        expected = torch.autograd.grad(loss.mean(), list(model.parameters()))
        assert_close([gradient[member : member + 1] for gradient in got], list(expected))


@pytest.mark.parametrize("rows", [12, 600])  # The second is too long to be rotated.
def test_soap_solves_a_badly_conditioned_problem_that_adam_does_not(rows):
    generator = torch.Generator().manual_seed(0)
    mixing = torch.logspace(0, -1.5, 12)[:, None] * torch.linalg.qr(torch.randn(12, 12, generator=generator)).Q
    goal, errors = 0.3 * torch.randn(1, rows, 12, generator=generator), []
    for make in (lambda it: Soap([it], 0.05, 0, 200), lambda it: Adam([it], 0.05)):
        weight = torch.zeros_like(goal)
        optimiser = make(weight)
        for _ in range(200):
            optimiser.step([(weight - goal) @ mixing.T @ mixing])
        errors.append((weight - goal).norm())
    assert errors[0] < errors[1] / 100


def test_soap_takes_no_huge_step_when_its_bases_turn():
    """Two directions that were silent suddenly overtake a third among the eigenvectors."""
    weight = torch.zeros(1, 3, 3)
    optimiser = Soap([weight], 0.01, 0, 100)
    for step in range(100):
        before = weight.clone()
        optimiser.step([torch.diag(torch.tensor([1.0 * (step < 39), 1e3 * (step == 38), 1e4 * (step == 38)]))[None]])
        assert (weight - before).abs().max() < 0.03


@pytest.mark.parametrize("arch", samples.ARCHS)
def test_a_model_trained_by_soap_is_whole_in_pygs_weights(arch):
    """Its padding has stayed zero."""
    graphs = samples.random_graphs(40)
    labels = samples.victim(graphs).predict(graphs)
    recipe = samples.surrogate(arch=arch, hidden=24, epochs=60, reference_nodes=None)
    (fitted,) = recipe.learn([Task(graphs, labels, 0)], 3, graphs)
    assert fitted.accuracy[-1] > 0.9
    assert_close(from_pyg_state_dict(fitted.model.pyg_state_dict()).logits(graphs), fitted.model.logits(graphs))


def test_an_encoded_surrogate_learns_from_edge_features_and_can_go_on():
    graphs, labels = samples.random_graphs(1, nodes=(8, 9))[torch.zeros(20).long()], torch.arange(20) % 2
    graphs = replace(graphs, edge_attr=7 * labels[graphs.edge_batch, None])
    recipe = samples.surrogate(encode=True, epochs=40, reference_nodes=None)
    (first,) = recipe.learn([Task(graphs, labels, 0)], 2, graphs)
    (second,) = recipe.learn([Task(graphs, labels, 1, first.model)], 2, graphs, effort=0.1)
    assert torch.equal(second.model.predict(graphs), labels)
    assert len(second.loss) == 4
    assert second.loss[0] < first.loss[0] / 2


def test_leaning_follows_bayes_rule_on_the_models_own_labels():
    graphs = samples.random_graphs(50)
    model = samples.victim(graphs)
    model.classifier[0, 0, -1] += model.logits(graphs).diff().std()
    counts = model.predict(graphs).bincount(minlength=model.num_classes) + 1
    shift = samples.surrogate().leaning(model, graphs).logits(graphs) - model.logits(graphs)
    assert counts[0] > counts[1]
    assert_close(shift, -(counts / counts.sum()).log().expand_as(shift))
    assert torch.equal(samples.surrogate("paper").leaning(model, graphs).logits(graphs), model.logits(graphs))

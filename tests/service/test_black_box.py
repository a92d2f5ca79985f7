import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from tests import samples
from xsteal import kernels
from xsteal.errors import InputError
from xsteal.oracle import REFUSED, Masks
from xsteal.randomness import Stream
from xsteal.service import BlackBox
from xsteal.training import Task

GRAPHS = samples.random_graphs(12)
VICTIM = samples.victim(GRAPHS)


def box(budget=None, seed=0):
    return BlackBox(VICTIM, samples.shipped("explainer", "random"), budget, Stream(seed))


@given(st.integers(0, 30), st.lists(st.tuples(st.integers(0, 12), st.booleans()), max_size=6))
def test_queries_past_the_budget_are_refused_and_free(budget, calls):
    oracle, left, explanations = box(budget), budget, 0
    for count, explained in calls:
        graphs, paid = GRAPHS[:count], min(count, left)
        answers = oracle.explain(graphs) if explained else oracle.predict(graphs)
        left, explanations = left - paid, explanations + paid * explained
        assert answers.labels.tolist() == VICTIM.predict(GRAPHS)[:paid].tolist() + [REFUSED] * (count - paid)
        assert (oracle.remaining, oracle.spent, oracle.ledger.explanations) == (left, budget - left, explanations)
        if explained:
            assert graphs.batch[answers.masks.nodes].unique().tolist() == list(range(paid))
        else:
            assert answers.masks is None


def test_an_explanation_follows_from_the_seed_and_the_querys_number():
    whole, oracle = box().explain(GRAPHS).masks, box()
    assert_close(vars(Masks.cat([oracle.explain(part).masks for part in GRAPHS.split([5, 0, 7])])), vars(whole))
    assert not torch.equal(oracle.explain(GRAPHS).masks.nodes, whole.nodes)
    assert not torch.equal(box(seed=1).explain(GRAPHS).masks.nodes, whole.nodes)


def test_a_victim_in_training_mode_answers_without_dropout(device):
    model = samples.victim(GRAPHS).train().to(device)
    model.dropout = 0.9
    assert (
        BlackBox(model, None, None, Stream(0)).predict(GRAPHS.to(device)).labels.tolist()
        == VICTIM.predict(GRAPHS).tolist()
    )
    assert model.training


def test_asking_for_an_explanation_with_no_explainer_is_an_error_and_free():
    oracle = BlackBox(VICTIM, None, None, Stream(0))
    with pytest.raises(InputError, match="explainer=none"):
        oracle.explain(GRAPHS)
    assert oracle.spent == 0


@pytest.mark.parametrize(
    ("arch", "explainer", "attack"),
    [
        ("gcn", ("gnn", "steps=2"), "hybrid"),
        ("gat", ("pg", "epochs=1"), "boundary"),
        ("sage", ("random",), "egsteal_bb"),
    ],
)
def test_every_tensor_is_made_on_the_graphs_device(arch, explainer, attack):
    """Under a default device that holds no data, a tensor made without a device fails as it would beside a GPU."""
    recipe, task = samples.recipe(arch, hidden=16, epochs=2), Task(GRAPHS, VICTIM.predict(GRAPHS), 0)
    explainer, attack = samples.shipped("explainer", *explainer), samples.shipped("attack", attack)

    def steal():
        victim = recipe.fit(task, 2).model
        oracle = BlackBox(victim, explainer.with_weights(explainer.learn(victim, GRAPHS, Stream(0))), 900, Stream(0))
        labelled = attack.run(oracle, GRAPHS, 24, Stream(0))
        assert oracle.ledger.explanations
        return labelled.tensors()

    with kernels.disabled():
        expected = steal()
        with torch.device("meta"):
            got = steal()
    assert_close(got, expected)

"""What must hold for every file in conf/attack, but for those in test_active.py."""

import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from tests import samples
from tests.attacks.counter import Counter
from xsteal import kernels
from xsteal.attacks import Attack
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, from_pyg
from xsteal.randomness import Stream
from xsteal.service import BlackBox

NAMES = [name for name in samples.ATTACKS if isinstance(samples.shipped("attack", name), Attack)]
pytestmark = pytest.mark.parametrize("name", NAMES)


def run(name, shadow, victim, size=None, cap=None, seed=0, refuse=None):
    oracle = Counter(BlackBox(victim, samples.shipped("explainer", "random"), cap, Stream(seed)), refuse)
    return samples.shipped("attack", name).run(oracle, shadow, size, Stream(seed)), oracle


def check(name, shadow, victim, size=None, cap=None, seed=0, refuse=None):
    attack = samples.shipped("attack", name)
    got, oracle = run(name, shadow, victim, size, cap, seed, refuse)
    assert (oracle.ledger.queries, oracle.ledger.explanations) == (oracle.sent, oracle.explained)
    assert cap is None or oracle.sent <= cap
    assert size is None or len(got) <= size
    assert attack.needs_explanations or not oracle.explained
    assert all(1 <= queries <= oracle.sent for queries in got.queries.tolist())
    assert torch.equal(got.labels[~got.inherited], victim.predict(got.graphs)[~got.inherited])
    assert torch.equal(got.graphs.x, shadow[got.origin].x)
    assert (len(got.masks.nodes), len(got.masks.edges)) == (got.graphs.num_nodes, got.graphs.num_edges)

    origins = samples.edge_sets(shadow[got.origin]) if len(got) else []
    edges = samples.edge_sets(got.graphs) if len(got) else []
    assert got.distance.tolist() == list(map(samples.distance, origins, edges))
    paired = got.phase.nonzero()[:, 0].tolist()
    for first, second in zip(paired[::2], paired[1::2], strict=True):
        assert second == first + 1
        assert (got.origin[first], got.phase[first]) == (got.origin[second], got.phase[second])
        assert got.labels[first] != got.labels[second]
        assert got.distance[first] == 0
        assert 1 <= got.distance[second] <= (1 if got.phase[first] == 1 else attack.search.max_distance)
    return got, oracle


@settings(max_examples=8)
@given(
    seed=st.integers(0, 10_000),
    size=st.none() | st.integers(0, 14),
    cap=st.none() | st.integers(0, 2000),
    refuse=st.sampled_from([None, 2, 7]),
    directed=st.booleans(),
)
@example(seed=1, size=9, cap=1, refuse=None, directed=False)
@example(seed=2, size=9, cap=2, refuse=None, directed=False)
@example(seed=3, size=9, cap=12, refuse=None, directed=False)
@example(seed=4, size=9, cap=None, refuse=1, directed=False)
def test_budgets_are_kept_and_pairs_are_real(name, seed, size, cap, refuse, directed):
    shadow = samples.random_graphs(8, seed, directed=directed)
    check(name, shadow, samples.victim(shadow, classes=2 + seed % 2, seed=seed), size, cap, seed, refuse)


def test_awkward_graphs_are_attacked_too(name, device):
    shadow = GraphBatch.cat([samples.awkward_graphs(), samples.random_graphs(4)])
    got, _ = check(name, shadow.to(device), samples.victim(shadow).to(device))
    assert len(got)


@pytest.mark.parametrize("nodes", [[], [1, 1], [3, 1, 2]])
def test_a_shadow_set_with_no_edges_or_no_graphs(name, nodes, device):
    shadow = from_pyg([samples.graph(count, [], seed=count) for count in [*nodes, 1]])[:-1]
    check(name, shadow.to(device), samples.model().frozen().to(device), size=4)


def test_queries_stay_within_the_bound(name):
    shadow = samples.random_graphs(12)
    immovable = samples.victim(shadow)
    immovable.classifier[0, 0, -1] += 100
    for victim in (samples.victim(shadow), immovable):
        got, oracle = run(name, shadow, victim, size=12)
        assert oracle.sent <= got.stats.get("query_bound", len(shadow))


def test_the_seed_decides_the_set(name):
    shadow = samples.random_graphs(20)
    first, again, other = (run(name, shadow, samples.victim(shadow), 12, seed=seed)[0] for seed in (0, 0, 1))
    assert_close(first.tensors(), again.tensors(), atol=0, rtol=0)
    assert first.stats == again.stats
    assert first.origin.tolist() != other.origin.tolist()


@samples.cpu_and_cuda
def test_the_plain_forms_give_the_kernels_set(name, where):
    shadow = samples.random_graphs(10)
    victim = samples.victim(shadow)
    expected, reference = run(name, shadow, victim, 12)
    with kernels.disabled():
        got, oracle = run(name, shadow.to(where), victim.frozen().to(where), 12)
    assert_close(got.tensors(), expected.tensors(), check_device=False)
    assert oracle.sent == reference.sent


def test_attacks_that_flip_edges_refuse_huge_graphs(name):
    attack = samples.shipped("attack", name)
    attack.check(from_pyg(samples.graph(5000, [])))
    if name != "shadow":
        with pytest.raises(InputError, match="5,001 nodes"):
            attack.check(from_pyg(samples.graph(5001, [])))

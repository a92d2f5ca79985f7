"""The attacks that learn as they go."""

import pytest
import torch
from hypothesis import example, given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from tests import samples
from tests.attacks.counter import Counter
from xsteal.attacks import LearningAttack
from xsteal.attacks.base import ask
from xsteal.attacks.contest import Contest
from xsteal.evaluation import fidelity
from xsteal.graphs import GraphBatch, from_pyg
from xsteal.graphs.hashing import weisfeiler_lehman
from xsteal.graphs.plausibility import Plausibility
from xsteal.models import GraphClassifier
from xsteal.randomness import Stream
from xsteal.service import BlackBox
from xsteal.training import Task

NAMES = [name for name in samples.ATTACKS if isinstance(samples.shipped("attack", name), LearningAttack)]
QUICK = ("rounds=3", "climb.steps=3")


def run(name, shadow, victim, cap, *changes, size=None, seed=0, refuse=None, explainer="random", epochs=1):
    explainer = explainer and samples.shipped("explainer", explainer)
    oracle = Counter(BlackBox(victim, explainer, cap, Stream(seed)), refuse)
    recipe = samples.surrogate(epochs=epochs, reference_nodes=None)
    return samples.shipped("attack", name, *changes).run(oracle, shadow, size, Stream(seed), recipe), oracle


@settings(max_examples=10)
@given(
    name=st.sampled_from(NAMES),
    seed=st.integers(0, 10_000),
    size=st.none() | st.integers(0, 80),
    cap=st.integers(0, 120),
    refuse=st.sampled_from([None, 2, 7]),
    directed=st.booleans(),
)
@example(name="active", seed=1, size=None, cap=1, refuse=None, directed=False)
@example(name="active", seed=2, size=None, cap=60, refuse=1, directed=False)
@example(name="active_plausible", seed=3, size=None, cap=90, refuse=2, directed=True)
def test_budgets_are_kept_and_every_answer_is_trained_on(name, seed, size, cap, refuse, directed):
    shadow = samples.random_graphs(12, seed, directed=directed)
    victim = samples.victim(shadow, classes=2 + seed % 2, seed=seed)
    haul, oracle = run(name, shadow, victim, cap, *QUICK, size=size, seed=seed, refuse=refuse)
    got = haul.labelled
    assert oracle.ledger.queries == oracle.sent <= min(cap, cap if size is None else size)
    assert len(got) == oracle.sent - (oracle.sent // refuse if refuse else 0)
    assert torch.equal(got.labels, victim.predict(got.graphs))
    assert got.queries.tolist() == sorted(set(got.queries.tolist()))
    assert all(draft.n_train == int((got.queries <= draft.queries).sum()) for draft in haul.drafts)
    plain = got[got.distance == 0]
    assert torch.equal(weisfeiler_lehman(plain.graphs), weisfeiler_lehman(shadow[plain.origin]))


def test_awkward_graphs_are_attacked_too(device):
    shadow = GraphBatch.cat([samples.awkward_graphs(), samples.random_graphs(8)])
    haul, _ = run("active", shadow.to(device), samples.victim(shadow).to(device), 100, *QUICK)
    assert len(haul.labelled) == 100


@pytest.mark.parametrize("nodes", [[], [1, 1], [3, 1, 2]])
@pytest.mark.parametrize("name", ["active", "active_edges"])
def test_a_shadow_set_with_no_edges_or_no_graphs(name, nodes):
    shadow = from_pyg([samples.graph(count, [], seed=count + place) for place, count in enumerate([*nodes, 1])])[:-1]
    haul, oracle = run(name, shadow, samples.model().frozen(), 30, *QUICK)
    assert len(nodes) <= len(haul.labelled) == oracle.sent


def test_each_variant_keeps_to_its_edits():
    shadow = samples.random_graphs(30)
    victim = samples.victim(shadow)
    got = {name: run(name, shadow, victim, 150, *QUICK)[0].labelled for name in NAMES}
    assert sorted(got["uncertainty"].origin.tolist()) == list(range(30))
    assert not got["uncertainty"].distance.any()
    assert torch.equal(got["active_edges"].graphs.x, shadow[got["active_edges"].origin].x)
    assert not torch.equal(got["active"].graphs.node_counts, shadow.node_counts[got["active"].origin])
    assert Plausibility.of(shadow).admits(got["active_plausible"].graphs).all()
    assert not Plausibility.of(shadow).admits(got["active"].graphs).all()
    assert len(weisfeiler_lehman(got["active"].graphs).unique()) == 150


def test_the_seed_decides_the_set():
    shadow = samples.random_graphs(20)
    first, again, other = (
        run("active", shadow, samples.victim(shadow), 80, *QUICK, seed=seed)[0] for seed in (0, 0, 1)
    )
    assert_close(first.labelled.tensors(), again.labelled.tensors(), atol=0, rtol=0)
    assert first.labelled.origin.tolist() != other.labelled.origin.tolist()


@pytest.fixture(scope="module")
def scene():
    """Shadow and test molecules, and an untrained victim, whose rule is no simple one."""
    graphs = samples.shipped("dataset", "motifs").load(None).graphs
    victim = GraphClassifier("gcn", graphs.num_features, 64, 2, seed=1).frozen()
    victim.classifier[0, 1, -1] -= victim.logits(graphs).diff().median()
    return graphs[:30], graphs[30:], victim


def fidelity_of(model, scene):
    return fidelity(scene[2].predict(scene[1]), model.predict(scene[1])).value


@pytest.mark.parametrize("seed", range(2))
def test_it_keeps_asking_for_telling_masks_and_soon_gives_up_on_noise(scene, seed):
    shadow, _, victim = scene
    (_, told), (haul, misled) = (
        run("active", shadow, victim, 400, "rounds=8", explainer=it, epochs=40, seed=seed) for it in ("cam", "random")
    )
    assert 0 < misled.explained < 100 < told.explained / 2
    assert (haul.labelled.stats["learnt_from"], haul.reading) == ("labels", None)


@pytest.mark.parametrize("perfect", ["labels", "evidence"])
def test_the_surrogate_that_foresees_fresh_answers_leads(scene, perfect):
    _, graphs, victim = scene
    contest = Contest(samples.shipped("attack", "active").readings, samples.surrogate(), victim.num_classes, 0)
    for entrant in contest.entrants:
        entrant.model = victim if entrant.name == perfect else GraphClassifier("gcn", graphs.num_features, 8, 2, seed=2)
    oracle = BlackBox(victim, samples.shipped("explainer", "cam"), None, Stream(0))
    contest.score(ask(oracle, graphs, torch.arange(100), explain=True), progress=1)
    assert contest.leader.name == perfect
    assert contest.wants_masks == (perfect == "evidence")


def test_edits_beat_labelling_the_shadow_set(scene):
    shadow, _, victim = scene
    haul, oracle = run("active", shadow, victim, 400, "rounds=6", explainer=None, epochs=60)
    plain = samples.surrogate().learn([Task(shadow, victim.predict(shadow), 0)], victim.num_classes, shadow, 0.1)[0]
    assert oracle.explained == 0
    assert fidelity_of(haul.start, scene) > fidelity_of(plain.model, scene) + 0.05

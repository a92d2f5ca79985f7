from dataclasses import replace

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from omegaconf import OmegaConf

from tests import samples
from tests.defenses.helpers import (
    HONEST,
    MIXED,
    OWNER,
    VICTIM,
    box,
    defense,
    every_defense,
    example,
    plain,
    renumbered,
)
from xsteal.defenses import Queries, Shield
from xsteal.explainers import Explainer
from xsteal.graphs import GraphBatch, from_pyg
from xsteal.graphs.hashing import weisfeiler_lehman
from xsteal.oracle import REFUSED, Masks
from xsteal.randomness import Stream
from xsteal.service import BlackBox

LABELS, TRUE_MASKS = vars(box().explain(HONEST)).values()


class EveryThirdPair(Explainer):
    def explain(self, model, graphs, labels, keys):
        return Masks.of_edges(graphs, graphs.edges.sum(1) % 3 == 0)


def is_symmetric(graphs, edges):
    marked = set(map(tuple, graphs.edge_index.T[edges].tolist()))
    return marked == {(v, u) for u, v in marked}


@settings(max_examples=8)
@given(st.lists(st.integers(0, len(MIXED)), min_size=1, max_size=6), st.permutations(range(5)))
def test_answers_depend_neither_on_batching_nor_on_the_order_of_the_defences(cuts, order):
    defenses = every_defense()
    whole, parts = box(*defenses, explainer="random"), box(*(defenses[n] for n in order), explainer="random")
    sizes = torch.tensor([0, *sorted(cuts), len(MIXED)]).diff().tolist()
    assert plain(*map(parts.explain, MIXED.split(sizes))) == plain(whole.explain(MIXED))
    assert parts.ledger == whole.ledger
    assert 6 < whole.ledger.refusals < len(MIXED) - 20


def test_every_defence_answers_alike_on_every_device(device):
    moved = box(*every_defense(), explainer="random", victim=VICTIM.frozen().to(device), owner=OWNER.to(device))
    assert plain(moved.explain(MIXED.to(device))) == plain(box(*every_defense(), explainer="random").explain(MIXED))


def test_services_share_no_state():
    shield = Shield.of(every_defense(), VICTIM, OWNER)
    first, second = (BlackBox(VICTIM, None, None, Stream(0), shield).predict(MIXED).labels for _ in range(2))
    assert first.tolist() == second.tolist()


def test_a_refusal_costs_a_query_and_no_explainer_work_and_leaves_other_answers_alone():
    seen = []

    class Spy(type(samples.shipped("explainer", "random"))):
        def explain(self, model, graphs, labels, keys):
            seen.append(len(graphs))
            return super().explain(model, graphs, labels, keys)

    clique = samples.awkward_graphs()[4:5]
    graphs, oracle = (
        GraphBatch.cat([clique, OWNER[:2], clique]),
        box(defense("plausibility"), explainer=Spy(), budget=4),
    )
    assert oracle.explain(clique).refused.all()
    answers, free = oracle.explain(graphs), box(explainer="random").explain(GraphBatch.cat([clique, graphs]))
    assert answers.labels.tolist() == [REFUSED, *free.labels[2:4].tolist(), REFUSED]
    assert answers.masks.nodes.tolist() == [False] * 13 + free.masks.nodes[26:-13].tolist() + [False] * 13
    assert answers.masks.edges.tolist() == [False] * 156 + free.masks.edges[312:-156].tolist() + [False] * 156
    assert vars(oracle.ledger) == {"budget": 4, "queries": 4, "explanations": 4, "refusals": 2}
    assert seen == [2]


@pytest.mark.parametrize("name", ["mask_noise", "coarse_mask", "label_noise"])
def test_asking_again_or_renumbering_gives_the_same_answer(name):
    oracle, (shuffled, old) = box(defense(name)), renumbered(HONEST)
    first, again = oracle.explain(HONEST), oracle.explain(shuffled)
    assert plain(again) == (first.labels.tolist(), first.masks.nodes[old].tolist(), first.masks.edges.tolist())
    assert plain(first) != plain(box(defense(name), seed=1).explain(HONEST))


def test_mask_noise_inverts_its_share_of_nodes_and_the_edges_tell_no_more():
    masks = box(defense("mask_noise", chance=0.25)).explain(HONEST).masks
    for truth in (True, False):
        assert (masks.nodes != truth)[TRUE_MASKS.nodes == truth].float().mean() == pytest.approx(0.25, abs=0.04)
    assert torch.equal(masks.edges, Masks.of_nodes(HONEST, masks.nodes).edges)


@pytest.mark.parametrize("chance", [0.0, 0.25])
def test_mask_noise_inverts_the_edges_of_an_edge_mask(chance):
    noise, explainer = defense("mask_noise", chance=chance), EveryThirdPair()
    dense = from_pyg([samples.graph(7, [(u, v) for u in range(7) for v in range(u)], seed) for seed in range(60)])
    masks, truth = (box(*some, explainer=explainer).explain(dense).masks for some in ([noise], []))
    assert (masks.edges != truth.edges).float().mean() == pytest.approx(chance, abs=chance / 6)
    assert is_symmetric(dense, masks.edges)
    assert torch.equal(masks.nodes, Masks.of_edges(dense, masks.edges).nodes)


def test_a_coarse_mask_follows_each_regions_majority():
    triangles = from_pyg([samples.graph(6, [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3)])])
    queries, coarse = Queries(triangles, Stream(0)), defense("coarse_mask", radius=1)
    by_nodes = Masks.of_nodes(triangles, torch.tensor([1, 1, 0, 0, 0, 1]).bool())
    by_edges = Masks.of_edges(triangles, torch.tensor([1, 1, 0, 0, 0, 1] * 2).bool())
    for masks in (by_nodes, by_edges):
        assert coarse.remask(None, queries, masks).nodes.tolist() == [True] * 3 + [False] * 3


def test_a_wider_radius_cuts_fewer_edges_and_noise_comes_after_the_vote():
    def cut(*defenses):
        source, target = box(*defenses).explain(HONEST).masks.nodes[HONEST.edge_index]
        return int((source != target).sum())

    narrow, wide, whole = (defense("coarse_mask", radius=radius) for radius in (1, 2, 12))
    assert cut() > cut(narrow) > cut(wide) > cut(whole) == 0
    assert cut(defense("mask_noise"), whole) > HONEST.num_edges / 4


def test_label_noise_gives_the_runner_up_near_the_boundary_whatever_the_logits_scale():
    victim, noise = samples.victim(OWNER, classes=3), defense("label_noise", near=0.2, chance=1.0)
    best = victim.logits(OWNER).topk(2)
    near = (best.values[:, 0] - best.values[:, 1]).argsort().argsort() < 60
    for _ in range(2):
        labels = box(noise, victim=victim).predict(OWNER).labels
        assert labels.tolist() == torch.where(near, best.indices[:, 1], best.indices[:, 0]).tolist()
        victim.classifier *= 1024


def test_a_changed_label_comes_with_its_own_mask():
    answers = box(defense("label_noise", near=0.5, chance=0.5)).explain(HONEST)
    changed = answers.labels != LABELS
    assert changed.float().mean() == pytest.approx(0.25, abs=0.07)
    expected = samples.shipped("explainer", "cam").explain(VICTIM, HONEST, answers.labels, torch.arange(len(HONEST)))
    assert torch.equal(answers.masks.nodes, expected.nodes)
    assert (answers.masks.nodes != TRUE_MASKS.nodes)[changed[HONEST.batch]].float().mean() > 0.5


def test_edge_features_tell_graphs_apart():
    graphs = HONEST[:5]
    single, double = (replace(graphs, edge_attr=torch.full((graphs.num_edges,), kind)) for kind in (1, 2))
    assert (weisfeiler_lehman(single) != weisfeiler_lehman(double)).all()
    assert torch.equal(weisfeiler_lehman(renumbered(single)[0]), weisfeiler_lehman(single))


def test_the_example_defence_works():
    names = {}
    exec(example("defenses.md"), names)
    (node,) = OmegaConf.to_container(OmegaConf.create(example("defenses.md", "yaml"))).values()
    own = names[node.pop("_target_").rpartition(".")[2]](**node)
    large = from_pyg([samples.graph(30, [])])
    assert box(own).predict(GraphBatch.cat([OWNER[:1], large])).refused.tolist() == [False, True]

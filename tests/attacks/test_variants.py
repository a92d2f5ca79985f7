from collections import Counter

import pytest
import torch

from tests import samples
from xsteal.randomness import Stream
from xsteal.service import BlackBox


def run(name, *overrides, size, graphs=100, classes=2):
    shadow = samples.random_graphs(graphs)
    oracle = BlackBox(samples.victim(shadow, classes=classes), samples.shipped("explainer", "random"), None, Stream(0))
    return samples.shipped("attack", name, *overrides).run(oracle, shadow, size, Stream(0)), oracle


def test_phase_2_makes_up_only_what_phase_1_lacks():
    easy, _ = run("boundary_phase1", size=None)
    enough, oracle = run("boundary", size=len(easy))
    assert (enough.pairs(1), enough.pairs(2), oracle.ledger.explanations) == (easy.pairs(1), 0, 0)
    more, oracle = run("boundary", size=len(easy) + 7)
    assert (more.pairs(1), more.pairs(2)) == (easy.pairs(1), 3)
    assert len(more.origin.unique()) == len(more) // 2
    assert more.stats["queries_phase1"] + more.stats["queries_phase2"] == oracle.spent


def test_non_boundary_takes_the_graphs_that_phase_1_leaves():
    easy, stable = (run(name, size=None)[0] for name in ("boundary_phase1", "non_boundary"))
    assert sorted(easy.origin[::2].tolist() + stable.origin.tolist()) == list(range(100))


def test_hybrid_is_half_pairs_and_so_are_its_heads():
    got, _ = run("hybrid", size=40)
    assert [int((got.head(size).phase > 0).sum()) for size in (4, 20, 40)] == [2, 10, 20]
    assert len(got.origin[got.phase == 0].unique()) == 20


def test_hybrid_makes_up_missing_pairs_with_shadow_graphs():
    pairs = run("boundary_phase1", size=None)[0].pairs(1)
    got, _ = run("hybrid_phase1", size=4 * pairs + 8)
    assert (len(got), got.pairs(1)) == (4 * pairs + 8, pairs)


def test_egsteal_copies_lose_a_tenth_of_the_edges_outside_the_explanation_for_free():
    got, oracle = run("egsteal_bb", size=1200, graphs=500)
    assert oracle.spent == oracle.ledger.explanations == 400
    assert got.inherited.tolist() == [False, True, True] * 400
    assert torch.equal(got.labels, got.labels[::3].repeat_interleave(3))
    edges, lost, exposed = samples.edge_sets(got.graphs), 0, 0
    masks = got.masks.nodes.split(got.graphs.node_counts.tolist())
    for number in range(0, 1200, 3):
        outside = {(u, v) for u, v in edges[number] if not masks[number][u] and not masks[number][v]}
        for copy in edges[number + 1 : number + 3]:
            assert edges[number] - outside <= copy <= edges[number]
            lost, exposed = lost + len(edges[number] - copy), exposed + len(outside)
    assert lost / exposed == pytest.approx(0.1, abs=0.03)
    assert edges[1::3] != edges[2::3]


def test_balancing_keeps_equally_many_pairs_for_each_two_classes():
    plain, balanced = (
        run("boundary_all_flips", f"balance_classes={on}", size=None, classes=4)[0] for on in (False, True)
    )
    before, after = (Counter(map(frozenset, got.labels.view(-1, 2).tolist())) for got in (plain, balanced))
    assert len(set(before.values())) > 1
    assert after == dict.fromkeys(before, min(before.values()))


def test_one_phase_must_be_on():
    with pytest.raises(ValueError, match="both false"):
        samples.shipped("attack", "boundary_phase1", "phase1=false")

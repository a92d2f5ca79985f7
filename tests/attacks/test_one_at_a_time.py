"""Both phases against loops over single graphs."""

from itertools import combinations

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.testing import assert_close

from tests import samples
from xsteal.attacks import LabelledSet
from xsteal.attacks.single_flips import SingleFlips
from xsteal.explainers import Explainer
from xsteal.graphs import from_pyg, pack
from xsteal.graphs.pairs import Pairs
from xsteal.oracle import Masks
from xsteal.randomness import Stream
from xsteal.service import BlackBox


class FirstFeature(Explainer):
    def explain(self, model, graphs, labels, keys):
        return Masks.of_nodes(graphs, graphs.x[:, 0] > 0)


def search(*overrides):
    return samples.shipped("attack", "boundary", *(f"search.{override}" for override in overrides)).search


def label(victim, x, edges):
    edge_index = torch.tensor(sorted(edges), dtype=torch.long).view(-1, 2).T
    return int(victim(pack(x, edge_index, torch.tensor([len(x)]))).argmax())


def marked(mask):
    return set(mask.nonzero()[:, 0].tolist())


def equation_9(edges, inside):
    near = inside | {v for edge in edges if inside & set(edge) for v in edge}
    return {(min(u, v), max(u, v)) for u in inside for v in near if u != v}


def single_flips(victim, shadow, all_flips, cap):
    """Algorithm 1, lines 3-13: the pairs as (origin, edges, queries by then), the stable graphs and the cost."""
    pairs, stable, spent = [], [], 0
    for number, edges in enumerate(samples.edge_sets(shadow)):
        x = shadow[number : number + 1].x
        if spent == cap:
            break
        start, spent = label(victim, x, edges), spent + 1
        every = [(u, v) for v in range(len(x)) for u in range(v)]
        flips = every if all_flips else sorted({(min(edge), max(edge)) for edge in edges})
        for edited in filter(None, (samples.flipped(edges, [pair]) for pair in flips)):
            if spent == cap:
                break
            spent += 1
            if label(victim, x, edited) != start:
                pairs.append((number, edited, spent))
                break
        else:
            stable.append(number)
    return pairs, stable, spent


def algorithm_2(victim, x, start, steps, delta):
    """Without noise or exploration, and flipping and carrying every helpful pair, so that no tie is broken."""
    first, moved, carried, spent = label(victim, x, start), set(), set(), 1
    for _ in range(steps):
        edges = samples.flipped(start, moved)
        candidates = equation_9(edges, marked(x[:, 0] > 0)) | carried
        carried = {pair for pair in candidates if label(victim, x, samples.flipped(edges, [pair])) != first}
        moved, spent = moved ^ carried, spent + 1 + 2 * len(candidates)
        if not carried or len(moved) > delta:
            break
        spent += 1
        if label(victim, x, samples.flipped(start, moved)) != first:
            return samples.flipped(start, moved), spent
        if len(moved) == delta:
            break
    return None, spent


def found(pairs):
    edited = pairs[1::2]
    edges = samples.edge_sets(edited.graphs) if len(edited) else []
    return list(zip(edited.origin.tolist(), edges, edited.queries.tolist(), strict=True))


@given(st.integers(0, 10_000), st.booleans(), st.booleans(), st.none() | st.integers(1, 120))
def test_phase_1_equals_a_loop(seed, directed, all_flips, cap):
    shadow = samples.random_graphs(12, seed, nodes=(1, 8), directed=directed)
    victim = samples.victim(shadow, seed=seed)
    oracle = BlackBox(victim, None, cap, Stream(0))
    got = SingleFlips(all_flips=all_flips).run(oracle, shadow, torch.arange(12))
    assert (found(got.pairs), got.stable.origin.tolist(), oracle.spent) == single_flips(victim, shadow, all_flips, cap)


@pytest.mark.parametrize("delta", [2, 20])
def test_phase_2_equals_algorithm_2_on_sets(delta):
    shadow = samples.random_graphs(60)
    victim, expected, spent = samples.victim(shadow), [], 0
    for number, edges in enumerate(samples.edge_sets(shadow)):
        edited, cost = algorithm_2(victim, shadow[number : number + 1].x, edges, steps=4, delta=delta)
        spent += cost
        expected += [] if edited is None else [(number, edited, spent)]
    exact = "samples=1", "p_flip=0.0", "explore=0", "carry=99", "flips_per_step=99"
    oracle = BlackBox(victim, FirstFeature(), None, Stream(0))
    got = search(*exact, "max_steps=4", f"max_distance={delta}").run(oracle, shadow, torch.arange(60), 60, Stream(0))
    assert expected
    assert (found(got), oracle.spent) == (expected, spent)


@settings(max_examples=15)
@given(st.integers(0, 10_000), st.booleans(), st.integers(1, 10), st.none() | st.integers(1, 3000))
def test_phase_2_spends_and_finds_what_one_graph_at_a_time_does(seed, guided, wanted, cap):
    shadow, phase2 = samples.random_graphs(10, seed), search(f"guided={guided}", "max_steps=3", "samples=3")
    together, alone = (BlackBox(samples.victim(shadow, seed=seed), FirstFeature(), cap, Stream(0)) for _ in range(2))
    got, expected = phase2.run(together, shadow, torch.arange(10), wanted, Stream(seed)), LabelledSet.empty(shadow)
    for number in torch.arange(10).split(1):
        if len(expected) < 2 * wanted:
            expected = LabelledSet.cat([expected, phase2.run(alone, shadow, number, 1, Stream(seed))])
    assert_close(got.tensors(), expected.tensors())
    assert together.ledger == alone.ledger


@pytest.mark.parametrize("flips", [1, 3])
def test_a_step_flips_at_most_k_pairs(flips):
    shadow = samples.random_graphs(60)
    oracle = BlackBox(samples.victim(shadow), FirstFeature(), None, Stream(0))
    got = search("max_steps=1", f"flips_per_step={flips}").run(oracle, shadow, torch.arange(60), 60, Stream(0))
    assert got.distance.max() == flips
    assert torch.equal(got[::2].masks.nodes, got[::2].graphs.x[:, 0] > 0)


@pytest.mark.parametrize("explore", [0, 3])
@pytest.mark.parametrize("directed", [False, True])
def test_candidates_are_those_of_equation_9(explore, directed, device):
    graphs = samples.random_graphs(30, nodes=(2, 12), directed=directed).to(device)
    keys, masks = Stream(0).bits(torch.arange(30, device=device)), Masks.of_nodes(graphs, graphs.x[:, 0] > 0.7)
    got = search(f"explore={explore}").propose(graphs, masks, Pairs.one_each(torch.zeros_like(keys)), keys)
    assert got.counts.tolist() == [len(own) for own in samples.pair_sets(got)]
    for own, edges, graph in zip(
        samples.pair_sets(got), samples.edge_sets(graphs), graphs.split([1] * 30), strict=True
    ):
        required = equation_9(edges, marked(graph.x[:, 0] > 0.7)) | {(0, 1)}
        every = set(combinations(range(graph.num_nodes), 2))
        assert required <= own <= every
        assert len(own) == min(len(required) + explore, len(every))


def test_exploration_is_uniform():
    graphs = from_pyg(samples.graph(6, [(0, 1)]))[torch.zeros(2000, dtype=torch.long)]
    got = search("explore=3").propose(graphs, None, Pairs.none(2000, "cpu"), Stream(0).bits(torch.arange(2000)))
    assert (got.numbers.bincount() / 2000).tolist() == pytest.approx([3 / 15] * 15, abs=0.04)

import math
from itertools import combinations, compress, product

import pytest
import torch

from tests import samples
from xsteal.attacks.bounds import hoeffding_error, hoeffding_probability, search_query_bound
from xsteal.attacks.sensitivity import estimate_sensitivity
from xsteal.graphs import from_pyg, ragged
from xsteal.graphs.pairs import Pairs
from xsteal.oracle import Answers
from xsteal.randomness import Stream

NUMBERED = [(0, 1), (0, 2), (1, 2), (0, 3), (1, 3), (2, 3)]
PATH = {(0, 1), (1, 2), (2, 3)}


class Degrees:
    """An oracle whose label is 1 if node 0 has more neighbours than node 2, 2 if as many, and else 0."""

    def __init__(self):
        self.seen = []

    def predict(self, graphs):
        self.seen.append(graphs)
        degrees = ragged.totals(torch.ones_like(graphs.edge_batch), graphs.edge_index[0], graphs.num_nodes).view(-1, 4)
        return Answers((degrees[:, 0] > degrees[:, 2]) + 2 * (degrees[:, 0] == degrees[:, 2]))


def estimate(oracle, candidates, draws, p_flip, device):
    graphs, zero = from_pyg(samples.graph(4, sorted(PATH))).to(device), torch.zeros(1, dtype=torch.long, device=device)
    pairs = Pairs(torch.tensor(candidates, device=device), zero + len(candidates))
    return estimate_sensitivity(oracle, graphs, zero, pairs, Stream(0).bits(zero), draws, p_flip).tolist()


def exact(candidate, p_flip):
    def changed(edges):
        return sum(0 in edge for edge in edges) >= sum(2 in edge for edge in edges)

    others, total = [pair for pair in NUMBERED if pair != candidate], 0
    for noise in product([0, 1], repeat=5):
        edges, chance = PATH ^ set(compress(others, noise)), p_flip ** sum(noise) * (1 - p_flip) ** (5 - sum(noise))
        total += chance * (changed(edges ^ {candidate}) - changed(edges))
    return total


@pytest.mark.parametrize("p_flip", [0.0, 0.05, 0.3])
def test_the_estimate_is_within_hoeffdings_bound_of_exact_enumeration(p_flip, device):
    oracle, expected = Degrees(), [exact(pair, p_flip) for pair in NUMBERED]
    got = estimate(oracle, range(6), 8000, p_flip, device)
    assert got == pytest.approx(expected, abs=hoeffding_error(8000, 0.001))
    assert sum(map(len, oracle.seen)) == 2 * 8000 * 6


def test_noise_flips_every_pair_but_the_candidate_at_its_rate(device):
    oracle = Degrees()
    estimate(oracle, [3], 2000, 0.2, device)
    sent = [edges for graphs in oracle.seen for edges in samples.edge_sets(graphs)]
    without, with_flip = ([edges for edges in sent if ((0, 3) in edges) == there] for there in (False, True))
    assert [edges | {(0, 3), (3, 0)} for edges in without] == with_flip
    for pair in set(combinations(range(4), 2)) - {(0, 3)}:
        assert sum((pair in edges) != (pair in PATH) for edges in without) / 2000 == pytest.approx(0.2, abs=0.04)


def test_bounds_equal_worked_examples():
    assert hoeffding_probability(200, 0.2) == pytest.approx(2 / math.e**4)
    assert hoeffding_probability(5, 0.1) == 1
    assert hoeffding_error(2000, 0.05) == pytest.approx(0.060736, abs=1e-6)
    assert search_query_bound(40, 10, 5, explained=False) == 1 + 10 * 401
    assert search_query_bound(torch.tensor([40, 0]), 3, 5, explained=True).tolist() == [1207, 7]

from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from tests import samples
from xsteal import kernels
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, from_pyg
from xsteal.graphs.edits import flip, random_pairs
from xsteal.graphs.pairs import Pairs, pair_counts, pair_ends, pair_number
from xsteal.randomness import Stream


def edit(device):
    """Graphs, which of them to copy, and for each copy a list of pairs and a toggle."""
    graphs = GraphBatch.cat([samples.awkward_graphs(), samples.random_graphs(10, directed=True)]).to(device)
    index = torch.arange(80, device=device) * 3 % len(graphs)
    counts, keys = pair_counts(graphs)[index], Stream(0).bits(torch.arange(80, device=device))
    return graphs, random_pairs(counts, keys, 0.3, torch.full_like(index, -1)), index, keys % (counts + 1) - 1


def test_flip_equals_set_arithmetic(device):
    graphs, pairs, index, toggle = edit(device)
    toggled = samples.pair_sets(Pairs.one_each(toggle).where(toggle >= 0))
    changes = map(set.symmetric_difference, samples.pair_sets(pairs), toggled)
    got = flip(graphs, pairs, index, toggle[:, None])
    assert samples.edge_sets(got) == list(map(samples.flipped, samples.edge_sets(graphs[index]), changes))
    assert torch.equal(got.x, graphs[index].x)


@samples.cpu_and_cuda
def test_plain_flips_equal_the_kernels_edge_for_edge(where):
    def flipped(device):
        graphs, pairs, index, toggle = edit(device)
        return flip(graphs, pairs, index, torch.stack([toggle, torch.full_like(toggle, -1)], dim=1))

    expected = flipped("cpu")
    with kernels.disabled():
        assert_close(flipped(where).tensors(), expected.tensors(), check_device=False)


def test_kept_edges_keep_their_features_and_new_ones_get_zeros(device):
    graphs = replace(from_pyg(samples.graph(3, [(0, 1), (1, 2)])), edge_attr=torch.arange(1.0, 5)[:, None]).to(device)
    got = flip(graphs, Pairs(torch.tensor([0, 1], device=device), torch.tensor([2], device=device)))
    features = dict(zip(map(tuple, got.edges.tolist()), got.edge_attr[:, 0].tolist(), strict=True))
    assert features == {(1, 2): 2, (2, 1): 4, (0, 2): 0, (2, 0): 0}


@pytest.mark.parametrize("number", [-1, 3])
def test_a_pair_outside_its_graph_is_refused(number, device):
    with pytest.raises(IndexError, match="beyond the pairs"):
        flip(from_pyg(samples.graph(3, [])).to(device), Pairs.one_each(torch.tensor([number], device=device)))


def test_graphs_of_up_to_5000_nodes_can_be_flipped(device):
    last = Pairs.one_each(torch.tensor([5000 * 4999 // 2 - 1], device=device))
    assert flip(from_pyg(samples.graph(5000, [])).to(device), last).edges.tolist() == [[4998, 4999], [4999, 4998]]
    with pytest.raises(InputError, match="5,001 nodes"):
        flip(from_pyg(samples.graph(5001, [])).to(device), last)


@pytest.mark.parametrize("chance", [0.02, 0.45])
def test_random_pairs_are_independent_coins_and_the_same_in_both_forms(chance, device):
    counts, keys = torch.full((20_000,), 12, device=device), Stream(0).bits(torch.arange(20_000, device=device))
    got = random_pairs(counts, keys, chance, counts - 8)
    coins = torch.zeros(20_000, 12).index_put_((got.graph().cpu(), got.numbers.cpu()), torch.ones(()), accumulate=True)
    rates = torch.full((12,), chance).index_fill_(0, torch.tensor([4]), 0)
    assert_close(
        coins.T @ coins / 20_000, rates.outer(rates) + (rates * (1 - rates)).diag(), atol=chance**0.5 / 35, rtol=0
    )
    assert not coins[:, 4].any()
    with kernels.disabled():
        assert_close(
            vars(got), vars(random_pairs(counts.cpu(), keys.cpu(), chance, counts.cpu() - 8)), check_device=False
        )


def test_pair_numbers_are_exact_up_to_the_largest_graph():
    high = torch.arange(1, 5000)
    for low in (torch.zeros_like(high), high - 1):
        assert_close(pair_ends(pair_number(high, low)), (low, high))


def test_lists_of_pairs_behave_as_sets():
    graphs, pairs, index, _ = edit("cpu")
    joined = Pairs.joined(graphs).of(index)
    edges = [{(min(e), max(e)) for e in own if e[0] != e[1]} for own in samples.edge_sets(graphs[index])]
    assert samples.pair_sets(joined) == edges
    assert samples.pair_sets(joined ^ pairs) == list(map(set.symmetric_difference, edges, samples.pair_sets(pairs)))
    assert samples.pair_sets(joined.best(-joined.numbers, 2)) == [
        set(sorted(e, key=lambda p: p[::-1])[:2]) for e in edges
    ]

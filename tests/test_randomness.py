import pytest
import torch
from scipy import stats

from tests import samples
from xsteal.randomness import Stream, derive, normal, uniform


def splitmix64(state):
    while True:
        state = (state + 0x9E3779B97F4A7C15) % 2**64
        bits = (state ^ state >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        yield bits ^ bits >> 31


@samples.cpu_and_cuda
@pytest.mark.parametrize("key", [0, 1234567, -5, 2**63 - 1])
def test_derive_is_splitmix64(key, where):
    expected = splitmix64(key)
    assert all(bits % 2**64 == next(expected) for bits in derive(key, torch.arange(50, device=where)).tolist())


def test_draws_have_their_distributions_and_are_finite_at_the_extremes():
    bits = Stream(0).bits(torch.arange(20_000))
    assert stats.kstest(uniform(bits), "uniform").pvalue > 0.001
    assert stats.kstest(normal(bits), "norm").pvalue > 0.001
    assert normal(torch.tensor([0, -1])).isfinite().all()


def test_children_and_neighbouring_seeds_are_unrelated():
    streams = [Stream(0), Stream(1), Stream(0).child("a"), Stream(0).child("b"), Stream(1).child("a")]
    draws = torch.stack([uniform(stream.bits(torch.arange(10_000))) for stream in streams])
    assert (draws.corrcoef() - torch.eye(5)).abs().max() < 0.04


def test_permutations_are_uniform():
    drawn = torch.stack([Stream(seed).permutation(3, "cpu") for seed in range(1200)])
    orders, counts = drawn.unique(dim=0, return_counts=True)
    assert orders.sort().values.tolist() == [[0, 1, 2]] * 6
    assert stats.chisquare(counts).pvalue > 0.001

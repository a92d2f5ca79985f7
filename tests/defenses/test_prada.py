from dataclasses import replace

import pytest
import torch

from tests import samples
from tests.defenses.helpers import HONEST, OWNER, box, defense, edited, renumbered
from xsteal.defenses import neighbours
from xsteal.defenses.neighbours import Neighbours
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch

PRADA = defense("prada", window=40)
ATTACK = edited(HONEST[:10], 10)


def refused(graphs, *others):
    return box(PRADA, *others).predict(graphs).refused


def test_honest_clients_pass_also_if_they_ask_twice():
    assert not refused(HONEST).any()
    assert not refused(HONEST[torch.arange(600) // 2]).any()


def test_near_duplicates_are_refused_until_honest_queries_fill_the_window():
    verdicts = refused(GraphBatch.cat([ATTACK, HONEST[100:200]]))
    assert not verdicts[:10].any()
    assert verdicts[40:105].all()
    assert not verdicts[140:].any()


def test_renumbering_and_jitter_hide_nothing():
    jitter = 0.01 * torch.randn(ATTACK.x.shape, generator=torch.Generator().manual_seed(0))
    disguised = renumbered(replace(ATTACK, features=ATTACK.x + jitter, rows=torch.arange(ATTACK.num_nodes)))[0]
    assert refused(disguised)[40:].all()


def test_it_also_sees_the_queries_that_another_defence_refuses():
    graphs = GraphBatch.cat([edited(samples.awkward_graphs()[4:5], 40), OWNER[:1]])
    assert box(defense("plausibility")).predict(graphs).refused.tolist() == [True] * 40 + [False]
    assert refused(graphs, defense("plausibility"))[-1]


def test_similarities_are_those_of_one_graph_at_a_time_and_memory_is_bounded(monkeypatch):
    monkeypatch.setattr(neighbours, "_CHUNK", 1)
    graphs, singly = GraphBatch.cat([ATTACK[:40], HONEST[:30], ATTACK[:5]]), Neighbours(OWNER, 7)
    expected = singly.meet(graphs)
    monkeypatch.setattr(neighbours, "_CHUNK", 32)
    assert torch.equal(Neighbours(OWNER, 7).meet(graphs), expected)
    assert len(singly.sketches) == len(singly.hashes) == 7
    assert expected[1] > 0.9 > expected[70]  # By then, the copies of the first graph are forgotten.


def test_it_needs_graphs_to_learn_from():
    with pytest.raises(InputError, match=r"defense\.prada .* got 1"):
        box(PRADA, owner=OWNER[:1])

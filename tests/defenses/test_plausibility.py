from dataclasses import replace

import networkx as nx
import pytest
import torch
from torch_geometric.data import Data

from tests import samples
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, from_pyg, plausibility
from xsteal.graphs.plausibility import Plausibility, components

HUB, LEAF, RARE, NEW = range(4)


def typed(kinds, edges, directed=False):
    edge_index = samples.graph(len(kinds), edges, directed=directed).edge_index
    return Data(x=torch.tensor(kinds).float()[:, None], edge_index=edge_index)


def star(centre, leaves, leaf=LEAF, directed=False):
    return typed([centre] + [leaf] * leaves, [(0, 1 + n) for n in range(leaves)], directed)


STARS = from_pyg([star(HUB, 2 + n % 3) for n in range(30)] + [star(RARE, 2)])


@pytest.mark.parametrize("extra", ["nothing", "continuous", "serial numbers"])
def test_each_common_type_has_its_own_range_and_other_types_have_that_of_all_nodes(extra):
    def widened(graphs):
        count = graphs.num_nodes
        column = {"nothing": torch.zeros(count), "continuous": torch.linspace(0, 1, count)}.get(extra)
        column = torch.arange(count) if column is None else column
        return replace(graphs, features=torch.cat([graphs.x, column[:, None]], 1), rows=torch.arange(count))

    cases = [
        (star(HUB, 4), True),
        (star(HUB, 5), False),
        (star(HUB, 1), False),
        (star(LEAF, 2), False),
        (star(RARE, 4), True),
        (star(NEW, 4), True),
        (star(NEW, 5), False),
        (typed([LEAF] * 2, [(0, 1)]), True),
        (typed([LEAF] * 4, [(0, 1), (2, 3)]), False),
    ]
    graphs, expected = zip(*cases, strict=True)
    assert Plausibility.of(widened(STARS)).admits(widened(from_pyg(graphs))).tolist() == list(expected)


def test_directions_count():
    learnt = Plausibility.of(from_pyg([star(HUB, 2, directed=True)] * 30))
    inwards = typed([HUB, LEAF, LEAF], [(1, 0), (2, 0)], directed=True)
    assert learnt.admits(from_pyg([star(HUB, 2, directed=True), inwards])).tolist() == [True, False]


def test_with_continuous_features_only_the_range_of_all_nodes_holds(monkeypatch):
    monkeypatch.setattr(plausibility, "_CHUNK", 50)
    graphs = samples.random_graphs(40)
    learnt = Plausibility.of(graphs)
    assert learnt.admits(replace(graphs, features=graphs.features + 1)).all()
    assert learnt.pieces == (1, 2)
    assert learnt.admits(samples.awkward_graphs()).tolist() == [True, False, True, True, False, False]
    assert learnt.admits(graphs[:0]).shape == (0,)


def test_components_agree_with_networkx():
    graphs, expected = GraphBatch.cat([samples.awkward_graphs(), samples.random_graphs(20, directed=True)]), []
    for nodes, edges in zip(graphs.node_counts.tolist(), samples.edge_sets(graphs), strict=True):
        graph = nx.empty_graph(nodes)
        graph.add_edges_from(edges)
        expected.append(nx.number_connected_components(graph))
    assert components(graphs).tolist() == expected


def test_it_cannot_be_learnt_from_nothing():
    with pytest.raises(InputError, match="got none"):
        Plausibility.of(STARS[:0])

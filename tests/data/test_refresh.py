from dataclasses import replace

import networkx as nx
import pytest
import torch
from torch_geometric.utils import from_smiles

from tests import samples
from tests.data.sources import HERE, MOLECULES, molecules
from xsteal.graphs import GraphBatch, from_pyg
from xsteal.graphs.domain import with_commonest_edge
from xsteal.graphs.edits import flip, random_pairs
from xsteal.graphs.pairs import Pairs, pair_counts, pair_number
from xsteal.graphs.rings import on_ring
from xsteal.graphs.subgraphs import induced, union

KINDS = {
    "pyg": {"features": "pyg"},
    "from_smiles": {"featuriser": "torch_geometric.utils.from_smiles"},
    "atoms_only": {"featuriser": f"{HERE}.atoms_only"},
}


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("molecules")
    return {kind: molecules(folder, **changes).graphs for kind, changes in KINDS.items()}


def same(one, other):
    attrs_equal = one.edge_attr is other.edge_attr or torch.equal(one.edge_attr, other.edge_attr)
    return torch.equal(one.x, other.x) and torch.equal(one.edges, other.edges) and attrs_equal


def flipped(graphs, smiles, *pairs):
    graph = graphs[torch.tensor([MOLECULES.index(smiles)], device=graphs.device)]
    if graph.edge_attr is not None:
        graph = replace(graph, domain=replace(graph.domain, new_edge=torch.tensor([1, 0, 0])))
    numbers = pair_number(*torch.tensor(pairs, device=graphs.device).T)
    return flip(graph, Pairs(numbers, torch.tensor([len(pairs)], device=graphs.device)))


def edits(graphs):
    counts, order = pair_counts(graphs), torch.arange(len(graphs))
    plain = replace(graphs, domain=replace(with_commonest_edge(graphs).domain, refresh=None))
    yield from (flip(plain, random_pairs(counts, order, chance, counts)) for chance in (0.05, 0.5))
    yield replace(plain, rows=plain.rows.roll(1))
    yield induced(plain, torch.arange(plain.num_nodes) % 4 > 0)
    yield induced(plain, torch.zeros(plain.num_nodes, dtype=torch.bool))
    yield union(plain, plain[order.flip(0)].compact())


def test_rings_are_what_networkx_does_not_call_bridges():
    graphs = GraphBatch.cat([samples.awkward_graphs(), samples.random_graphs(100)])
    edges = graphs.edge_index.T.contiguous()
    counted = edges.sum(1) % 7 > 0
    bridges = set(map(frozenset, nx.bridges(nx.Graph(edges[counted].tolist()))))
    expected = counted & torch.tensor([u != v and {u, v} not in bridges for u, v in edges.tolist()])
    assert on_ring(edges.numpy(), counted.numpy(), graphs.num_nodes).tolist() == expected.tolist()


@pytest.mark.parametrize("kind", KINDS)
def test_unedited_graphs_stay_and_edited_ones_settle_whatever_the_batch(loaded, kind):
    graphs = loaded[kind]
    assert same(graphs.compact().refreshed(), graphs)
    for edited in edits(graphs):
        edited = replace(edited, domain=graphs.domain)
        fresh = edited.refreshed()
        assert torch.equal(fresh.edge_index, edited.edge_index)
        assert torch.equal(fresh.x[:, 0], edited.x[:, 0])
        assert same(fresh.refreshed(), fresh)
        assert same(edited[6:9].compact().refreshed(), fresh[6:9])


@samples.cpu_and_cuda
@pytest.mark.parametrize("kind", ["pyg", "from_smiles"])
def test_rings_open_and_close(loaded, kind, where):
    opened = flipped(loaded[kind].to(where), "Cc1ccccc1", (1, 6))
    assert not opened.x[:, 7:].any()
    assert opened.edge_attr[:, 0].eq(1).all()
    closed = flipped(loaded[kind].to(where), "CCCCCC", (0, 2))
    assert closed.x[:, 8].tolist() == [1, 1, 1, 0, 0, 0]
    assert (closed.x[:, 2] - closed.x[:, 4]).tolist() == [2, 2, 3, 2, 2, 1]


def test_a_featuriser_gives_the_edited_molecule_its_own_features(loaded):
    expected = from_pyg(from_smiles("C1CCCCC1"))
    assert torch.equal(flipped(loaded["from_smiles"], "CCCCCC", (0, 5)).x, expected.x)
    cut, expected = flipped(loaded["from_smiles"], "C[C@H](N)C(=O)[O-]", (3, 5)), from_smiles("C[C@H](N)C=O.[O-]")
    assert torch.equal(cut.x, expected.x.float())
    assert torch.equal(cut.edge_attr, expected.edge_attr)


def test_an_impossible_atom_gets_its_degree_and_keeps_its_element(loaded):
    star = flipped(loaded["atoms_only"], "CCCCCC", (0, 2), (0, 3), (0, 4), (0, 5))
    assert star.x[:, :3].tolist() == [[6, degree, 1] for degree in (5, 2, 3, 3, 3, 2)]


def test_an_added_edge_takes_the_commonest_features():
    graph = samples.graph(4, [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 3)], directed=True)
    graph.edge_attr = torch.tensor([[9, 9]] * 3 + [[2, 1], [2, 1], [1, 5]])
    edited = flip(with_commonest_edge(from_pyg(graph)), Pairs.one_each(torch.tensor([1])))
    assert edited.edge_attr[-2:].tolist() == [[2, 1], [2, 1]]
    assert with_commonest_edge(samples.random_graphs(2)).domain.new_edge is None

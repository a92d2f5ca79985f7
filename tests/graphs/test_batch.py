from dataclasses import replace

import networkx as nx
import pytest
import torch
from torch.testing import assert_close
from torch_geometric.data import Batch, Data

from tests import samples
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, from_pyg, pack, to_data_list, to_pyg
from xsteal.graphs.hashing import weisfeiler_lehman


def data_list():
    graphs = [
        samples.graph(4, [(2, 3), (0, 1)], seed=1),
        samples.graph(1, [], seed=2),
        samples.graph(3, [(2, 0), (1, 1), (2, 0)], seed=3, directed=True),
        samples.graph(2, [], seed=4),
    ]
    for number, graph in enumerate(graphs):
        graph.edge_attr = torch.arange(2.0 * graph.num_edges).view(-1, 2) + 10 * number
    return graphs


def assert_holds(graphs, expected):
    batch, back = Batch.from_data_list(expected), to_pyg(graphs)
    for name in ("x", "edge_index", "edge_attr", "batch", "ptr"):
        assert_close(getattr(graphs, name), batch[name])
        assert_close(back[name], batch[name])


def test_conversions_keep_nodes_edges_and_their_features():
    graphs = data_list()
    assert_holds(from_pyg(graphs), graphs)
    assert_holds(from_pyg(Batch.from_data_list(graphs)), graphs)
    assert_holds(from_pyg(graphs[2]), graphs[2:3])


def test_picking_cutting_and_joining_act_as_on_a_list():
    listed = data_list()
    graphs = from_pyg(listed)
    assert_holds(graphs[torch.tensor([2, 0, 2])], [listed[2], listed[0], listed[2]])
    assert_holds(graphs[torch.tensor([False, True, True, False])], listed[1:3])
    assert_holds(graphs.split([1, 0, 3])[2], listed[1:])
    assert_holds(GraphBatch.cat([graphs[2:], graphs[:0], from_pyg(listed[0])]), listed[2:] + listed[:1])
    assert_holds(GraphBatch.from_tensors(graphs.tensors()), listed)
    assert to_data_list(graphs[:0]) == []


def test_compact_keeps_each_used_row_once():
    listed = data_list()
    compact = from_pyg([listed[2], listed[2], listed[0]])[:2].compact()
    assert_holds(compact, [listed[2]] * 2)
    assert len(compact.features) == 3


def test_pack_sorts_edges_by_graph_with_their_features():
    edge_index = torch.tensor([[3, 0, 2], [2, 1, 3]])
    graphs = pack(torch.eye(4), edge_index, torch.tensor([2, 2]), edge_attr=torch.arange(3))
    assert (graphs.edges.tolist(), graphs.edge_attr.tolist()) == ([[0, 1], [1, 0], [0, 1]], [1, 0, 2])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"x": torch.eye(3)}, "4 nodes"),
        ({"x": torch.ones(4)}, "shape"),
        ({"x": torch.eye(4) / 0}, "NaN"),
        ({"rows": torch.tensor([0, 1, 2, 4])}, "rows runs"),
        ({"edge_index": torch.tensor([[0], [4]])}, "edge_index runs"),
        ({"edge_index": torch.tensor([[0], [-1]])}, "edge_index runs"),
        ({"edge_index": torch.tensor([[0], [3]])}, "different graphs"),
        ({"edge_index": torch.tensor([[0, 1], [1, 0], [0, 1]])}, "edge_index"),
        ({"edge_attr": torch.ones(3, 2)}, "edge_attr"),
    ],
)
def test_bad_tensors_are_refused(change, message):
    good = {"x": torch.eye(4), "edge_index": torch.tensor([[0], [1]]), "node_counts": torch.tensor([2, 2])}
    with pytest.raises(InputError, match=message):
        pack(**good | change)


def test_a_graph_without_features_is_refused():
    with pytest.raises(InputError, match="node features"):
        from_pyg(Data(edge_index=torch.tensor([[0], [1]]), num_nodes=2))


def test_an_edge_beyond_its_own_graph_is_not_handed_to_the_next():
    with pytest.raises(InputError):
        from_pyg([samples.graph(2, [(2, 3)]), samples.graph(2, [])])


@pytest.mark.filterwarnings("ignore:The hashes produced")
def test_hashes_group_graphs_as_networkx_does():
    graphs = samples.random_graphs(200, nodes=(3, 6))
    graphs, theirs = replace(graphs, features=torch.eye(2), rows=(graphs.x[:, 0] > 1).long()), []
    for one in graphs.split([1] * 200):
        graph = nx.Graph(one.edges.tolist())
        graph.add_nodes_from((node, {"kind": kind}) for node, kind in enumerate(one.rows.tolist()))
        theirs.append(nx.weisfeiler_lehman_graph_hash(graph, node_attr="kind"))
    ours = weisfeiler_lehman(graphs).tolist()
    assert len(set(ours)) == len(set(theirs)) == len(set(zip(ours, theirs, strict=True))) < 200

from dataclasses import replace

import networkx as nx
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close
from torch_geometric.data import Batch

from tests import samples
from xsteal.graphs import GraphBatch, to_data_list
from xsteal.graphs.subgraphs import ball, induced, union


def graphs_of(seed):
    graphs = GraphBatch.cat([samples.awkward_graphs(), samples.random_graphs(4, seed, directed=seed % 2)])
    return replace(graphs, edge_attr=torch.arange(graphs.num_edges)[:, None])


def assert_same(got, expected):
    for name in ("x", "edge_index", "edge_attr"):
        assert_close(got[name], expected[name])


@given(st.integers(0, 1000))
def test_induced_is_pygs_subgraph(seed):
    graphs = graphs_of(seed)
    keep = torch.rand(graphs.num_nodes, generator=torch.Generator().manual_seed(seed)) < 0.6
    masks = keep.split(graphs.node_counts.tolist())
    for got, whole, mask in zip(to_data_list(induced(graphs, keep)), to_data_list(graphs), masks, strict=True):
        assert_same(got, whole.subgraph(mask))


@given(st.integers(0, 1000))
def test_union_is_pygs_batch_of_two(seed):
    first, second = graphs_of(seed), graphs_of(seed + 1)[torch.arange(10).flip(0)]
    for got, *pair in zip(*map(to_data_list, (union(first, second), first, second)), strict=True):
        assert_same(got, Batch.from_data_list(pair))


@given(st.integers(0, 1000))
def test_a_ball_holds_the_nodes_within_its_hops(seed):
    graphs = graphs_of(seed)
    centres, hops = graphs.ptr[1:] - 1, (torch.arange(len(graphs)) + seed) % 4
    whole = nx.DiGraph(graphs.edge_index.T.tolist())
    whole.add_nodes_from(range(graphs.num_nodes))
    near = (nx.ego_graph(whole, *it) for it in zip(centres.tolist(), hops.tolist(), strict=True))
    assert ball(graphs, centres, hops).nonzero()[:, 0].tolist() == sorted(node for part in near for node in part)

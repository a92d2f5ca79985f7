from itertools import repeat

import pytest
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader

from tests.data.sources import HERE, custom, one_hot_degree, source
from xsteal.errors import InputError
from xsteal.graphs.edits import flip
from xsteal.graphs.pairs import Pairs

PATH = torch.tensor([[0, 1, 1, 2, 2, 3], [1, 0, 2, 1, 3, 2]])


def pair(y=(1, 0), **changes):
    return [Data(**{"x": torch.ones(4, 2), "edge_index": PATH, "y": label} | changes) for label in y]


@pytest.mark.parametrize("shape", [(), (1,), (1, 1)])
@pytest.mark.parametrize("dtype", [torch.long, torch.float32, torch.bool])
def test_labels_of_any_shape_and_type(shape, dtype):
    data = custom(pair([torch.full(shape, label, dtype=dtype) for label in (1, 0)]))
    assert (data.labels.tolist(), data.num_classes) == ([1, 0], 2)


@pytest.mark.parametrize(
    ("x", "expected", "integer"),
    [
        (torch.eye(4).double(), torch.eye(4), False),
        (torch.eye(4).to_sparse(), torch.eye(4), False),
        (torch.arange(4), torch.arange(4.0)[:, None], True),
        (None, torch.ones(4, 1), False),
    ],
)
def test_node_features_of_any_type(x, expected, integer):
    data = custom(pair(x=x, num_nodes=4))
    torch.testing.assert_close(data.graphs.x, expected.repeat(2, 1))
    assert data.integer_features == integer


@pytest.mark.parametrize("container", [list, iter, Batch.from_data_list])
def test_edges_stay_as_given(container):
    graphs = custom(container(pair(edge_attr=torch.arange(6, dtype=torch.int16)))).graphs
    assert graphs.edges.T.tolist() == PATH.repeat(1, 2).tolist()
    torch.testing.assert_close(graphs.edge_attr, torch.arange(6, dtype=torch.int16).repeat(2))


def test_skips_graphs_with_no_label_or_no_nodes():
    graphs = pair([1, None, torch.tensor([[torch.nan]])], edge_attr=torch.ones(6, 3))
    graphs += [Data(x=torch.ones(nodes, 2), edge_index=torch.tensor([]), y=0) for nodes in (0, 1)]
    data = custom(graphs)
    assert (data.labels.tolist(), data.graphs.edge_counts.tolist()) == ([1, 0], [6, 0])
    assert data.skipped == {"no label": 2, "no nodes": 1}
    assert custom(pair([None, None])).labels is None


@pytest.mark.parametrize(
    ("graphs", "message"),
    [
        (None, "gave no graphs .*TypeError"),
        ([], "no usable graph"),
        (repeat(pair()[0]), "over 250,000 graphs"),
        ((pair(), pair()), "graph 0: found a list, not a PyG Data"),
        (DataLoader(pair(), batch_size=2), "not a DataLoader"),
        (pair([1, 1]), "two classes"),
        (pair([1, 0.5]), "graph 1: .* continuous"),
        (pair([torch.zeros(1, 12)]), r"graph 0: y has the shape \(1, 12\)"),
        (pair(x=torch.full((4, 2), torch.nan)), "graph 0: x holds NaN"),
        (pair(x=torch.full((4, 2), 2**24 + 1)), "float32 cannot"),
        (pair(x=torch.ones(3, 2)), "edge_index runs from 0 to 3, but there are 3 nodes"),
        (pair(edge_index=PATH.T), r"edge_index is int64 of the shape \(6, 2\)"),
        (pair(edge_index=None), "no edge_index"),
        (pair(edge_attr=torch.ones(3)), "there are 6 edges"),
        (pair(edge_attr=torch.full((6,), torch.inf)), "edge_attr holds NaN or infinite"),
        (pair() + pair(x=torch.ones(4, 3)), r"x has the shape \(2,\) for graph 1, but \(3,\) for graph 3"),
        (pair() + pair(edge_attr=torch.ones(6)), "edge_attr has the shape None for graph 1"),
    ],
)
def test_names_the_graph_and_the_cause(graphs, message):
    with pytest.raises(InputError, match=message):
        custom(graphs)


def test_refresh_recomputes_and_keeps_old_features_where_it_fails(caplog):
    graphs = custom([one_hot_degree(graph) for graph in pair()], refresh=f"{HERE}.one_hot_degree").graphs
    edited = flip(graphs, Pairs.one_each(torch.tensor([3, 1])))  # {0, 3}, and {0, 2}, which gives a degree of 3
    assert edited.x.argmax(1).tolist() == [2, 2, 2, 2, 1, 2, 2, 1]
    assert "one_hot_degree failed on an edited graph" in caplog.text


@pytest.mark.parametrize(
    ("function", "message"),
    [("doubled", "changes the features of graph 0"), ("one_hot_degree", "failed on graph 0"), ("HERE", "is a str")],
)
def test_a_refresh_must_give_back_unedited_graphs(function, message):
    with pytest.raises(InputError, match=message):
        custom(pair(), refresh=f"{HERE}.{function}")


def test_tells_which_code_it_runs():
    assert source("custom", function="a.b", refresh="c.d").functions == {
        "dataset.function": "a.b",
        "dataset.refresh": "c.d",
    }

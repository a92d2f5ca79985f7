from dataclasses import replace

import pytest
import torch
import torch.nn.functional as F
from torch.testing import assert_close

from tests import samples
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch, pack, ragged
from xsteal.models import Encoding, GraphClassifier, from_pyg_state_dict, load_model, save_model


def path_of_four(x, edge_attr=None):
    edge_index = torch.tensor([[0, 1, 2], [1, 2, 1]])
    return pack(torch.tensor(x), edge_index, torch.tensor([4]), edge_attr=edge_attr and torch.tensor(edge_attr))


@pytest.fixture
def pair():
    """Graphs with categories on nodes and edges, and a model that encodes them."""
    graphs = samples.molecules(20)
    encoding = Encoding.of(graphs)
    return graphs, GraphClassifier("gin", encoding.outputs, 16, 2).with_encoding(encoding).frozen()


def test_each_kind_of_column_is_encoded_in_its_own_way():
    #    category, flag, constant, quantity
    x = [[6, 0, 3, 0.5], [8, 1, 3, 0.5], [7, 0, 3, 4.5], [6, 0, 3, 4.5]]
    encoding = Encoding.of(path_of_four(x, [1, 2, 2]))
    got = encoding(path_of_four(x, [1, 2, 2]))
    assert got.edge_attr is None
    assert got.x.tolist() == [
        [1, 0, 0, 0, -1, 0, 0],
        [0, 0, 1, 1, -1, 1, 1],
        [0, 1, 0, 0, 1, 0, 1],
        [1, 0, 0, 0, 1, 0, 0],
    ]
    unseen = encoding(path_of_four([[9, 1, 0, 6.5]] * 4, [5, 5, 1]))
    assert unseen.x[1].tolist() == [0, 0, 0, 1, 2, 1, 0]


def test_graphs_with_only_constant_features_keep_a_column_of_ones():
    graphs = path_of_four([[0.0, 2.0]] * 4, [1, 1, 1])
    assert Encoding.of(graphs)(graphs).x.tolist() == [[1]] * 4


@pytest.mark.parametrize("with_edges", [True, False])
def test_any_table_gives_the_same_nodes_and_equal_nodes_share_a_row(with_edges, device):
    graphs = samples.molecules(40).to(device)
    graphs = graphs if with_edges else replace(graphs, edge_attr=None)
    encoding, x = Encoding.of(graphs), graphs.x.long()
    expected = [F.one_hot(x[:, 0]), F.one_hot(x[:, 1])]
    if with_edges:
        expected.append(ragged.totals(F.one_hot(graphs.edge_attr[:, 0]), graphs.edge_index[1], graphs.num_nodes))
    expected = torch.cat(expected, dim=1).float()
    for same in (graphs, graphs.compact(), GraphBatch.cat([graphs[:7].compact(), graphs[7:]])):
        got = encoding(same)
        assert torch.equal(got.x, expected)
        assert len(got.features) == len(expected.unique(dim=0))
    assert encoding(graphs[:0]).x.shape == (0, encoding.outputs)


def test_a_model_applies_its_encoding_everywhere(pair, device):
    graphs, model = (it.to(device) for it in pair)
    bare, encoded = GraphClassifier("gin", model.in_dim, 16, 2).to(device).frozen(), model.encoding(graphs)
    assert (model.num_features, bare.num_features) == (2, 10)
    for method in ("forward", "embed", "node_scores", "logits_and_scores"):
        assert_close(getattr(model, method)(graphs), getattr(bare, method)(encoded))
    labels = bare.predict(encoded)
    gradient = model.input_gradient(graphs, labels)
    assert gradient.any()
    assert_close(gradient, bare.input_gradient(encoded, labels))
    assert bare.with_encoding(model.encoding).encoding is not None and bare.encoding is None


def test_the_encoding_travels_with_the_weights(pair, tmp_path):
    graphs, model = pair
    save_model(tmp_path / "model.pt", model)
    for copy in (load_model(tmp_path / "model.pt").model, from_pyg_state_dict(model.pyg_state_dict()), model.member(0)):
        assert copy.num_features == 2
        assert torch.equal(copy(graphs), model(graphs))
    assert all(weight.dim() == 3 for weight in model.parameters())


def test_what_does_not_fit_an_encoding_is_refused(pair):
    graphs, model = pair
    with pytest.raises(InputError, match="reads 2 node features, but the graphs have 5"):
        model(samples.random_graphs(2))
    with pytest.raises(InputError, match="reads 1 edge features, but the graphs have 0"):
        model(replace(graphs, edge_attr=None))
    with pytest.raises(InputError, match="gives 10 node features, but the model reads 5"):
        samples.model().with_encoding(model.encoding)
    with pytest.raises(InputError, match="do not fit together"):
        from_pyg_state_dict(model.pyg_state_dict() | {"encoding.nodes.inputs": torch.tensor([1])})

import pytest
import torch
from torch_geometric.datasets import GNNBenchmarkDataset

from xsteal.data import MNIST
from xsteal.errors import InputError
from xsteal.graphs import from_pyg

SOURCE = MNIST(name="MNIST", url="", split_seed=42, split_file=None)


def digit(label, **changes):
    nodes, rng = 4 + label, torch.Generator().manual_seed(label)
    return {
        "x": torch.rand(nodes, 1, generator=rng),
        "pos": torch.rand(nodes, 2, generator=rng),
        "edge_index": torch.randint(nodes, (2, 3 * nodes), generator=rng),
        "edge_attr": torch.rand(3 * nodes, generator=rng),
        "y": torch.tensor([label]),
    } | changes


@pytest.fixture
def path(tmp_path):
    (tmp_path / "MNIST" / "raw").mkdir(parents=True)
    return tmp_path / "MNIST" / "raw" / "MNIST_v2.pt"


def test_equals_pygs_three_parts(tmp_path, path):
    torch.save([[digit(3), digit(0), digit(9)], [digit(1), digit(5)], [digit(7), digit(2)]], path)
    data = SOURCE.load(tmp_path)
    expected = from_pyg(g for part in ("train", "val", "test") for g in GNNBenchmarkDataset(tmp_path, "MNIST", part))
    for name, tensor in data.graphs.tensors().items():
        torch.testing.assert_close(tensor, getattr(expected, name), rtol=0, atol=0)
    assert (data.labels.tolist(), data.num_classes) == ([3, 0, 9, 1, 5, 7, 2], 10)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (digit(0, x=torch.ones(4, 3)), r"graph 1 has shape \(4, 3\)"),
        (digit(0, x=torch.full((4, 1), torch.nan)), "NaN"),
        (digit(0, edge_index=torch.tensor([[0], [4]])), "graph 1 leaves its 4 nodes"),
        (digit(0, edge_index=torch.tensor([[-1], [0]])), "graph 1 leaves its 4 nodes"),
        (digit(0, edge_index=torch.zeros(2, 1)), "not two rows of whole numbers"),
        (digit(10), "no digit"),
        ({"x": torch.ones(4, 1)}, "x, edge_index and y"),
        (digit(0, extra=ValueError()), "more than plain tensors"),
    ],
)
def test_refuses_a_bad_graph(tmp_path, path, graph, message):
    torch.save([[digit(1)], [graph], []], path)
    with pytest.raises(InputError, match=f"MNIST_v2.pt.*{message}"):
        SOURCE.load(tmp_path)


@pytest.mark.parametrize("kept", [0, 10, -100])
def test_refuses_a_file_cut_short(tmp_path, path, kept):
    torch.save([[digit(1)], [], []], path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="cut short"):
        SOURCE.load(tmp_path)

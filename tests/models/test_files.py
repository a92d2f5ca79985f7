from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from experiments.bench.stock_model import StockClassifier
from tests import samples
from xsteal.data import Split
from xsteal.errors import InputError
from xsteal.models import load_model, save_model


@pytest.fixture
def path(tmp_path):
    return tmp_path / "victim.pt"


@pytest.mark.parametrize("arch", samples.ARCHS)
def test_a_model_and_its_split_come_back(arch, path):
    model, split = samples.model(arch, hidden=24), Split(*torch.tensor([4, 0, 2, 1, 3]).split([3, 1, 1]))
    save_model(path, model, split)
    file = load_model(path)
    assert_close((file.model.pyg_state_dict(), vars(file.split)), (model.pyg_state_dict(), vars(split)), atol=0, rtol=0)
    StockClassifier(arch, samples.FEATURES, 24, 3).load_state_dict(torch.load(path)["model_state_dict"])


@pytest.mark.parametrize("arch", samples.ARCHS)
def test_a_bare_state_dict_of_pyg_layers_loads(arch, path):
    stock, graphs = StockClassifier.like(samples.model(arch, hidden=24)), samples.awkward_graphs()
    torch.save(stock.state_dict(), path)
    file = load_model(path)
    assert (file.model.arch, file.split) == (arch, None)
    assert_close(file.model(graphs), stock(graphs.x, graphs.edge_index, graphs.batch))


def test_a_gin_with_another_epsilon_is_refused(path):
    torch.save(samples.model("gin").pyg_state_dict() | {"conv2.eps": torch.tensor([0.5])}, path)
    with pytest.raises(InputError, match=r"conv2\.eps is \[0\.5\]"):
        load_model(path)


def test_a_file_that_needs_unpickling_is_refused_without_being_run(path):
    marker = path.with_name("ran")

    class Touch:
        def __reduce__(self):
            return Path.touch, (marker,)

    torch.save({"model_state_dict": Touch()}, path)
    with pytest.raises(InputError, match="more than tensors"):
        load_model(path)
    assert not marker.exists()


@pytest.mark.parametrize("zipped", [True, False])
def test_a_truncated_or_missing_file_is_refused_by_name(path, zipped):
    torch.save(samples.model().pyg_state_dict(), path, _use_new_zipfile_serialization=zipped)
    whole = path.read_bytes()
    for size in [*range(20), *range(20, len(whole), 97)]:
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match=path.name):
            load_model(path)
    with pytest.raises(InputError, match="No such file"):
        load_model(path.with_name("absent.pt"))


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (lambda state: [1, 2], "neither a state dict"),
        (lambda state: {"weight": torch.ones(2)}, "named conv1"),
        (lambda state: state | {"conv2.bias": torch.ones(3)}, "conv2.bias is"),
        (lambda state: state | {"conv4.bias": torch.ones(16)}, "should be absent"),
        (lambda state: state | {"conv2.bias": torch.ones(16) / 0}, "NaN or infinite"),
        (lambda state: {"model_state_dict": state, "train_idx": [0]}, "must all be lists"),
    ],
)
def test_other_contents_are_refused(path, contents, message):
    torch.save(contents(samples.model().pyg_state_dict()), path)
    with pytest.raises(InputError, match=message):
        load_model(path)

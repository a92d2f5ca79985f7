import pytest
import torch

from tests.data.sources import source
from xsteal.data import split
from xsteal.errors import InputError


@pytest.mark.parametrize("name", ["MUTAG", "PTC_FM", "AIDS", "NCI1", "Tox21_AhR_training", "Letter-low", "Synthie"])
def test_published_victims_have_our_split_and_features(shared, name):
    victim = torch.load(shared / "victims" / "gcn" / f"{name}.pt", map_location="cpu", weights_only=True)
    data = source("tu", name=name, url="").load(shared / "data")
    parts = split(data.labels, 42)
    assert parts.train.tolist() == list(victim["train_idx"])
    assert parts.shadow.tolist() == list(victim["shadow_idx"])
    assert parts.test.tolist() == list(victim["test_idx"])
    assert (data.graphs.num_features, data.num_classes) == (victim["in_dim"], victim["num_classes"])


@pytest.mark.parametrize("sizes", [(5, 5), (5, 6, 7), (5, 996), (5,) * 9 + (8,)])
def test_every_graph_is_in_one_part_and_every_class_in_all(sizes):
    labels = torch.repeat_interleave(torch.tensor(sizes))
    for seed in range(5):
        parts = vars(split(labels, seed)).values()
        assert sorted(torch.cat(list(parts)).tolist()) == list(range(len(labels)))
        assert all(len(labels[part].unique()) == len(sizes) for part in parts)


def test_the_seed_decides_the_split():
    first, again, other = (split(torch.arange(100) % 2, seed).test.tolist() for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(("labels", "message"), [([0] * 20, "two classes"), ([0] * 20 + [1] * 4, "Class 1 .* only 4")])
def test_refuses_what_cannot_be_split(labels, message):
    with pytest.raises(InputError, match=message):
        split(torch.tensor(labels), 42)

from pathlib import Path

import pytest
import torch
from hydra import compose, initialize_config_dir
from hydra.utils import instantiate
from omegaconf import OmegaConf

CONF = Path(__file__).parents[2] / "conf"
CHOICES = sorted(path.stem for path in (CONF / "dataset").glob("*.yaml"))
REQUIRED = {
    "tu": ["dataset.name=2024"],
    "smiles": ["dataset.path=a.csv", "dataset.target=1"],
    "custom": ["dataset.function=a.b"],
}


def configure(choice, *overrides):
    with initialize_config_dir(str(CONF), version_base=None):
        settings = OmegaConf.to_container(compose(overrides=[f"+dataset={choice}", *overrides]).dataset, resolve=True)
    victims = settings.pop("victims")
    return instantiate(settings, _convert_="all"), victims


@pytest.mark.parametrize("choice", CHOICES)
def test_every_file_builds_a_source_and_sizes_four_victims(choice):
    source, victims = configure(choice, *REQUIRED.get(choice, []))
    assert (source.is_own, source.split_seed) == (choice in REQUIRED, 42)
    assert all(set(victims[family]) == {"hidden", "epochs"} for family in ("gcn", "gat", "sage", "gin"))


def test_a_shipped_name_at_a_path_is_own_data():
    assert configure("mutag", "dataset.path=mine")[0].is_own


@pytest.mark.parametrize("choice", ["mutag", "ptc_fm", "aids", "nci1", "tox21", "letter_low", "synthie"])
def test_victim_sizes_are_the_published_ones(shared, choice):
    source, victims = configure(choice)
    paths = list(shared.glob(f"victims/*/{source.name}.pt"))
    assert paths
    for path in paths:
        config = torch.load(path, map_location="cpu", weights_only=True)["config"]
        assert victims[path.parent.name] == {"hidden": config["hidden_dim"], "epochs": config["epochs"]}

from pathlib import Path

import pytest
import torch
from hydra import compose, initialize_config_dir
from hydra.utils import instantiate
from omegaconf import OmegaConf

CONF = Path(__file__).parents[2] / "conf"


def configure(choice, *overrides):
    with initialize_config_dir(str(CONF), version_base=None):
        settings = OmegaConf.to_container(compose(overrides=[f"+dataset={choice}", *overrides]).dataset)
    victims = settings.pop("victims")
    return instantiate(settings), victims


@pytest.mark.parametrize("choice", sorted(path.stem for path in (CONF / "dataset").glob("*.yaml")))
def test_every_file_builds_a_source_and_sizes_three_victims(choice):
    source, victims = configure(choice, "dataset.name=given")
    assert (source.name, source.split_seed) == ("given", 42)
    assert all(set(victims[family]) == {"hidden", "epochs"} for family in ("gcn", "gat", "sage"))


@pytest.mark.parametrize("choice", ["mutag", "ptc_fm", "aids", "nci1", "tox21", "letter_low", "synthie"])
def test_victim_sizes_are_the_published_ones(shared, choice):
    source, victims = configure(choice)
    paths = list(shared.glob(f"victims/*/{source.name}.pt"))
    assert paths
    for path in paths:
        config = torch.load(path, map_location="cpu", weights_only=True)["config"]
        assert victims[path.parent.name] == {"hidden": config["hidden_dim"], "epochs": config["epochs"]}

import pytest

from tests import samples
from xsteal.errors import InputError
from xsteal.pipeline import presets
from xsteal.pipeline.config import CONF, resolved

GROUPS = ("attack", "explainer", "surrogate", "defense")
CHOICES = [{group: path.stem} for group in GROUPS for path in sorted((CONF / group).glob("*.yaml"))]
MIXED = [
    {"defense": ["prada", "mask_noise"]},
    {"attack": "active", "surrogate": "paper"},
    {"dataset": "aids", "victim": "gin"},
    {"experiment": "audit", "attack": "boundary"},
]


@pytest.mark.parametrize("choices", [*CHOICES, *MIXED], ids=str)
def test_composing_without_hydra_gives_what_hydra_does(choices):
    typed = [f"{'+' * (group == 'experiment')}{group}={it}".replace("'", "") for group, it in choices.items()]
    assert resolved(presets.compose(choices, {"seed": 3})) == resolved(samples.config(*typed, "seed=3"))


def test_the_audit_leaves_out_what_cannot_apply():
    def grid(**choices):
        return presets.swept(presets.compose({"experiment": "audit", **choices}, {}))

    assert set(grid()["defense"]) == {path.stem for path in (CONF / "defense").glob("*.yaml")}
    assert grid(victim="http") == {"defense": ["none"], "attack": grid()["attack"]}
    assert grid(explainer="none") == {
        "defense": ["none", "label_noise", "plausibility", "prada"],
        "attack": ["active", "active_plausible", "boundary_noexp"],
    }


def test_an_unknown_choice_lists_the_known_ones():
    with pytest.raises(InputError, match="explainer='lime' is none of cam, gnn"):
        presets.compose({"explainer": "lime"}, {})

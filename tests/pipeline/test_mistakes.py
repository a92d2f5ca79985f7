import subprocess
import sys

import pytest
import torch

from xsteal.models import GraphClassifier, save_model

MISTAKES = {
    "atack=shadow": "atack",
    "attack=boundry": "boundary",
    "attack.search.sampels=3": "sampels",
    "+attack.search.sampels=3": "Did you mean attack.search.samples?",
    "+budget.querys=3": "Did you mean budget.queries?",
    "attack.search.p_flip=0.5": "attack.search.p_flip=0.5: Input should be less than 0.5",
    "attack.phase1=false attack.phase2=false": "Turn one of them on",
    "budget.samples=70": "budget.samples=70",
    "budget.samples=0.001": "is under two",
    "budget.queries=0": "budget.queries=0",
    "seed=-1": "seed=-1",
    "victim.epochs=many": "victim.epochs='many'",
    "surrogate.epochs=0": "surrogate.epochs=0",
    "surrogate.arch=mlp": "none of gcn, gat, sage",
    "victim=gat victim.hidden=20": "multiple of 8",
    "device=tpu": "device='tpu'",
    "explainer=none": "needs explanations",
    "explainer=none attack=egsteal_bb": "needs explanations",
    "attack._target_=nowhere.Attack": "cannot be imported",
    "victim.weights=absent.pt": "absent.pt",
    "victim.weights=narrow.pt": "reads 3 node features",
    "victim.weights=narrow.pt victim=gat": "holds a gcn",
    "victim.weights=narrow.pt victim.grid_search=true": "Unset one",
    "budget.trajectory=[0.9]": "beyond samples=0.7",
    "-m paths.data=a,b": "share a folder",
    "paths.victims=absent": "is not a folder",
    "paths.cache=narrow.pt": "paths.cache",
    "+experiment=table1": "Add -m",
    **({} if torch.cuda.is_available() else {"device=cuda": "finds no GPU"}),
}


@pytest.mark.parametrize("typed", MISTAKES)
def test_a_mistake_gets_a_short_message_before_any_training(xsteal, typed):
    save_model(xsteal.folder / "narrow.pt", GraphClassifier("gcn", 3, 16, 2))
    assert xsteal(*typed.split()) != 0
    assert MISTAKES[typed] in xsteal.err
    assert "Traceback" not in xsteal.err
    assert not (xsteal.folder / "cache/victim").exists()


def test_a_data_set_needs_its_name(xsteal):
    assert xsteal("dataset=tu", tiny=False) == 2
    assert "dataset.name=VALUE" in xsteal.err


def test_a_missing_data_set_says_what_to_put_where(xsteal):
    assert xsteal("dataset=aids", "dataset.url=http://127.0.0.1:9", tiny=False) == 2
    assert "data/AIDS/raw" in xsteal.err
    assert xsteal.record()["status"] == "failed"


def test_a_config_file_that_a_built_in_one_would_hide_is_refused(xsteal):
    (xsteal.folder / "mine/attack").mkdir(parents=True)
    (xsteal.folder / "mine/attack/shadow.yaml").write_text("_target_: xsteal.attacks.Shadow")
    assert xsteal("--config-dir=mine", "attack=shadow") == 2
    assert "Rename it" in xsteal.err


def test_help_and_the_top_settings_need_no_torch():
    code = "import sys, xsteal.pipeline.command; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0

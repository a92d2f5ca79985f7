from argparse import Namespace
from functools import partial
from pathlib import Path

import pytest
import torch
from lightning import LightningModule, Trainer
from omegaconf import OmegaConf
from torch.testing import assert_close

from tests import samples
from tests.models import own_modules
from xsteal.errors import InputError
from xsteal.models import CustomVictim, load_model, save_model

GRAPHS = samples.random_graphs(10)
OWN = "tests.models.own_modules"


class Task(LightningModule):
    def __init__(self, hidden, extras=None):
        super().__init__()
        self.save_hyperparameters()
        self.model, self.loss = own_modules.Plain(hidden=hidden), torch.nn.CrossEntropyLoss(torch.ones(3))

    def forward(self, batch):
        return self.model(batch.x, batch.edge_index, batch.batch)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "weights.pt"


def load(path, model=f"{OWN}.Plain", **changes):
    settings = OmegaConf.to_container(OmegaConf.load(samples.CONF / "victim/custom.yaml"))
    assert settings.pop("_target_") == "xsteal.models.CustomVictim"
    return CustomVictim(**settings | {"model": model, "weights": str(path)} | changes).load(GRAPHS, 3, False)


def logits(module):
    return module.eval()(GRAPHS.x, GRAPHS.edge_index, GRAPHS.batch).detach()


@pytest.mark.parametrize("name", ["Plain", "sequential"])
def test_a_class_or_a_function_gets_its_weights_and_saves_them_again(name, path):
    module = getattr(own_modules, name)()
    expected = logits(module)
    torch.save(module.state_dict(), path)
    model = load(path, f"{OWN}.{name}")
    assert_close(model.frozen()(GRAPHS), expected)
    assert model.source_modules == (OWN,)
    save_model(path, model)
    assert_close(load(path, f"{OWN}.{name}")(GRAPHS), expected)
    with pytest.raises(InputError, match="victim=custom"):
        load_model(path)


def test_a_real_lightning_checkpoint_serves_its_module_and_the_one_inside(path):
    extras = [Namespace(lr=1), Path("data"), OmegaConf.create({"a": [1]}), partial(torch.optim.Adam, lr=1)]
    task = Task(hidden=12, extras=extras)
    trainer = Trainer(accelerator="cpu", barebones=True)
    trainer.strategy.connect(task)
    trainer.save_checkpoint(path)
    assert_close(load(path, args={"hidden": 12})(GRAPHS), logits(task.model))
    assert_close(load(path, f"{__name__}.Task", args={"extras": None})(GRAPHS), logits(task.model))
    with pytest.raises(InputError, match=r"victim\.args\.extras=VALUE"):
        load(path, f"{__name__}.Task")


def test_objects_in_a_file_are_never_made(path):
    marker, state = path.with_name("ran"), own_modules.Plain().state_dict()

    class Touch:
        def __reduce__(self):
            return open, (str(marker), "w")

    torch.save({"state_dict": state, "pytorch-lightning_version": "2.5", "callbacks": Touch()}, path)
    assert_close(load(path).pyg_state_dict(), dict(state))
    for contents in (torch.nn.Linear(1, 1), {"state_dict": state, "more": Touch()}):
        torch.save(contents, path)
        with pytest.raises(InputError, match=r"unpickling.*model\.state_dict\(\)"):
            load(path)
    assert not marker.exists()


def test_of_two_copies_in_a_file_one_must_be_chosen(path):
    modules = torch.nn.ModuleDict({"model": own_modules.Plain(), "ema": own_modules.Plain()})
    torch.save(modules.state_dict(), path)
    with pytest.raises(InputError, match=r"'ema\.', 'model\.'"):
        load(path)
    assert_close(load(path, prefix="model.")(GRAPHS), logits(modules.model))


def test_all_that_is_wrong_with_weights_and_module_comes_in_one_error(path):
    state = own_modules.Plain().state_dict() | {"spare": torch.ones(1), "norm.bias": torch.full((8,), torch.nan)}
    del state["conv1.bias"]
    torch.save(state, path)
    with pytest.raises(InputError) as error:
        load(path, args={"outputs": 4})
    for part in ("lacks conv1.bias", "spare to spare", "head.bias is (3,) for (4,)", "NaN in norm.bias", "4 classes"):
        assert part in str(error.value)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": f"{OWN}.Absent"}, "cannot be imported"),
        ({"model": "builtins.dict"}, "gives a dict"),
        ({"args": {"width": 3}}, "unexpected keyword argument 'width'"),
    ],
)
def test_a_module_that_cannot_be_built_is_refused(path, changes, message):
    torch.save(own_modules.Plain().state_dict(), path)
    with pytest.raises(InputError, match=message):
        load(path, **changes)


def test_the_content_follows_weights_class_and_arguments(path):
    def content(*model, **changes):
        return repr(load(path, *model, **changes).content())

    torch.save(own_modules.Plain().state_dict(), path)
    first = content()
    assert content() == first
    others = [content(f"{OWN}.NoMessages"), content(args={"hidden": 8})]
    torch.save(own_modules.Plain().state_dict(), path)
    assert len({first, content(), *others}) == 4

"""Whole runs against `xsteal-serve`."""

import re
import signal
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from tests.pipeline.conftest import QUICK_ATTACK, VICTIM
from xsteal.remote.transport import Transport

SERVICE = ["explainer=random", "defense=[label_noise,prada,mask_noise]", "seed=1"]
ATTACK = ["attack=active", "budget.queries=120", "seed=1", *QUICK_ATTACK]
TOKEN = "not-a-real-token"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The settings that it prints."""
    folder, program = tmp_path_factory.mktemp("served"), Path(sys.executable).with_name("xsteal-serve")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XSTEAL_TOKEN", TOKEN)
        with subprocess.Popen(
            [program, *VICTIM, *SERVICE, "port=0"], stdout=subprocess.PIPE, text=True, cwd=folder
        ) as it:
            try:
                yield [*re.findall(r"victim\S*=\S+", it.stdout.readline()), "dataset.graphs=100", "device=cpu"]
            finally:
                it.send_signal(signal.SIGTERM)
    assert {path.name for path in folder.iterdir()} == {"cache"}


def test_an_attack_through_http_gives_the_same_record(xsteal, served):
    assert any("//127.0.0.1:" in setting for setting in served)
    assert xsteal(*served, *ATTACK, "hydra.run.dir=remote", "wandb.mode=offline", tiny=False) == 0, xsteal.err
    assert xsteal(*VICTIM, *SERVICE, *ATTACK, "surrogate.arch=gin", "surrogate.encode=true", tiny=False) == 0
    remote, local = xsteal.record("remote"), xsteal.record()
    for name in ("queries", "explanations", "refusals", "n_train", "learnt_from", "accuracy", "surrogate_arch"):
        assert remote[name] == local[name]
    for name in ("surrogate.pt", "labelled.pt"):
        assert (xsteal.folder / "remote" / name).read_bytes() == (xsteal.folder / "run" / name).read_bytes()
    assert (remote["fidelity_to"], local["fidelity_to"]) == ("service", "undefended victim")
    assert (remote["evaluation_queries"], remote["fidelity_all"], remote["private"]) == (20, None, True)
    assert local["defense"] == "label_noise+mask_noise+prada"
    assert not any(TOKEN.encode() in path.read_bytes() for path in xsteal.folder.rglob("*") if path.is_file())


def test_an_interrupted_run_resumes_without_asking_again(xsteal, served, monkeypatch):
    send, bodies = Transport.send, []

    def flaky(self, path, body, limit):
        if body is not None and len(bodies) == 2 and not (xsteal.folder / "once").exists():
            (xsteal.folder / "once").touch()
            raise KeyboardInterrupt
        bodies.extend([body] if body else [])
        return send(self, path, body, limit)

    monkeypatch.setattr(Transport, "send", flaky)
    with pytest.raises(KeyboardInterrupt):
        xsteal(*served, *ATTACK, tiny=False)
    assert xsteal(*served, *ATTACK, tiny=False) == 0
    assert len(bodies) == len(set(bodies)) == 1 + len(pd.read_csv(xsteal.folder / "run/trajectory.csv"))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (["attack=shadow"], "needs budget.queries"),
        (["attack=active", "defense=prada"], "defences belong to the service"),
        (["attack=active", "explainer=cam"], "the service explains"),
        (["attack=active", "victim.version=other"], "other"),
        (["attack=active", "victim.url='http://me:hunter2@127.0.0.1:1'"], "no credentials"),
    ],
)
def test_mistakes_are_told_before_any_query(xsteal, served, mistake, message):
    assert xsteal(*served, *mistake, tiny=False) == 2
    assert message in xsteal.err
    assert "hunter2" not in xsteal.err + str(xsteal.record())
    assert not list(xsteal.folder.glob("cache/answers/*/*"))

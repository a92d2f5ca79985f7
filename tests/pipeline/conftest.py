import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hydra.core.global_hydra import GlobalHydra

from xsteal.pipeline import command

VICTIM = ["dataset.graphs=100", "victim.epochs=25", "victim.lr=0.01", "device=cpu"]
TINY = [*VICTIM, "surrogate.epochs=5", "surrogate.reference_nodes=null"]
QUICK_ATTACK = ["attack.rounds=3", "attack.climb.steps=2", "surrogate.epochs=2", "surrogate.reference_nodes=null"]


class Runner:
    """Runs `xsteal-run` on a tiny data set, in a folder of its own."""

    def __init__(self, folder, monkeypatch, capsys):
        self.folder, self.monkeypatch, self.capsys = folder, monkeypatch, capsys

    def arguments(self, overrides, tiny=True):
        given = {override.partition("=")[0] for override in overrides}
        defaults = [*TINY * tiny, "wandb.mode=disabled", "hydra.run.dir=run"]
        flags = [override for override in overrides if override.startswith("-")]
        rest = [override for override in overrides if override not in flags]
        return [*flags, *rest, *(override for override in defaults if override.partition("=")[0] not in given)]

    def __call__(self, *overrides, tiny=True):
        """In this process, which has imported torch already. Returns the exit status; `out` and `err` keep the text."""
        self.monkeypatch.setattr(sys, "argv", ["xsteal-run", *self.arguments(overrides, tiny)])
        try:
            command.run()
            status = 0
        except SystemExit as exit:
            status = exit.code
        finally:
            GlobalHydra.instance().clear()
        self.out, self.err = self.capsys.readouterr()
        if isinstance(status, str):
            status, self.err = 1, self.err + status
        return status

    def start(self, *overrides):
        """As a process of its own."""
        program = Path(sys.executable).with_name("xsteal-run")
        return subprocess.Popen(
            [program, *self.arguments(overrides)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background shell ignores it.
            text=True,
        )

    def record(self, folder="run"):
        return json.loads((self.folder / folder / "result.json").read_text())

    def records(self, sweep):
        return {
            path.parent.name: self.record(path.parent)
            for path in (self.folder / "multirun" / sweep).glob("*/result.json")
        }

    @staticmethod
    def timeless(record):
        return {name: value for name, value in record.items() if not name.startswith("seconds_")}


@pytest.fixture
def xsteal(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return Runner(tmp_path, monkeypatch, capsys)

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from xsteal.pipeline.store import Entry, Store

MY_ATTACK = """
from helper import COUNT
from xsteal.attacks import Attack, ask, shuffled

class First(Attack):
    skip: int

    def run(self, oracle, shadow, size, rng):
        return ask(oracle, shadow, shuffled(shadow, rng)[self.skip :][:COUNT])
"""


def test_jobs_that_ask_at_once_compute_once(tmp_path):
    calls = []

    def make():
        calls.append(time.sleep(0.1))
        return Entry({"x": torch.arange(3)}, {"n": 1})

    with ThreadPoolExecutor(4) as pool:
        entries = list(pool.map(lambda _: Store(tmp_path, torch.device("cpu")).fetch("stage", "key", make), range(4)))
    assert len(calls) == 1
    assert all(entry.tensors["x"].tolist() == [0, 1, 2] and entry.info == {"n": 1} for entry in entries)


def test_a_file_cut_short_is_made_again(tmp_path):
    store = Store(tmp_path, torch.device("cpu"))
    store.fetch("stage", "key", lambda: Entry({"x": torch.zeros(99)}))
    (path,) = tmp_path.glob("stage/*.safetensors")
    path.write_bytes(path.read_bytes()[:-9])
    assert store.fetch("stage", "key", lambda: Entry(info={"again": True})).info == {"again": True}


def test_an_attack_from_outside_runs_and_is_never_stale(xsteal, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    (xsteal.folder / "mine/attack").mkdir(parents=True)
    (xsteal.folder / "mine/attack/first.yaml").write_text("_target_: my_attack.First\nskip: 1")
    (xsteal.folder / "my_attack.py").write_text(MY_ATTACK)
    code = set()
    for count in (5, 8):
        (xsteal.folder / "helper.py").write_text(f"COUNT = {count}")
        process = xsteal.start("--config-dir=mine", "attack=first")
        assert process.wait() == 0, process.stdout.read()
        assert (xsteal.record()["attack"], xsteal.record()["queries"]) == ("first", count)
        code.add(xsteal.record()["config.attack.code"])
    assert len(code) == 2


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_run_killed_while_it_trains_fails_and_leaves_the_store_usable(xsteal, number):
    """The lock of the surrogate's stage appears once Lightning has trained the victim and is about to go again."""
    process = xsteal.start("-m", "name=killed", "surrogate.epochs=100000", "seed=0,1")
    while process.poll() is None and not list(xsteal.folder.glob("cache/surrogate/*.lock")):
        time.sleep(0.05)
    time.sleep(0.5)
    process.send_signal(number)
    assert process.wait(timeout=20) in (128 + number, -number)
    assert not xsteal.records("killed")
    assert ("2 of 2 jobs unfinished" in process.stdout.read()) == (number != signal.SIGKILL)
    assert xsteal() == 0
    assert xsteal.out.count("from the store") == 2

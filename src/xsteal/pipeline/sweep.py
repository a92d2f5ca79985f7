"""A sweep's folder and its jobs' folders, named by what they hold so that running it again finds them."""

import hashlib
import json
import re
import shlex
import sys
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import Path
from typing import Any, ClassVar

from filelock import FileLock
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

from xsteal import record
from xsteal.pipeline.config import INCIDENTAL, if_equal, is_incidental, overridden, without_secrets

Plan = dict[str, dict[str, str]]

_SPELT_OUT = ("dataset", "victim", "explainer", "attack", "defense", "seed")


def _defining(overrides: Iterable[str]) -> dict[str, str]:
    return without_secrets({name: it for name, it in overridden(overrides).items() if not is_incidental(name)})


def _tag(settings: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps(settings, sort_keys=True).encode()).hexdigest()[:8]


def sweep_name(name: object, overrides: Iterable[str]) -> str:
    return f"sweep-{_tag(_defining(overrides))}" if name is None else str(name)


def job_name(overrides: Iterable[str]) -> str:
    """Such as aids-gcn-boundary-seed0, and a hash of any other settings."""
    settings = _defining(overrides)
    words = ["seed" * (name == "seed") + settings[name] for name in _SPELT_OUT if name in settings]
    plain = [re.sub(r"\W", "_", word) for word in words]
    is_complete = words and plain == words and settings.keys() <= set(_SPELT_OUT)
    return "-".join(plain if is_complete else [*plain, _tag(settings)])


def register_resolvers() -> None:
    # Cached, like Hydra's `now`, so that each job keeps the name worked out from the whole sweep's overrides.
    OmegaConf.register_new_resolver("sweep_name", sweep_name, replace=True, use_cache=True)
    OmegaConf.register_new_resolver("job_name", job_name, replace=True)
    OmegaConf.register_new_resolver("if_equal", if_equal, replace=True)


class Sweep(Callback):
    """Writes down which jobs a sweep should have, and ends it with a list of those that failed."""

    under_way: ClassVar["Sweep | None"] = None

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        jobs = _jobs(config)
        self.folder, self.jobs = Path(config.hydra.sweep.dir), {job_name(job): job for job in jobs}
        if len(self.jobs) < len(jobs):
            sys.exit(
                f"Error: two jobs would share a folder. Repeat no value, and sweep none of {', '.join(INCIDENTAL)}."
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        self.earlier = self._change_plan(lambda plan: plan | {name: _defining(job) for name, job in self.jobs.items()})
        for name in self.jobs:
            (self.folder / name / record.FAILURE).unlink(missing_ok=True)
        Sweep.under_way = self

    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        Sweep.under_way = None
        failures = {name: reason for name in self.jobs if (reason := _failure(self.folder / name))}
        report = f"xsteal-report {shlex.quote(str(self.folder))}"
        print(f"{len(self.jobs) - len(failures)} of {len(self.jobs)} jobs finished. Next: {report}")
        if failures:
            lines = [f"  {name}: {reason}" for name, reason in failures.items()]
            sys.exit("\n".join([f"{len(failures)} failed:", *lines]))

    def on_cut_short(self) -> None:
        """Hydra has no such hook. It is called after a signal, a worker's death or a misspelt name."""
        Sweep.under_way, new = None, self.jobs.keys() - self.earlier.keys()
        if not any((self.folder / name).exists() for name in new):  # They never began, so they are not missing.
            self._change_plan(lambda plan: {name: job for name, job in plan.items() if name not in new})
        if any((self.folder / name).exists() for name in self.jobs):
            left = sum(bool(_failure(self.folder / name)) for name in self.jobs)
            print(
                f"The sweep stopped with {left} of {len(self.jobs)} jobs unfinished. "
                "The same command goes on from here. If a worker ran out of memory, run fewer at a time.",
                file=sys.stderr,
            )

    def _change_plan(self, change: Callable[[Plan], Plan]) -> Plan:
        """Returns the plan as it was."""
        path = self.folder / record.PLAN
        with FileLock(path.with_suffix(".lock")):
            plan = json.loads(path.read_bytes()) if path.exists() else {}
            record.write_json(path, change(plan))
        return plan


def _jobs(config: DictConfig) -> list[list[str]]:
    """Each job's overrides, as Hydra's sweeper makes them: the command line wins over a preset's `params`."""
    preset = [f"{name}={values}" for name, values in (config.hydra.sweeper.get("params") or {}).items()]
    choices = {}
    for override in OverridesParser.create().parse_overrides([*preset, *config.hydra.overrides.task]):
        is_swept, name = override.is_sweep_override(), override.get_key_element()
        values = override.sweep_string_iterator() if is_swept else [override.get_value_element_as_str()]
        choices[name] = [f"{name}={value}" for value in values]
    return [list(job) for job in product(*choices.values())]


def _failure(folder: Path) -> str | None:
    if (folder / record.FAILURE).exists():
        return (folder / record.FAILURE).read_text(encoding="utf-8").partition("\n")[0]
    return None if (folder / record.RESULT).exists() else "It left no record: it was killed, or never ran."

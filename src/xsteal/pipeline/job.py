"""One Hydra job: a run, its record and its W&B run, whether it succeeds or fails."""

import sys
import traceback
from pathlib import Path
from typing import Any

from hydra.conf import HydraConf
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from xsteal import record
from xsteal.errors import InputError
from xsteal.pipeline.config import CONF, Config, overridden
from xsteal.pipeline.summary import summary
from xsteal.record import Record


def job(composed: DictConfig) -> None:
    """In a sweep, a failure is shown and recorded, and the other jobs go on. Alone, it ends the command."""
    hydra = HydraConfig.get()
    folder, in_sweep, config = Path(hydra.runtime.output_dir), hydra.mode == RunMode.MULTIRUN, None
    identity = _identity(composed, hydra)
    try:
        _check_usage(hydra)
        config = Config.parse(composed, in_sweep)
        identity = config.identity(identity)
        result = _attempt(config, hydra, identity, folder)
    except Exception as error:
        _reraise_signal(error)
        result = _record_failure(error, identity, folder)
        if not in_sweep:
            sys.exit(2 if isinstance(error, InputError) else 1)
    if result is not None and config is not None:
        _track(config, result, folder, folder.parent if in_sweep else None)


def _attempt(config: Config, hydra: HydraConf, identity: Record, folder: Path) -> Record | None:
    """The new record, or None if a sweep has one for this very job already."""
    # Imported only now, so that `--help` need not wait for torch, nor a bad setting for the rest.
    from xsteal.pipeline.experiment import Experiment

    experiment = Experiment.build(config, overridden(hydra.overrides.task))

    from xsteal.pipeline.outputs import record_of, write_outputs
    from xsteal.pipeline.run import provenance, run

    identity = identity | provenance(experiment)
    earlier = _finished(folder)
    if hydra.mode == RunMode.MULTIRUN and earlier is not None and earlier.get("fingerprint") == identity["fingerprint"]:
        print(f"{folder.name}: finished before, skipped")
        return None
    outcome = run(experiment)
    result = record_of(experiment, outcome, identity)
    write_outputs(folder, result, outcome)
    (folder / record.FAILURE).unlink(missing_ok=True)
    print(summary(result, outcome.computed, folder), flush=True)
    return result


def _reraise_signal(error: BaseException | None) -> None:
    """A signal that arrives as a Numba kernel returns comes out as the cause of a SystemError. It is no failure."""
    while error is not None:
        if isinstance(error, SystemExit | KeyboardInterrupt):
            raise error from None
        error = error.__cause__


def _identity(composed: DictConfig, hydra: HydraConf) -> dict[str, Any]:
    """What can be said of a run even if its settings are wrong."""
    names = {group: hydra.runtime.choices.get(group) for group in record.GROUPS}
    if names["dataset"] == "tu" and "name" in composed.dataset:
        names["dataset"] = str(composed.dataset.name)
    return names | {"defense": str(names["defense"]), "seed": composed.get("seed")}


def _check_usage(hydra: HydraConf) -> None:
    """Refuse what Hydra would silently get wrong."""
    if hydra.mode == RunMode.RUN and hydra.sweeper.get("params"):
        raise InputError("This experiment is a sweep. Add -m: xsteal-run -m +experiment=NAME.")
    chosen = [f"{group}/{name}.yaml" for group, name in hydra.runtime.choices.items()]
    for source in hydra.runtime.config_sources:
        for name in chosen if source.provider == "command-line" else ():
            if (own := Path(source.path) / name).exists() and (CONF / name).exists() and not own.samefile(CONF / name):
                raise InputError(f"{own} has the name of a built-in file, which would be used instead. Rename it.")


def _finished(folder: Path) -> Record | None:
    try:
        earlier = record.read_record(folder)
    except InputError:
        return None
    return earlier if earlier is not None and earlier["status"] == "ok" else None


def _record_failure(error: Exception, identity: Record, folder: Path) -> Record | None:
    """Show the failure and write it down, though never over an earlier success."""
    is_users = isinstance(error, InputError)
    message = str(error) if is_users else f"{type(error).__name__}: {error}"
    details = "" if is_users else traceback.format_exc()
    print(f"{details}Error: {message}", file=sys.stderr, flush=True)
    (folder / record.FAILURE).write_text(f"{message}\n\n{details}", encoding="utf-8")
    if _finished(folder):
        return None
    result = record.new_record("failed", identity | {"error": message})
    record.write_json(folder / record.RESULT, result)
    return result


def _track(config: Config, result: Record, folder: Path, sweep: Path | None) -> None:
    """The record is safe on disk by now, so trouble with W&B is no reason to fail."""
    if config.wandb.mode == "disabled":
        return
    from wandb.errors import Error

    from xsteal.report.tracking import log_run

    group = sweep.name if sweep else config.name and str(config.name)
    try:
        log_run(folder, result, sweep or folder, group=group, **dict(config.wandb))
    except (Error, OSError) as error:
        print(f"Warning: the run was not logged to W&B: {error}", file=sys.stderr)

"""`xsteal-run` and `xsteal-serve`."""

import gc
import os
import re
import signal
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig

from xsteal.errors import InputError
from xsteal.pipeline.config import CONF, overridden
from xsteal.pipeline.job import job
from xsteal.pipeline.sweep import Sweep, register_resolvers

_PATH_SETTINGS = re.compile(r"paths\.\w+|victim\.weights|dataset\.(path|split_file)|hydra\.(run|sweep)\.dir")
_NAME_SETTINGS = ("dataset.name", "dataset.target", "dataset.split_column")


def main() -> None:
    _as_process(run)


def main_serve() -> None:
    _as_process(serve)


def _as_process(command: Callable[[], None]) -> None:
    signal.signal(signal.SIGTERM, _terminate)
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # torch's idle threads would spin on the kernels' cores.
    gc.set_threshold(200_000)  # torch and Lightning import a million lasting objects, which it would keep scanning.
    sys.path.append(str(Path.cwd()))  # for a user's own classes
    try:
        command()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        gc.freeze()  # Spares the exit one more scan.


def run() -> None:
    try:
        _with_hydra("config", job)
    finally:
        if Sweep.under_way is not None:
            Sweep.under_way.on_cut_short()


def serve() -> None:
    _with_hydra("serve", _serve)


def _with_hydra(name: str, task: Callable[[DictConfig], None]) -> None:
    register_resolvers()
    sys.argv[1:] = map(_quoted, sys.argv[1:])
    hydra.main(config_path=str(CONF), config_name=name, version_base="1.3")(task)()


def _serve(composed: DictConfig) -> None:
    from xsteal.pipeline.experiment import Experiment  # `--help` need not wait for torch.
    from xsteal.pipeline.serving import Hosting

    try:
        hosting, config = Hosting.parse(composed)
        hosting.serve(Experiment.build(config, overridden(HydraConfig.get().overrides.task)))
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)


def _terminate(number: int, _: object) -> None:
    """Unwind and exit. Python drops an exception raised inside a finaliser, so a timer makes sure."""
    timer = threading.Timer(10, os._exit, [128 + number])
    timer.daemon = True
    timer.start()
    sys.exit(128 + number)


def _quoted(argument: str) -> str:
    """A path or name with characters that Hydra's grammar lacks, such as ~, é or brackets, put in quotes."""
    name, _, value = argument.partition("=")
    if (is_path := _PATH_SETTINGS.fullmatch(name)) or name in _NAME_SETTINGS:
        try:
            OverridesParser.create().parse_overrides([argument])
        except HydraException:
            text = str(Path(value).expanduser()) if is_path else value
            return f"{name}={QuotedString(text, Quote.single).with_quotes()}"
    return argument

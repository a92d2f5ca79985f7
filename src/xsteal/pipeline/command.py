"""`xsteal-run`."""

import gc
import os
import signal
import sys
from pathlib import Path

import hydra

from xsteal.pipeline.config import CONF
from xsteal.pipeline.job import job
from xsteal.pipeline.sweep import register_resolvers


def main() -> None:
    """Set the process up, and `run`."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # torch's idle threads would spin on the kernels' cores.
    gc.set_threshold(200_000)  # torch and Lightning import a million lasting objects, which it would keep scanning.
    sys.path.append(str(Path.cwd()))  # for a user's own classes
    try:
        run()
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    finally:
        gc.freeze()  # Spares the exit one more scan.


def run() -> None:
    register_resolvers()
    hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")(job)()

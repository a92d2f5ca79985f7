"""Time whole `xsteal-run` commands, each in a new process, from an empty store unless it says otherwise."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from experiments.bench.options import parser_with_paths


def timed(title: str, folder: str, *arguments: str, status: int = 0) -> None:
    """Run in `folder`, which holds the store, and print the wall time and the peak of resident memory."""
    log, start = Path(folder) / "log", time.perf_counter()
    with log.open("w") as output:
        command = [Path(sys.executable).with_name("xsteal-run"), *arguments]
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, outcome, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(outcome) != status:
        sys.exit(log.read_text())
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"{title:44}{time.perf_counter() - start:7.1f} s{megabytes:7.0f} MB", flush=True)


def main() -> None:
    options = parser_with_paths(__doc__).parse_args()
    data = f"paths.data='{options.data}'"
    with TemporaryDirectory() as folder:  # Numba compiles on first use, once for an installation.
        timed(
            "(warm-up)",
            folder,
            "-m",
            "victim=gcn,gat",
            "victim.epochs=20",
            "surrogate.epochs=1",
            "attack=boundary_phase2",
        )
        timed("--help", folder, "--help")
        timed("A misspelt option", folder, "atack=shadow", status=1)
        timed("An impossible value", folder, "attack.search.samples=0", status=2)
        timed("The default run", folder)
    for dataset, victim in (("aids", "gcn"), ("nci1", "gcn"), ("tox21", "gat")) if options.victims else ():
        with TemporaryDirectory() as folder:
            arguments = f"dataset={dataset}", f"victim={victim}", data, f"paths.victims='{options.victims}'"
            timed(f"{dataset}/{victim}, ready victim", folder, *arguments)
            timed(f"{dataset}/{victim}, wholly in the store", folder, *arguments)
    for dataset in ("aids", "synthie") if options.victims else ():
        for explainer, queries in (("none", 5000), ("cam", 2000)):
            with TemporaryDirectory() as folder:
                arguments = f"dataset={dataset}", f"explainer={explainer}", data, f"paths.victims='{options.victims}'"
                timed(f"{dataset}/active/{explainer}", folder, *arguments, "attack=active", f"budget.queries={queries}")
    with TemporaryDirectory() as folder:
        timed("tox21/gat, from nothing", folder, "dataset=tox21", "victim=gat", data)


if __name__ == "__main__":
    main()

"""`xsteal-report`."""

import argparse
import sys
import textwrap
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from xsteal.errors import InputError
from xsteal.report.runs import load_runs


def main(arguments: Sequence[str] | None = None) -> None:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.out is None and len(options.sweeps) > 1:
        parser.error("with several sweeps, say where the report goes: --out FOLDER")
    try:
        _report(options)
    except (InputError, OSError) as error:
        parser.exit(2, f"Error: {error}\n")
    except KeyboardInterrupt:
        sys.exit(130)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="xsteal-report",
        description="Write report.html, results.csv, tables and figures. It needs no account and no network.",
    )
    parser.add_argument("sweeps", metavar="SWEEP", type=Path, nargs="+", help="a sweep's folder, or a single run's")
    parser.add_argument("--out", metavar="FOLDER", type=Path, help="where to write (default: the one SWEEP)")
    parser.add_argument("--wandb", action="store_true", help="also log the tables and charts as a W&B summary run")
    parser.add_argument("--project", default="xsteal", help="that run's W&B project (default: %(default)s)")
    parser.add_argument("--entity", help="that run's W&B user or team")
    return parser


def _report(options: argparse.Namespace) -> None:
    runs, out = load_runs(options.sweeps), options.out or options.sweeps[0]

    from xsteal.report import writing  # Only now, so that `--help` and a wrong folder need not wait for matplotlib.

    sections = writing.write_report(runs, out)
    if verdict := writing.verdict_in(sections):
        print("\n".join(textwrap.fill(line, 100) for line in verdict.splitlines()), end="\n\n")
    count = Counter(run["status"] for run in runs)
    print(f"{count['ok']} finished, {count['failed']} failed, {count['missing']} missing. Open {out / writing.PAGE}")
    if options.wandb:
        from xsteal.report.summary_run import log_report

        log_report(sections, out, writing.title(runs), project=options.project, entity=options.entity)

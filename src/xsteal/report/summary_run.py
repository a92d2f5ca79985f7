"""A report, as a W&B run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import wandb
from wandb.errors import Error

from xsteal.errors import InputError
from xsteal.report.document import Section, Table
from xsteal.report.tracking import open_run
from xsteal.report.writing import FIGURES, RESULTS


def log_report(sections: Sequence[Section], out: Path, group: str, **options: Any) -> None:
    """Log the results, tables and charts of the report in `out`, but no drawing of a graph."""
    try:
        with open_run(out, "auto", name=f"{group}-report", group=group, job_type="report", **options) as run:
            logged: dict[str, Any] = {"results": wandb.Table(dataframe=pd.read_csv(out / RESULTS))}
            for section in sections:
                logged |= {f"tables/{table.name}": _table(table) for table in section.tables}
                for plot in section.plots:
                    if not plot.shows_graphs:
                        logged[f"figures/{plot.name}"] = wandb.Image(str(out / FIGURES / f"{plot.name}.png"))
            run.log(logged)
    except Error as error:
        raise InputError(f"The report is written, but was not logged to W&B: {error}") from None


def _table(table: Table) -> wandb.Table:
    header, *rows = ([", ".join(entry.lines) for entry in row] for row in (table.header, *table.rows))
    return wandb.Table(columns=list(header), data=rows)

"""The tables that lie beside a run's record."""

from collections.abc import Sequence

import pandas as pd

from xsteal.errors import InputError
from xsteal.report.runs import Run


def read_tables(runs: Sequence[Run], name: str, columns: list[str]) -> pd.DataFrame:
    """These numeric columns of each run's file of that name, one run under another."""
    tables = []
    for run in runs:
        try:
            tables.append(pd.read_csv(run.folder / name, usecols=columns, dtype=float))
        except ValueError as error:
            raise InputError(f"{run.folder / name} is damaged ({error}). Delete it, or the job's folder.") from None
    return pd.concat(tables, ignore_index=True)

"""Some boundary pairs of each data set, drawn."""

from collections.abc import Iterator, Sequence
from pickle import UnpicklingError

from xsteal import record
from xsteal.errors import InputError
from xsteal.report.cells import Method, Subject
from xsteal.report.document import Plot, Section
from xsteal.report.names import rank
from xsteal.report.runs import Run, grouped

_NEEDED = (record.PICTURE, record.LABELLED_TABLE, record.LABELLED_GRAPHS)  # A run with pairs to draw has all three.


def sections(runs: Sequence[Run]) -> Iterator[Section]:
    drawable = [run for run in runs if run.ok and all((run.folder / name).exists() for name in _NEEDED)]
    datasets = grouped(sorted(drawable, key=lambda run: rank("dataset", run["dataset"])), lambda run: run["dataset"])
    plots = [_plot(number, max(same, key=_interest)) for number, same in enumerate(datasets.values(), start=1)]
    lead = "Each drawing lays a shadow graph over its edited copy, which the victim labels differently."
    yield Section("pairs", "Boundary pairs", lead, [plot for plot in plots if plot])


def _interest(run: Run) -> tuple[bool, ...]:
    """Only Phase 2 asks for explanations, and a run with both phases shows most."""
    return run["pairs_phase2"] > 0, run["explainer"] not in ("none", "random"), run["pairs_phase1"] > 0


def _plot(number: int, run: Run) -> Plot | None:
    from xsteal.report.pairs import draw_pairs  # It imports torch, which nothing else in a report needs.

    try:
        figure = draw_pairs(run.folder)
    except (RuntimeError, ValueError, EOFError, UnpicklingError):
        raise InputError(f"{run.folder} has a damaged labelled set. Delete its {record.LABELLED_GRAPHS}.") from None
    caption = (
        f"{Subject(run['dataset'], run['victim'], '')}: {Method(run['attack'], run['explainer'])}, seed {run['seed']}."
    )
    return None if figure is None else Plot(f"pairs_{number}", caption, figure, shows_graphs=True)

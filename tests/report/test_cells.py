import pytest
from scipy.stats import ttest_rel

from tests.report.sweeps import SHADOW, runs_of, seeds
from xsteal.report.cells import cells_of
from xsteal.report.paired import Verdict, difference


def test_an_attack_without_explanations_counts_once(tmp_path):
    jobs = [job for name in ("gnn", "pg") for job in seeds(0.6, 0.8, explainer=name, **SHADOW)]
    jobs[0]["config.explainer.steps"] = 100
    runs = runs_of(tmp_path, jobs)
    (cell,) = cells_of(runs)
    assert (len(runs), cell.method.explainer, cell.values("fidelity")) == (2, "none", [0.6, 0.8])


@pytest.mark.parametrize(
    ("field", "first", "second"),
    [("config.surrogate.lr", 0.1, 0.2), ("config.attack.search.carry", 1, 5), ("victim_digest", "a", "b")],
)
def test_unlike_runs_stay_apart_and_say_why(tmp_path, field, first, second):
    cells = cells_of(runs_of(tmp_path, [{field: first, "seed": 0}, {field: second, "seed": 1}]))
    name = field.removeprefix("config.")
    assert [cell.subject.variant + cell.method.variant for cell in cells] == [f"{name}={first}", f"{name}={second}"]


def test_a_cell_names_the_seeds_that_its_mean_lacks(tmp_path):
    jobs = [*seeds(0.8, None), {"seed": 2, "status": "failed"}, {"seed": 3, "status": "missing"}]
    (cell,) = cells_of(runs_of(tmp_path, jobs, "table1"))
    assert (cell.mean("fidelity"), cell.gaps("fidelity")) == (0.8, "1 failed, 1 missing, 1 undefined")


@pytest.mark.parametrize(
    ("ours", "reach", "verdict"),
    [
        ((0.80, 0.91, 0.69), 0.02, Verdict.CLEAR),
        ((0.40, 0.51, 0.29), 0.02, Verdict.CLEAR),
        ((0.80, 0.91, 0.69), 0.15, Verdict.TEST_NOISE),
        ((0.99, 0.71, 0.60), 0.02, Verdict.SEED_NOISE),
        ((0.60, 0.70, 0.50), 0.02, Verdict.SEED_NOISE),
        ((0.99,), 0.02, Verdict.ONE_SEED),
    ],
)
def test_verdicts(tmp_path, ours, reach, verdict):
    shadow, boundary = cells_of(
        runs_of(tmp_path, seeds(*ours, reach=reach) + seeds(0.6, 0.7, 0.5, reach=reach, **SHADOW))
    )
    assert difference(boundary, shadow).verdict is verdict


def test_the_interval_is_a_paired_t_interval(tmp_path):
    ours, theirs = (0.9, 0.7, 0.85), (0.6, 0.65, 0.5)
    shadow, boundary = cells_of(runs_of(tmp_path, seeds(*ours)[::-1] + seeds(*theirs, 0.1, **SHADOW)))
    found = difference(boundary, shadow)
    expected = tuple(ttest_rel(ours, theirs).confidence_interval())
    assert (found.mean - found.margin, found.mean + found.margin) == pytest.approx(expected)

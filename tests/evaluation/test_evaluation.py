from functools import cache

import numpy as np
import pytest
import torch
from scipy.stats import binom
from sklearn.metrics import balanced_accuracy_score

from tests import samples
from xsteal.data import Dataset, Split
from xsteal.evaluation import explanation_figures, fidelity, inherited_agreement, margins, warnings_for
from xsteal.explainers import Explainer
from xsteal.oracle import Masks
from xsteal.randomness import Stream
from xsteal.service import BlackBox

GRAPHS = samples.random_graphs(90)
VICTIM = samples.victim(GRAPHS)
SPLIT = Split(*torch.arange(90).split([20, 30, 40]))
DATASET = Dataset(GRAPHS, torch.arange(90) % 2, 2)


@cache
def interval(sizes, hits):
    victim = torch.arange(len(sizes)).repeat_interleave(torch.tensor(sizes))
    agrees = torch.cat([torch.arange(size) < right for size, right in zip(sizes, hits, strict=True)])
    return fidelity(victim, victim + ~agrees)


@pytest.mark.parametrize("common", [14, 200])
@pytest.mark.parametrize("rates", [(0.5, 0.5), (0.7, 0.95), (0.8, 0.99), (0.93, 1), (0.99, 0.99), (1, 0.9), (1, 1)])
def test_the_interval_covers_the_truth_95_times_in_100(common, rates):
    chances = np.outer(binom.pmf(range(15), 14, rates[0]), binom.pmf(range(common + 1), common, rates[1]))
    covered = 0
    for hits in map(tuple, np.argwhere(chances > 1e-6).tolist()):
        got = interval((14, common), hits)
        assert 0 <= got.low <= got.value <= got.high <= 1
        covered += chances[hits] * (got.low <= np.mean(rates) <= got.high)
    assert covered >= 0.95


def test_the_interval_keeps_its_width_when_every_graph_agrees():
    got = interval((14, 1620), (14, 1620))
    assert (got.value, got.high) == (1, 1)
    assert got.low == pytest.approx((1 + 0.025 ** (1 / 14)) / 2, abs=1e-4)


def test_classes_that_the_victim_never_predicts_do_not_count():
    assert fidelity(torch.tensor([0, 0, 0, 0, 3]), torch.tensor([0, 0, 0, 1, 4])).value == 0.375


@samples.cpu_and_cuda
def test_the_judges_figures_equal_scikit_learns(where):
    surrogate = samples.victim(GRAPHS, seed=1)
    theirs, ours = VICTIM.predict(GRAPHS), surrogate.predict(GRAPHS)
    dataset = Dataset(GRAPHS.to(where), DATASET.labels.to(where), 2)
    judge = samples.judge(VICTIM.frozen().to(where), dataset, Split(*(part.to(where) for part in vars(SPLIT).values())))
    got, test, unseen = judge.surrogate_figures(surrogate.to(where)), SPLIT.test, torch.cat([SPLIT.test, SPLIT.train])
    assert got["fidelity"] == pytest.approx(balanced_accuracy_score(theirs[test], ours[test]))
    assert got["fidelity_all"] == pytest.approx(balanced_accuracy_score(theirs[unseen], ours[unseen]))
    assert got["agreement"] == pytest.approx(np.mean((theirs == ours)[test].numpy()))
    assert got["accuracy"] == pytest.approx(np.mean((DATASET.labels == ours)[test].numpy()))
    assert judge.labels[judge.subsample].bincount().tolist() == [theirs[test].bincount().min()] * 2


def test_a_one_class_victim_has_no_fidelity_and_a_one_class_surrogate_half():
    constant = VICTIM.frozen()
    constant.classifier[0, 1, -1] += 100
    judge = samples.judge(constant, DATASET, SPLIT)
    figures = judge.victim_figures() | judge.surrogate_figures(constant)
    assert (figures["victim_classes"], figures["agreement"]) == (1, 1)
    assert {value for name, value in figures.items() if name.startswith("fidelity")} == {None}
    figures = samples.judge(VICTIM, DATASET, SPLIT).surrogate_figures(constant)
    assert (figures["surrogate_classes"], figures["fidelity"], figures["fidelity_subsample"]) == (1, 0.5, 0.5)


def test_inherited_labels_are_checked_against_the_victim():
    oracle = BlackBox(VICTIM, samples.shipped("explainer", "random"), None, Stream(0))
    got = samples.shipped("attack", "egsteal_bb", "p_remove=1.0", "copies=1").run(oracle, GRAPHS, None, Stream(0))
    labels = VICTIM.predict(got.graphs)
    expected = (labels[::2] == labels[1::2]).double().mean().item()
    assert inherited_agreement(VICTIM, got) == pytest.approx(expected)
    assert expected < 1


def test_a_margin_is_the_gap_to_the_runner_up():
    model = samples.victim(GRAPHS, classes=3)
    top = model.logits(GRAPHS).topk(2)
    assert torch.equal(margins(model, GRAPHS, top.indices[:, 0]), top.values[:, 0] - top.values[:, 1])


HEALTHY = {
    "victim_classes": 2,
    "surrogate_classes": 2,
    "n_test_rarest": 20,
    "n_train": 40,
    "n_wanted": 41,
    "pairs_phase1": 15,
    "pairs_phase2": 5,
}


def names(figures):
    return [warning.split(":")[0] for warning in warnings_for(HEALTHY | figures)]


@pytest.mark.parametrize(
    ("figures", "expected"),
    [
        ({}, []),
        ({"pairs_phase1": 0, "pairs_phase2": 0}, []),
        ({"victim_classes": 1}, ["One-class victim"]),
        ({"surrogate_classes": 1}, ["One-class surrogate"]),
        ({"n_test_rarest": 14}, ["Tiny class"]),
        ({"n_train": 0, "pairs_phase1": 0, "pairs_phase2": 0}, ["No training set"]),
        ({"pairs_phase1": 4}, ["Too few pairs"]),
        ({"n_wanted": 60}, ["Too few pairs"]),
        ({"pairs_phase1": 0, "pairs_phase2": 0, "pairs_wanted": 9}, ["Too few pairs"]),
        ({"pairs_phase1": 0, "pairs_phase2": 0, "n_wanted": 60}, ["Too few graphs"]),
    ],
)
def test_each_warning_has_its_cause(figures, expected):
    assert names(figures) == expected


class Above(Explainer):
    threshold: float

    def explain(self, model, graphs, labels, keys):
        return Masks.of_nodes(graphs, graphs.x[:, 0] > self.threshold)


@pytest.mark.parametrize(
    ("threshold", "expected"), [(0, []), (99, ["Empty explanations"]), (-99, ["Constant explanations"])]
)
def test_degenerate_explanations_are_noticed(threshold, expected):
    assert names(explanation_figures(VICTIM, Above(threshold=threshold), GRAPHS)) == expected


def test_random_explanations_are_unrepeatable():
    figures = explanation_figures(VICTIM, samples.shipped("explainer", "random"), GRAPHS)
    assert names(figures) == ["Unrepeatable explanations"]

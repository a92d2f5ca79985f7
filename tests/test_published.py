"""Counts that stock PyG gives with the victims published by the paper's authors."""

import csv

import pytest
import torch

from tests import samples
from xsteal.randomness import Stream
from xsteal.service import BlackBox

TOX21 = "Tox21_AhR_training"
NAMES = ["MUTAG", "PTC_FM", "AIDS", "NCI1", TOX21, "Letter-low", "Synthie"]


def pairs(attack, victim, shadow):
    oracle = BlackBox(victim, None, None, Stream(0))
    return samples.shipped("attack", attack).run(oracle, shadow, None, Stream(0)).pairs(1)


def slack(name):
    """On NCI1 some logits differ by less than rounding does."""
    return int(name == "NCI1")


@pytest.mark.parametrize("name", NAMES)
def test_every_expected_row(shared, name):
    rows = list(csv.DictReader((shared / "victims/expected.csv").read_text().splitlines()))
    assert {row["dataset"] for row in rows} == set(NAMES)
    for row in (row for row in rows if row["dataset"] == name):
        dataset, victim, split = samples.published(shared, name, row["victim"])
        labels = victim.predict(dataset.graphs[split.test])
        assert victim.arch == row["victim"]
        assert (len(labels), len(split.shadow)) == (int(row["test_graphs"]), int(row["shadow_graphs"]))
        assert (labels == dataset.labels[split.test]).sum() == int(row["test_correct"])
        assert torch.bincount(labels).tolist() == list(map(int, row["test_predictions_per_class"].split()))
        found = pairs("boundary_phase1", victim, dataset.graphs[split.shadow])
        assert found == pytest.approx(int(row["pairs_phase1"]), abs=slack(name))


@pytest.mark.parametrize(("name", "count"), [("MUTAG", 11), ("PTC_FM", 32), ("AIDS", 127), ("NCI1", 338), (TOX21, 69)])
def test_pairs_from_all_single_flips(shared, name, count):
    dataset, victim, split = samples.published(shared, name)
    assert pairs("boundary_all_flips", victim, dataset.graphs[split.shadow]) == pytest.approx(count, abs=slack(name))


def test_tox21_has_187_twins_and_a_subsample_of_28(shared):
    dataset, victim, split = samples.published(shared, TOX21)
    figures = samples.judge(victim, dataset, split).victim_figures()
    assert (figures["n_test_twins"], figures["n_test_rarest"], figures["n_subsample"]) == (187, 14, 28)

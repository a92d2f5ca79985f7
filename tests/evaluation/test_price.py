from dataclasses import replace

import pytest
import torch

from tests import samples
from tests.defenses.helpers import HONEST, OWNER, VICTIM, box, defense
from xsteal.defenses import Defense, Shield
from xsteal.evaluation import explanation_figures, faithfulness, price, warnings_for
from xsteal.oracle import Masks

LABELS = VICTIM.predict(HONEST)
CAM = samples.shipped("explainer", "cam")


class AtMost(Defense):
    nodes: int

    def admit(self, state, queries):
        return queries.graphs.node_counts <= self.nodes


def figures(*defenses, explainer=None, truth=LABELS):
    return price(VICTIM, explainer, Shield.of(defenses, VICTIM, OWNER), HONEST, truth)


def test_no_defence_costs_nothing_and_what_cannot_be_known_is_none():
    assert set(figures(explainer=CAM).values()) == {0}
    unknown = figures(defense("mask_noise"), truth=None)
    assert unknown == {"honest_refused": 0, "honest_changed": 0, "accuracy_lost": None, "faithfulness_lost": None}


def test_refusals_count_as_wrong_and_changes_count_among_the_answered():
    large = float((HONEST.node_counts > 8).float().mean())
    got = figures(AtMost(nodes=8), defense("label_noise", near=1.0, chance=1.0), truth=1 - LABELS)
    expected = {"honest_refused": large, "honest_changed": 1, "accuracy_lost": large - 1, "faithfulness_lost": None}
    assert got == pytest.approx(expected)


def test_masks_that_are_noise_or_refused_lose_all_their_faithfulness():
    whole = figures(AtMost(nodes=0), explainer=CAM)
    assert (whole["honest_refused"], whole["honest_changed"], whole["accuracy_lost"]) == (1, None, 1)
    some, most = (figures(defense("mask_noise", chance=it), explainer=CAM)["faithfulness_lost"] for it in (0.2, 0.5))
    assert 0.1 < some < most == pytest.approx(whole["faithfulness_lost"], abs=0.1)


def test_activation_maps_are_faithful_and_random_masks_are_not():
    cam, random = (
        explanation_figures(VICTIM, samples.shipped("explainer", name), HONEST)["explanations_faithfulness"]
        for name in ("cam", "random")
    )
    assert cam > 0.3
    assert abs(random) < 0.1


def test_faithfulness_ignores_the_logits_scale_and_is_negative_for_the_wrong_half():
    masks, sharper = box().explain(HONEST).masks, VICTIM.frozen()
    sharper.classifier *= 1024
    assert faithfulness(sharper, HONEST, masks) == faithfulness(VICTIM, HONEST, masks)
    assert faithfulness(VICTIM, HONEST, Masks.of_nodes(HONEST, ~masks.nodes)) < -0.3


def test_an_edge_mask_is_judged_by_its_edges():
    graphs = replace(HONEST, edge_attr=torch.ones(HONEST.num_edges, 2))
    weights = torch.ones(graphs.num_edges, requires_grad=True)
    logits = VICTIM.forward(graphs, edge_mask=weights)
    (slope,) = torch.autograd.grad(((logits[:, 1] - logits[:, 0]) * (2 * LABELS - 1)).sum(), weights)
    assert faithfulness(VICTIM, graphs, Masks.of_edges(graphs, slope > 0)) > 0.3
    assert abs(faithfulness(VICTIM, graphs, Masks.of_edges(graphs, graphs.edges.sum(1) % 2 == 0))) < 0.1


@pytest.mark.parametrize(("refused", "expected"), [(None, []), (0.01, []), (0.2, ["Honest queries refused"])])
def test_many_refusals_are_warned_of_also_without_explanation_figures(refused, expected):
    record = {"victim_classes": 2, "surrogate_classes": 2, "n_test_rarest": 50, "n_train": 40, "n_wanted": None}
    record |= {"pairs_phase1": 0, "pairs_phase2": 0, "honest_refused": refused, "explanations_repeatability": 0.9}
    assert [warning.split(":")[0] for warning in warnings_for(record)] == expected

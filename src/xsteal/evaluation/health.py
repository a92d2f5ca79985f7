"""Reasons to doubt a result."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch

from xsteal.evaluation.faithfulness import SAMPLE, faithfulness
from xsteal.evaluation.fidelity import share
from xsteal.explainers import Explainer
from xsteal.graphs import GraphBatch, ragged
from xsteal.models import Classifier
from xsteal.randomness import Stream
from xsteal.service import BlackBox

REPEATED = 32  # shadow graphs that are explained twice
TINY_CLASS = 20  # test graphs; one graph then moves that class's agreement by more than 5 points
FEW_PAIRS = 10
DEGENERATE = 0.25  # of the explanations empty, or constant
REPEATABLE = 0.65  # of the nodes on which two explanations agree; chance is about a half
MANY_TWINS = 0.25  # of the test graphs
MANY_REFUSED = 0.05  # of the honest queries


def explanation_figures(victim: Classifier, explainer: Explainer, shadow: GraphBatch) -> dict[str, float]:
    """The shares of masks that mark no node or every node, of nodes on which two agree, and their faithfulness."""
    rng = Stream(0).child("health")
    graphs = shadow[rng.permutation(len(shadow), shadow.device)[:SAMPLE]]
    service = BlackBox(victim, explainer, None, rng)
    masks, again = service.explain(graphs).masks, service.explain(graphs[:REPEATED]).masks
    assert masks is not None and again is not None
    marked = ragged.totals(masks.nodes, graphs.batch, len(graphs))
    return {
        "explanations_empty": share(marked == 0),
        "explanations_constant": share(torch.logical_and(marked > 0, marked == graphs.node_counts)),
        "explanations_repeatability": share(masks.nodes[: len(again.nodes)] == again.nodes),
        "explanations_faithfulness": faithfulness(victim.frozen(), graphs, masks),
    }


def warnings_for(figures: Mapping[str, Any]) -> list[str]:
    """A sentence for each reason. It starts with a short fixed name and a colon."""
    topics = _about_models, _about_training_set, _about_explanations, _about_defenses
    return [warning for about in topics for warning in about(figures)]


def _about_models(figures: Mapping[str, Any]) -> Iterator[str]:
    if figures["victim_classes"] == 1:
        yield "One-class victim: it gives every test graph the same label, so fidelity is undefined."
    elif (rarest := figures["n_test_rarest"]) < TINY_CLASS:
        step = 100 / rarest / figures["victim_classes"]
        yield f"Tiny class: the victim's rarest label has {rarest} test graphs, each worth {step:.1f} points."
    if (twins := figures.get("n_test_twins") or 0) > MANY_TWINS * (figures.get("n_test") or 0):
        yield f"Seen test graphs: {twins:,} of {figures['n_test']:,} look like a shadow graph, which inflates fidelity."
    if figures["surrogate_classes"] == 1:
        yield "One-class surrogate: it gives every test graph the same label."


def _about_training_set(figures: Mapping[str, Any]) -> Iterator[str]:
    size, wanted, pairs = figures["n_train"], figures["n_wanted"], figures["pairs_phase1"] + figures["pairs_phase2"]
    if wanted == 0:
        yield "No training set: an attack in budget.match came back with nothing, so the matched size is 0."
    elif size == 0:
        yield "No training set: the attack came back with nothing, so there is no surrogate and no fidelity."
    elif pairs < FEW_PAIRS and (pairs or figures.get("pairs_wanted")):
        yield f"Too few pairs: the surrogate saw only {pairs} boundary pairs."
    if wanted is not None and 0 < size < wanted - 1:
        lacking = "Too few pairs" if 2 * pairs == size else "Too few graphs"
        yield f"{lacking}: the training set has {size} of the {wanted} graphs that the budget allows."


def _about_explanations(figures: Mapping[str, Any]) -> Iterator[str]:
    if (empty := figures.get("explanations_empty") or 0) > DEGENERATE:
        yield f"Empty explanations: {empty:.0%} mark no node."
    if (constant := figures.get("explanations_constant") or 0) > DEGENERATE:
        yield f"Constant explanations: {constant:.0%} mark every node."
    if (repeatability := figures.get("explanations_repeatability")) is not None and repeatability < REPEATABLE:
        yield f"Unrepeatable explanations: two of one graph agree on {repeatability:.0%} of nodes; chance is about 50%."


def _about_defenses(figures: Mapping[str, Any]) -> Iterator[str]:
    if (refused := figures.get("honest_refused") or 0) > MANY_REFUSED:
        yield f"Honest queries refused: the defences turn away {refused:.0%} of the test graphs."

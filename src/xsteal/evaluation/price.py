"""What defences cost a service's honest users."""

import torch
from torch import Tensor

from xsteal.defenses import Shield
from xsteal.evaluation.faithfulness import SAMPLE, faithfulness
from xsteal.evaluation.fidelity import share
from xsteal.explainers import Explainer
from xsteal.graphs import GraphBatch
from xsteal.models import Classifier
from xsteal.oracle import Answers
from xsteal.randomness import Stream
from xsteal.service import BlackBox


def price(
    victim: Classifier, explainer: Explainer | None, shield: Shield, honest: GraphBatch, truth: Tensor | None
) -> dict[str, float | None]:
    """The figures for one client who sends each `honest` graph once, in random order. `truth` holds their labels.

    A refusal counts as a wrong label, and as an explanation with no faithfulness.
    """
    rng = Stream(0).child("price")
    order = rng.permutation(len(honest), honest.device)
    explained = SAMPLE if explainer is not None and shield.defenses else 0

    def serve(service: BlackBox) -> tuple[Answers, float]:
        sample, rest = honest[order[:explained]], honest[order[explained:]]
        first = service.explain(sample) if explained else service.predict(sample)
        score = 0.0 if first.masks is None else faithfulness(victim, sample, first.masks)
        return Answers(torch.cat([first.labels, service.predict(rest).labels])[order.argsort()]), score

    victim = victim.frozen()
    (plain, before), (defended, after) = (serve(BlackBox(victim, explainer, None, rng, it)) for it in (None, shield))
    changed = defended.differ_from(plain.labels)[~defended.refused]
    return {
        "honest_refused": share(defended.refused),
        "honest_changed": share(changed) if len(changed) else None,
        "accuracy_lost": None if truth is None else share(plain.labels == truth) - share(defended.labels == truth),
        "faithfulness_lost": None if explainer is None else before - after,
    }

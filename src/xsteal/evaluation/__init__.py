"""Fidelity, its interval, the price of defences, and checks on whether a result means anything."""

from xsteal.evaluation.faithfulness import faithfulness
from xsteal.evaluation.fidelity import Fidelity, fidelity
from xsteal.evaluation.health import explanation_figures, warnings_for
from xsteal.evaluation.price import price
from xsteal.evaluation.scores import Judge, inherited_agreement, margins

__all__ = [
    "Fidelity",
    "Judge",
    "explanation_figures",
    "faithfulness",
    "fidelity",
    "inherited_agreement",
    "margins",
    "price",
    "warnings_for",
]

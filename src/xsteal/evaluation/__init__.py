"""Fidelity, its interval, and checks on whether a result means anything."""

from xsteal.evaluation.fidelity import Fidelity, fidelity
from xsteal.evaluation.health import explanation_figures, warnings_for
from xsteal.evaluation.scores import Judge, margins

__all__ = ["Fidelity", "Judge", "explanation_figures", "fidelity", "margins", "warnings_for"]

"""Explainers: from a victim and graphs to binary masks."""

from xsteal.explainers.base import Explainer
from xsteal.explainers.gnn import GNNExplainer
from xsteal.explainers.pg import PGExplainer
from xsteal.explainers.random import RandomExplainer

__all__ = ["Explainer", "GNNExplainer", "PGExplainer", "RandomExplainer"]

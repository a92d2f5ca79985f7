"""Explainers: from a victim and graphs to binary masks."""

from xsteal.explainers.base import Explainer
from xsteal.explainers.cam import CAMExplainer
from xsteal.explainers.gnn import GNNExplainer
from xsteal.explainers.gnn_edge import GNNEdgeExplainer
from xsteal.explainers.pg import PGExplainer
from xsteal.explainers.random import RandomExplainer
from xsteal.explainers.saliency import SaliencyExplainer

__all__ = [
    "CAMExplainer",
    "Explainer",
    "GNNEdgeExplainer",
    "GNNExplainer",
    "PGExplainer",
    "RandomExplainer",
    "SaliencyExplainer",
]

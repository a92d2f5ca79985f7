"""Attacks: from an oracle and unlabelled shadow graphs to a surrogate's training set."""

from xsteal.attacks.base import Attack, ask, shuffled
from xsteal.attacks.boundary import Boundary
from xsteal.attacks.egsteal_bb import EGStealBB
from xsteal.attacks.hybrid import Hybrid
from xsteal.attacks.labelled import LabelledSet
from xsteal.attacks.non_boundary import NonBoundary
from xsteal.attacks.search import Search
from xsteal.attacks.shadow import Shadow

__all__ = [
    "Attack",
    "Boundary",
    "EGStealBB",
    "Hybrid",
    "LabelledSet",
    "NonBoundary",
    "Search",
    "Shadow",
    "ask",
    "shuffled",
]

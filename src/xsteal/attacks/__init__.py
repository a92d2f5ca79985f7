"""Attacks: from an oracle and unlabelled shadow graphs to a surrogate's training set."""

from xsteal.attacks.active import Active
from xsteal.attacks.base import Attack, Strategy, ask, ask_about, shuffled
from xsteal.attacks.boundary import Boundary
from xsteal.attacks.egsteal_bb import EGStealBB
from xsteal.attacks.hybrid import Hybrid
from xsteal.attacks.labelled import LabelledSet
from xsteal.attacks.learning import Draft, Haul, LearningAttack
from xsteal.attacks.non_boundary import NonBoundary
from xsteal.attacks.search import Search
from xsteal.attacks.shadow import Shadow

__all__ = [
    "Active",
    "Attack",
    "Boundary",
    "Draft",
    "EGStealBB",
    "Haul",
    "Hybrid",
    "LabelledSet",
    "LearningAttack",
    "NonBoundary",
    "Search",
    "Shadow",
    "Strategy",
    "ask",
    "ask_about",
    "shuffled",
]

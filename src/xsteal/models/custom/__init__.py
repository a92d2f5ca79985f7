"""A user's own PyG module as a victim."""

from xsteal.models.custom.checks import wrap_module
from xsteal.models.custom.classifier import CustomClassifier
from xsteal.models.custom.victim import CustomVictim

__all__ = ["CustomClassifier", "CustomVictim", "wrap_module"]

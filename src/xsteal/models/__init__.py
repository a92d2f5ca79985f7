"""The four families of graph classifier, a user's own module, and their files."""

from xsteal.models.base import Ability, Classifier, gaps
from xsteal.models.classifier import GraphClassifier, check_architecture, stack
from xsteal.models.custom import CustomClassifier, CustomVictim, wrap_module
from xsteal.models.encoding import Encoding
from xsteal.models.files import ModelFile, from_pyg_state_dict, load_model, save_model

__all__ = [
    "Ability",
    "Classifier",
    "CustomClassifier",
    "CustomVictim",
    "Encoding",
    "GraphClassifier",
    "ModelFile",
    "check_architecture",
    "from_pyg_state_dict",
    "gaps",
    "load_model",
    "save_model",
    "stack",
    "wrap_module",
]

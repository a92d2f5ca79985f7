"""The four families of graph classifier, and their files."""

from xsteal.models.base import Ability, Classifier
from xsteal.models.classifier import GraphClassifier, check_architecture, stack
from xsteal.models.encoding import Encoding
from xsteal.models.files import ModelFile, from_pyg_state_dict, load_model, save_model

__all__ = [
    "Ability",
    "Classifier",
    "Encoding",
    "GraphClassifier",
    "ModelFile",
    "check_architecture",
    "from_pyg_state_dict",
    "load_model",
    "save_model",
    "stack",
]

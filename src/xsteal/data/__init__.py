"""Data sets and their split."""

from xsteal.data.custom import Custom
from xsteal.data.dataset import Dataset, split_of
from xsteal.data.mnist import MNIST
from xsteal.data.motifs import Motifs
from xsteal.data.smiles import Smiles
from xsteal.data.source import Source
from xsteal.data.splits import Split, split
from xsteal.data.tu import TU

__all__ = ["MNIST", "TU", "Custom", "Dataset", "Motifs", "Smiles", "Source", "Split", "split", "split_of"]

"""Data sets and their split."""

from xsteal.data.mnist import MNIST
from xsteal.data.motifs import Motifs
from xsteal.data.source import Dataset, Source
from xsteal.data.splits import Split, split
from xsteal.data.tu import TU

__all__ = ["MNIST", "TU", "Dataset", "Motifs", "Source", "Split", "split"]

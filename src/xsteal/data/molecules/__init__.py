"""From SMILES to graphs, through RDKit. Only `dataset=smiles` imports this."""

from xsteal.data.molecules.base import BAD_SMILES, Featuriser, Unusable, is_well_formed
from xsteal.data.molecules.elements import Elements
from xsteal.data.molecules.own import Own
from xsteal.data.molecules.pyg import PyG

__all__ = ["BAD_SMILES", "Elements", "Featuriser", "Own", "PyG", "Unusable", "is_well_formed"]

"""What all featurisers share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy import ndarray
from rdkit import Chem, rdBase

from xsteal.data.graph import Graph
from xsteal.graphs import GraphBatch

BAD_SMILES = "a bad SMILES"
MAX_LENGTH = 5000  # so that no molecule has more atoms than the attacks take

Refresh = Callable[[GraphBatch], GraphBatch]


class Unusable(Exception):
    """A molecule to skip. The arguments are the reason, and perhaps a detail."""


class Featuriser(ABC):
    @abstractmethod
    def graph(self, smiles: str) -> Graph:
        """The molecule's graph. Raises `Unusable` if it has none."""

    def refresh(self, smiles: Sequence[str], graphs: GraphBatch) -> tuple[Refresh | None, tuple[str, ...]]:
        """What recomputes these molecules' features after an edit, and notes on how well it does."""
        return None, ()


def is_well_formed(smiles: str) -> bool:
    """A quick check of the syntax alone. Older RDKits read up to a character that is not ASCII, and drop the rest."""
    with rdBase.BlockLogs():
        return 0 < len(smiles) <= MAX_LENGTH and smiles.isascii() and Chem.MolFromSmiles(smiles, False) is not None


def parse(smiles: str) -> Any:
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles)
    if molecule is None or not molecule.GetNumAtoms():
        raise Unusable(BAD_SMILES)
    return molecule


def atoms_of(molecule: Any) -> list[Any]:
    return [molecule.GetAtomWithIdx(number) for number in range(molecule.GetNumAtoms())]  # GetAtoms is slower.


def bonds_of(molecule: Any) -> list[Any]:
    return [molecule.GetBondWithIdx(number) for number in range(molecule.GetNumBonds())]


def edges_of(bonds: Sequence[Any]) -> tuple[ndarray, ndarray]:
    """[E, 2] both directions of each bond, sorted as in PyG, and [E] each edge's bond."""
    ends = np.array([(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds], np.int32).reshape(-1, 2)
    edges = np.hstack([ends, ends[:, ::-1]]).reshape(-1, 2)
    order = np.lexsort(edges.T[::-1])
    return edges[order], order // 2

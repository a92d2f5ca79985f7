"""One-hot elements."""

from collections.abc import Sequence

import numpy as np
from rdkit import Chem

from xsteal.data.graph import Graph
from xsteal.data.molecules.base import Featuriser, atoms_of, bonds_of, edges_of, parse
from xsteal.errors import InputError


class Elements(Featuriser):
    """A column for each of `symbols`, and a last one for all other elements. Bonds have no features."""

    def __init__(self, symbols: Sequence[str]) -> None:
        known = {Chem.GetPeriodicTable().GetElementSymbol(number) for number in range(1, 119)}
        if wrong := [symbol for symbol in symbols if symbol not in known or symbols.count(symbol) > 1]:
            raise InputError(f"dataset.elements has {wrong[0]!r}. List symbols such as C and Cl, each of them once.")
        self.columns = {symbol: column for column, symbol in enumerate(symbols)}
        self.codes = np.eye(len(symbols) + 1, dtype=np.float32)

    def graph(self, smiles: str) -> Graph:
        molecule = parse(smiles)
        columns = [self.columns.get(atom.GetSymbol(), -1) for atom in atoms_of(molecule)]
        return Graph(self.codes[columns], edges_of(bonds_of(molecule))[0])

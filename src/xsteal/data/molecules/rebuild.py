"""Recomputing a user's features after an edit: the graph becomes a SMILES again, for their featuriser."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import TypeVar

import numpy as np
from numpy import ndarray
from rdkit import Chem, rdBase

from xsteal.data.graph import Graph, each
from xsteal.data.molecules.base import Unusable, atoms_of, bonds_of, edges_of, parse
from xsteal.data.molecules.lookup import Lookup
from xsteal.data.molecules.writing import ANY_ATOM, write
from xsteal.data.refresh import OneByOne
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch

MAX_ROUNDS = 5
SYMBOLS = {1: "-", 2: "=", 3: "#", 12: ":"}  # by RDKit's bond type
STEREO = re.compile(r"@(?:TH|AL|SP|TB|OH)\d+|[@/\\]")
# A stand-in atom with 0 to 10 bonds, and in rings of 3 to 8.
PROBES = [ANY_ATOM + "(C)" * bonds for bonds in range(11)] + [f"{ANY_ATOM}1{'C' * size}1" for size in range(2, 8)]

Item = TypeVar("Item")
Atom = tuple[int, int, str]  # element, charge and spelling


class Rebuild(OneByOne):
    """It learns from the data set which atom and bond each row of features stands for."""

    def __init__(self, subject: str, featurise: Callable[[str], Graph], smiles: Sequence[str], graphs: GraphBatch):
        super().__init__(subject)
        self.featurise = featurise
        molecules = list(zip(smiles, each(graphs), strict=True))
        self.known = {_digest(graph) for _, graph in molecules}
        self.sample = [graph for _, graph in _spread(molecules, 100)]
        self.atoms = Lookup((graph.x, self._atoms(text, graph)) for text, graph in molecules)
        bonded = _spread([(text, graph) for text, graph in molecules if len(_pairs(graph)[0])], 2000)
        if not bonded:
            raise InputError(f"{subject} gives no molecule a bond. Check it, or set dataset.recompute=false.")
        self.bonds = Lookup(_bond_example(text, graph) for text, graph in bonded)
        self.atom_stereo, self.bond_stereo = self._stereo_columns(molecules)
        probes = [graph.x[0] for graph in self._try_each(PROBES) if graph is not None]
        self.structural = np.ptp(probes, axis=0) > 0 if probes else np.zeros(graphs.num_features, bool)
        self._featurised = lru_cache(256)(self._write_and_featurise)

    def recompute(self, graph: Graph) -> Graph:
        """New features can read as another molecule, as when a new ring is aromatic, so go on until they settle."""
        for _ in range(MAX_ROUNDS):
            if _digest(graph) in self.known:
                return graph
            graph, before = self._round(graph), graph
            if graph.content() == before.content():
                return graph
        raise InputError("its features do not settle")

    def exact_share(self) -> float:
        """The share of a sample of unedited molecules that would be rebuilt with the features that they have."""
        exact = 0
        for graph in self.sample:
            with suppress(Unusable, InputError):
                exact += np.allclose(_flat(self._round(graph)), _flat(graph), atol=1e-5)
        return exact / len(self.sample)

    def _round(self, graph: Graph) -> Graph:
        ends, edge = _pairs(graph)
        atoms, bonds = self.atoms(graph.x), self.bonds(_bond_rows(graph, ends, edge))
        result, stand_ins = self._featurised(tuple(atom[2] for atom in atoms), ends.tobytes(), "".join(bonds))
        fresh = graph.with_features_of(result)
        fresh.x[stand_ins] = np.where(self.structural, fresh.x[stand_ins], graph.x[stand_ins])
        np.copyto(fresh.x, graph.x, where=self.atom_stereo)
        if graph.edge_attr is not None and fresh.edge_attr is not graph.edge_attr and fresh.edge_attr is not None:
            np.copyto(fresh.edge_attr, graph.edge_attr, where=self.bond_stereo)
        return fresh

    def _write_and_featurise(self, atoms: tuple[str, ...], ends: bytes, bonds: str) -> tuple[Graph, list[int]]:
        with rdBase.BlockLogs():
            smiles, stand_ins = write(atoms, np.frombuffer(ends, np.int64).reshape(-1, 2).copy(), bonds)
            return self.featurise(smiles), stand_ins

    def _atoms(self, smiles: str, graph: Graph) -> list[Atom]:
        molecule = parse(smiles)
        bonds = _pairs(Graph(graph.x, edges_of(bonds_of(molecule))[0]))[0]
        if molecule.GetNumAtoms() != len(graph.x) or not np.array_equal(bonds, _pairs(graph)[0]):
            raise InputError(
                f"{self.subject} does not give {smiles[:80]} the atoms and bonds of RDKit's MolFromSmiles, in its "
                "order, so an edited graph cannot be turned back into a molecule. Set dataset.recompute=false, "
                "or use dataset=custom with a dataset.refresh of your own."
            )
        Chem.RemoveStereochemistry(molecule)
        return [(atom.GetAtomicNum(), atom.GetFormalCharge(), atom.GetSmarts()) for atom in atoms_of(molecule)]

    def _stereo_columns(self, molecules: Sequence[tuple[str, Graph]]) -> tuple[ndarray, ndarray]:
        """The atom and bond features that change when stereo marks are dropped, as they are from a rebuilt SMILES."""
        graph = molecules[0][1]
        atoms = np.zeros(graph.x.shape[1:], bool)
        bonds = np.zeros(() if graph.edge_attr is None else graph.edge_attr.shape[1:], bool)
        marked = [pair for mark in "@/\\" for pair in _spread([it for it in molecules if mark in it[0]], 100)]
        for (_, graph), flat in zip(marked, self._try_each([STEREO.sub("", text) for text, _ in marked]), strict=True):
            if flat is not None and flat.x.shape == graph.x.shape:
                flat = graph.with_features_of(flat)
                atoms |= (flat.x != graph.x).any(0)
                if graph.edge_attr is not None:
                    bonds |= (graph.edge_attr != flat.edge_attr).any(0)
        return atoms, bonds

    def _try_each(self, smiles: Sequence[str]) -> Iterator[Graph | None]:
        for text in smiles:
            try:
                yield self.featurise(text)
            except (Unusable, InputError):
                yield None


def _pairs(graph: Graph) -> tuple[ndarray, ndarray]:
    """[B, 2] the joined pairs, sorted, and [B] an edge of each."""
    ends = np.sort(graph.edges).astype(np.int64)
    _, edge = np.unique(ends[:, 0] * len(graph.x) + ends[:, 1], return_index=True)
    edge = edge[ends[edge, 0] != ends[edge, 1]]
    return ends[edge], edge


def _bond_rows(graph: Graph, ends: ndarray, edge: ndarray) -> ndarray:
    """A bond's features and its atoms', which hint at its order where it has none of its own."""
    atoms = graph.x[ends]
    own = [] if graph.edge_attr is None else [graph.edge_attr[edge].reshape(len(edge), -1 if len(edge) else 0)]
    return np.hstack([*own, atoms.min(1), atoms.max(1)])


def _bond_example(smiles: str, graph: Graph) -> tuple[ndarray, list[str]]:
    molecule, (ends, edge) = parse(smiles), _pairs(graph)
    types = [int(molecule.GetBondBetweenAtoms(u, v).GetBondType()) for u, v in ends.tolist()]
    return _bond_rows(graph, ends, edge), [SYMBOLS.get(kind, "-") for kind in types]


def _flat(graph: Graph) -> ndarray:
    return graph.x if graph.edge_attr is None else np.append(graph.x, graph.edge_attr)


def _digest(graph: Graph) -> bytes:
    return hashlib.blake2b(graph.content(), digest_size=16).digest()


def _spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    return items[:: max(1, -(-len(items) // most))]

"""The atom and bond features of PyG's `from_smiles`, without the second that it takes to import PyG."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from rdkit import Chem

from xsteal.data.graph import Graph, distinct_rows
from xsteal.data.molecules.base import Featuriser, Refresh, Unusable, atoms_of, bonds_of, edges_of, parse
from xsteal.graphs import GraphBatch

# PyG numbers elements, chirality, bond types and stereo as RDKit does, but not hybridisation.
HYBRIDISATIONS = {
    Chem.HybridizationType.names[name]: number
    for number, name in enumerate(["UNSPECIFIED", "S", "SP", "SP2", "SP3", "SP3D", "SP3D2", "OTHER"])
}
ATOM_SIZES, BOND_SIZES = np.array([119, 9, 11, 12, 9, 5, 8, 2, 2]), np.array([22, 6, 2])
LOWEST_CHARGE = -5
DEGREE, HYDROGENS, IS_AROMATIC, IS_IN_RING = 2, 4, 7, 8  # columns of x
SINGLE, AROMATIC = 1, 12  # bond types
CLOSES_RING = ~np.isin(np.arange(BOND_SIZES[0]), [14, 16, 17, 18, 19, 21])  # RDKit: not hydrogen, dative or zero bonds


class PyG(Featuriser):
    def graph(self, smiles: str) -> Graph:
        molecule = parse(smiles)
        x = np.array(
            [
                (
                    atom.GetAtomicNum(),
                    int(atom.GetChiralTag()),
                    atom.GetTotalDegree(),
                    atom.GetFormalCharge() - LOWEST_CHARGE,
                    atom.GetTotalNumHs(),
                    atom.GetNumRadicalElectrons(),
                    HYBRIDISATIONS.get(atom.GetHybridization(), -1),
                    atom.GetIsAromatic(),
                    atom.IsInRing(),
                )
                for atom in atoms_of(molecule)
            ],
            np.int32,
        )
        bonds = bonds_of(molecule)
        kinds = [(int(bond.GetBondType()), int(bond.GetStereo()), bond.GetIsConjugated()) for bond in bonds]
        edges, bond = edges_of(bonds)
        edge_attr = np.array(kinds, np.int64).reshape(-1, 3)[bond]
        if ((x < 0) | (x >= ATOM_SIZES)).any() or (edge_attr >= BOND_SIZES).any():
            raise Unusable("an atom or bond that PyG's features cannot describe")
        return Graph(x, edges, edge_attr)

    def refresh(self, smiles: Sequence[str], graphs: GraphBatch) -> tuple[Refresh, tuple[str, ...]]:
        return recompute, ()


def recompute(graphs: GraphBatch) -> GraphBatch:
    """Degrees (of bonds and hydrogens, up to PyG's 10) and rings afresh. Nothing outside a ring stays aromatic."""
    from xsteal.graphs.rings import on_ring

    local = graphs if graphs.rows.is_cpu else graphs.to("cpu")
    edges = local.edges.numpy() + np.repeat(local.ptr[:-1].numpy(), local.edge_counts.numpy())[:, None]
    edge_attr = np.zeros((len(edges), 3), np.int64) if local.edge_attr is None else local.edge_attr.numpy().copy()
    ring = on_ring(edges, CLOSES_RING[edge_attr[:, 0]], local.num_nodes)
    edge_attr[(edge_attr[:, 0] == AROMATIC) & ~ring, 0] = SINGLE

    # An atom's new row follows from its old row, its bonds and its ring, and few such triples occur.
    sizes = len(local.features), int(ATOM_SIZES[DEGREE]), 2
    bonds = np.bincount(edges[:, 0], minlength=local.num_nodes).clip(max=sizes[1] - 1)
    in_ring = np.zeros(local.num_nodes, np.int64)
    in_ring[edges[:, 0][ring]] = 1
    triples = np.ravel_multi_index((local.rows.numpy(), bonds, in_ring), sizes)
    seen = np.bincount(triples)
    row, bonds, in_ring = np.unravel_index(seen.nonzero()[0], sizes)
    table = local.features.numpy()[row]
    table[:, DEGREE] = (bonds + table[:, HYDROGENS]).clip(max=sizes[1] - 1)
    table[:, IS_IN_RING] = in_ring
    table[:, IS_AROMATIC] *= in_ring
    table, seen[seen > 0] = distinct_rows(table)

    features, rows, attr = (torch.from_numpy(array).to(graphs.device) for array in (table, seen[triples], edge_attr))
    return replace(graphs, features=features, rows=rows, edge_attr=None if graphs.edge_attr is None else attr)

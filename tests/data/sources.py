"""Sources with their shipped settings, and a user's functions for them to import."""

from functools import cache
from pathlib import Path

import torch
from omegaconf import OmegaConf
from rdkit import Chem
from torch_geometric.data import Data
from torch_geometric.utils import degree, from_smiles

from xsteal import data

HERE = "tests.data.sources"
MOLECULES = [
    "CC(=O)Oc1ccccc1C(=O)O",
    "C[C@H](N)C(=O)[O-]",
    "C/C=C/c1cc[nH]c1",
    "Cn1cnc2c1c(=O)n(C)c(=O)n2C",
    "[Na+].[Cl-]",
    "C",
    "c1ccccc1-c1ccccc1",
    "C1CC1CC#N",
    "C1CN->[Zn]<-N1",
    "[2H]C(F)(Cl)Br",
    "Cc1ccccc1",
    "CCCCCC",
]


@cache
def _shipped(choice):
    return OmegaConf.to_container(OmegaConf.load(Path(__file__).parents[2] / f"conf/dataset/{choice}.yaml"))


def source(choice, **changes):
    settings = {name: value for name, value in _shipped(choice).items() if name != "victims"}
    return getattr(data, settings.pop("_target_").rpartition(".")[2])(**settings | changes)


def table(folder, text, **changes):
    path = folder / "table.csv"
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return source("smiles", **{"path": str(path), "target": "label"} | changes).load(folder)


def molecules(folder, smiles=MOLECULES, **changes):
    return table(folder, "\n".join(["smiles", *smiles]), target=None, **changes)


def custom(graphs, **changes):
    return source("custom", function=f"{HERE}.given", kwargs={"graphs": graphs}, **changes).load(Path("unused"))


def given(graphs):
    return graphs


def atoms_only(smiles):
    """No bond features, edges in RDKit's order, and an error for tin."""
    molecule = Chem.MolFromSmiles(smiles)
    if "Sn" in smiles:
        raise KeyError("Sn")
    x = [[atom.GetAtomicNum(), atom.GetDegree(), atom.IsInRing(), atom.GetTotalNumHs()] for atom in molecule.GetAtoms()]
    ends = [(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in molecule.GetBonds()]
    return Data(x=torch.tensor(x).float(), edge_index=torch.tensor(ends + [end[::-1] for end in ends]).t())


def with_hydrogens(smiles):
    return from_smiles(smiles, with_hydrogen=True)


def not_finite(smiles):
    return Data(x=torch.full((1, 1), torch.nan), edge_index=torch.empty(2, 0))


def one_hot_degree(graph):
    """In place, for degrees up to 2."""
    graph.x = torch.nn.functional.one_hot(degree(graph.edge_index[0], graph.num_nodes).long(), 3)
    return graph


def doubled(graph):
    graph.x *= 2
    return graph

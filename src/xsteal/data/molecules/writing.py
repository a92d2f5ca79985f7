"""Writing any graph of atoms and bonds as a SMILES that RDKit accepts, with the atoms in the graph's order."""

import re
from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from rdkit import Chem

from xsteal.errors import InputError
from xsteal.graphs.rings import on_ring

ANY_ATOM = "*"  # It takes any number of bonds.
MAX_RINGS = 40  # Beyond this, RDKit's search for the smallest rings can take seconds.
_AROMATIC = re.compile(r"^(\[?\d*)([a-z])")


def write(atoms: Sequence[str], ends: ndarray, bonds: Sequence[str]) -> tuple[str, list[int]]:
    """The SMILES of atoms such as "c" or "[N+]" and bonds such as "=" between `ends` [B, 2], and its stand-ins.

    Atoms that can no longer be aromatic get single bonds. One with too many bonds has ANY_ATOM stand in for it.
    """
    if len(bonds) - len(atoms) >= MAX_RINGS:
        raise InputError(f"it has over {MAX_RINGS} rings")
    atoms, stand_ins = list(atoms), list[int]()
    aromatic = np.array([_AROMATIC.match(atom) is not None for atom in atoms])
    marked = np.array([bond == ":" for bond in bonds], bool)
    while True:
        ring = on_ring(ends, marked & aromatic[ends].all(1), len(atoms))
        aromatic[:] = False
        aromatic[ends[ring]] = True
        smiles = _spell(
            [atom if keeps else _plain(atom) for atom, keeps in zip(atoms, aromatic, strict=True)],
            ends,
            [bond if keeps or bond != ":" else "-" for bond, keeps in zip(bonds, ring, strict=True)],
        )
        problems = Chem.DetectChemistryProblems(Chem.MolFromSmiles(smiles, False))
        if not problems:
            return smiles, stand_ins
        before = aromatic.sum(), len(stand_ins)
        for problem in problems:
            if problem.GetType() == "KekulizeException":
                aromatic[list(problem.GetAtomIndices())] = False
            elif atoms[number := problem.GetAtomIdx()] != ANY_ATOM:
                if not aromatic[number]:
                    atoms[number] = ANY_ATOM
                    stand_ins.append(number)
                aromatic[number] = False
        if before == (aromatic.sum(), len(stand_ins)):
            raise InputError(problems[0].Message())


def _plain(atom: str) -> str:
    return _AROMATIC.sub(lambda match: match[1] + match[2].upper(), atom)


def _spell(atoms: Sequence[str], ends: ndarray, bonds: Sequence[str]) -> str:
    """Every bond is written as a ring closure, as in C=%(1).O=%(1), which leaves the order of the atoms free."""
    words = list(atoms)
    for number, ((u, v), bond) in enumerate(zip(ends.tolist(), bonds, strict=True), start=1):
        closure = f"{bond}%({number})"
        words[u] += closure
        words[v] += closure
    return ".".join(words)

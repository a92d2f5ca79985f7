"""Generated molecules with a planted rule: class 1 has a nitro group, a nitrogen bonded to two oxygens.

Atoms are drawn without regard to the class, so only the bonds tell it.
"""

from pathlib import Path
from random import Random
from typing import Annotated

import numpy as np
import torch
from pydantic import Field

from xsteal.data.dataset import Dataset
from xsteal.data.source import Splittable
from xsteal.graphs import pack
from xsteal.settings import Seed

ELEMENTS = CARBON, NITROGEN, OXYGEN, SULPHUR, FLUORINE, CHLORINE = range(6)
MAX_ATOMS = 25


class Motifs(Splittable):
    """Two classes of equal size. `true_nodes` marks the nitro groups, so it marks nothing in class 0."""

    graphs: Annotated[int, Field(ge=10, le=100_000)]
    seed: Seed

    @property
    def is_own(self) -> bool:
        return False

    def load(self, root: Path) -> Dataset:
        rng = Random(self.seed)
        labels = torch.arange(self.graphs) % 2
        molecules = [_draw(rng, positive=bool(label)) for label in labels.tolist()]
        atoms: list[int] = []
        edges: list[tuple[int, int]] = []
        for molecule in molecules:
            start = len(atoms)
            edges += [(start + u, start + v) for u, others in enumerate(molecule.bonds) for v in sorted(others)]
            atoms += molecule.atoms
        graphs = pack(
            torch.eye(len(ELEMENTS)),
            torch.from_numpy(np.array(edges)).T,
            torch.tensor([len(molecule.atoms) for molecule in molecules]),
            rows=torch.tensor(atoms),
        )
        true_nodes = torch.tensor([atom in m.nitro for m in molecules for atom in range(len(m.atoms))])
        return self.with_split(Dataset(graphs, labels, 2, true_nodes))


class _Molecule:
    """Atoms and bonds, added one at a time."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.atoms = [CARBON]
        self.bonds: list[list[int]] = [[]]
        self.nitro: set[int] = set()

    def bond(self, u: int, v: int) -> None:
        self.bonds[u].append(v)
        self.bonds[v].append(u)

    def add(self, element: int, to: int | None = None) -> int:
        """Bond a new atom to the atom `to`, or else to any carbon with a bond to spare."""
        if to is None:
            to = self.rng.choice([u for u, atom in enumerate(self.atoms) if atom == CARBON and len(self.bonds[u]) < 4])
        self.atoms.append(element)
        self.bonds.append([])
        self.bond(to, len(self.atoms) - 1)
        return len(self.atoms) - 1

    def add_ring(self, first: int) -> None:
        """Make the carbon `first` part of a new ring of five or six."""
        last = first
        for _ in range(self.rng.randint(4, 5)):
            last = self.add(CARBON, last)
        self.bond(last, first)

    def add_group(self, nitro: bool) -> None:
        """Add N, O and O as a nitro group, or as a decoy whose second oxygen sits on a carbon or on the first."""
        nitrogen = self.add(NITROGEN)
        oxygen = self.add(OXYGEN, nitrogen)
        if nitro:
            self.nitro |= {nitrogen, oxygen, self.add(OXYGEN, nitrogen)}
        else:
            self.add(OXYGEN, self.rng.choice([None, oxygen]))


def _draw(rng: Random, positive: bool) -> _Molecule:
    """A ring or two, side chains, and two or three groups.

    Over half the positives get several nitro groups, so that no single removed bond changes their class and the
    attack needs both its phases.
    """
    groups = rng.randint(2, 3)
    skeleton = rng.randint(6, MAX_ATOMS - 3 * groups)
    molecule = _Molecule(rng)
    molecule.add_ring(0)
    if skeleton >= 12 and rng.random() < 0.5:
        molecule.add_ring(molecule.add(CARBON))
    nitro_groups = rng.randint(1, groups) if positive else 0
    # At most four atoms that are not carbon, so that the smallest ring still has room for three decoys.
    others = rng.choices([SULPHUR, FLUORINE, CHLORINE], k=rng.randint(0, min(4, skeleton - len(molecule.atoms))))
    while len(molecule.atoms) + len(others) < skeleton:
        molecule.add(CARBON)
    for element in others:
        molecule.add(element)
    for group in range(groups):
        molecule.add_group(nitro=group < nitro_groups)
    return molecule

"""The user's own featuriser."""

from collections.abc import Sequence

from xsteal.data.graph import Graph
from xsteal.data.molecules.base import Featuriser, Refresh, Unusable, parse
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch
from xsteal.user_code import described, resolve

REFUSED = "the featuriser's refusal"


class Own(Featuriser):
    """A function from a SMILES string to `Data`. It refuses a molecule by raising, or with None or an empty graph."""

    def __init__(self, path: str) -> None:
        self.subject, self.function = f"dataset.featuriser={path}", resolve("dataset.featuriser", path)

    def graph(self, smiles: str) -> Graph:
        parse(smiles)
        return self.call(smiles)

    def call(self, smiles: str) -> Graph:
        try:
            data = self.function(smiles)
        except Exception as error:
            raise Unusable(REFUSED, described(error)) from error
        if data is None or getattr(data, "num_nodes", None) == 0:
            raise Unusable(REFUSED)
        try:
            return Graph.from_data(data)
        except InputError as error:
            raise InputError(f"in the result of {self.subject}, {error}") from None

    def refresh(self, smiles: Sequence[str], graphs: GraphBatch) -> tuple[Refresh, tuple[str, ...]]:
        from xsteal.data.molecules.rebuild import Rebuild

        rebuild = Rebuild(self.subject, self.call, smiles, graphs)
        if (share := rebuild.exact_share()) >= 0.9:
            return rebuild, ()
        return rebuild, (
            f"Inexact features after edits: only {share:.0%} of molecules can be rebuilt exactly from their features, "
            "so an edit may change features far from it. dataset.recompute=false keeps them all as they were.",
        )

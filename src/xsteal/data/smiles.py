"""Molecules from a table of SMILES."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field, model_validator

from xsteal.data import own_split
from xsteal.data.dataset import Dataset
from xsteal.data.graph import Graph, check_alike, join
from xsteal.data.labels import Classes, is_missing, number_classes
from xsteal.data.sheet import Sheet, read_sheet
from xsteal.data.source import Splittable, Text
from xsteal.data.tally import Tally
from xsteal.errors import InputError
from xsteal.graphs.domain import Domain
from xsteal.progress import progress

if TYPE_CHECKING:
    from xsteal.data.molecules import Featuriser

SMILES, TARGET, SPLIT = "dataset.smiles_column", "dataset.target", "dataset.split_column"


class Smiles(Splittable):
    """One molecule a row. Rows with no label or a bad SMILES are counted and skipped."""

    path: str
    target: Text | None  # None: the molecules have no labels.
    classes: Classes
    smiles_column: Text | Annotated[list[Text], Field(min_length=1)]
    split_column: Text | None
    features: Literal["elements", "pyg"]
    elements: Annotated[list[str], Field(min_length=1)]
    featuriser: str | None  # A function from a SMILES string to Data. It takes the place of `features`.
    recompute: bool

    @model_validator(mode="before")
    @classmethod
    def _name_after_file(cls, settings: dict[str, Any]) -> dict[str, Any]:
        if settings.get("name") is None:
            return settings | {"name": Path(str(settings.get("path"))).stem}
        return settings

    @property
    def functions(self) -> dict[str, str]:
        return {"dataset.featuriser": self.featuriser} if self.featuriser else {}

    def load(self, root: Path) -> Dataset:
        from xsteal.data import molecules

        sheet, featuriser = self._sheet(), self._featuriser()
        smiles, labels = sheet.columns[SMILES], sheet.columns.get(TARGET)
        tally = Tally(len(smiles), lambda row: f"line {sheet.lines[row]}")
        for row, text in enumerate(
            smiles
        ):  # A quick pass, so that mistakes in the columns are told before the slow one.
            if labels is not None and is_missing(labels[row]):
                tally.skip(row, "no label")
            elif not molecules.is_well_formed(text):
                tally.skip(row, molecules.BAD_SMILES)
        advice = f"Check {SMILES}, {TARGET} and dataset.featuriser."
        tally.check_any_left(self.path, advice)
        self._labels(sheet, tally)
        parts = self._parts(sheet, tally)

        graphs = self._graphs(smiles, featuriser, tally)
        tally.check_any_left(self.path, advice)
        places = [tally.place(row) for row in tally.kept]
        check_alike(graphs, places, f"dataset.featuriser={self.featuriser}")
        batch, notes = join(graphs), tally.notes
        if self.recompute:
            refresh, more = featuriser.refresh([smiles[row] for row in tally.kept], batch)
            batch, notes = replace(batch, domain=Domain(refresh=refresh)), notes + more
        integer = all(graph.x.dtype.kind in "iu" for graph in graphs)
        dataset = Dataset(batch, None, None, integer_features=integer, skipped=tally.counts, notes=notes)
        dataset = replace(dataset, **self._labels(sheet, tally))
        if parts is None:
            return self.with_split(dataset, tally)
        return own_split.apply(dataset, parts, tally.kept, self.split_seed, f"{SPLIT}={self.split_column}")

    def _sheet(self) -> Sheet:
        if self.split_column is not None and self.split_file is not None:
            raise InputError(f"{SPLIT} and dataset.split_file both give a split. Unset one of the two.")
        named = {SMILES: self.smiles_column, TARGET: self.target, SPLIT: self.split_column}
        wanted = {setting: [names] if isinstance(names, str) else names for setting, names in named.items() if names}
        return read_sheet(Path(self.path).expanduser(), wanted)

    def _featuriser(self) -> "Featuriser":
        from xsteal.data import molecules

        if self.featuriser is not None:
            return molecules.Own(self.featuriser)
        return molecules.PyG() if self.features == "pyg" else molecules.Elements(self.elements)

    def _labels(self, sheet: Sheet, tally: Tally) -> dict[str, Any]:
        """The data set's fields about classes, for the rows kept so far."""
        if self.target is None:
            return {}
        kept, subject = tally.kept, f"{self.path}, column {self.target!r}"
        labels = [sheet.columns[TARGET][row] for row in kept]
        y, names = number_classes(labels, self.classes, subject, lambda number: tally.place(kept[number]))
        return {"labels": y, "num_classes": len(names), "class_names": names}

    def _parts(self, sheet: Sheet, tally: Tally) -> list[int] | None:
        if self.split_column is None:
            return None
        words, parts = sheet.columns[SPLIT], [own_split.UNLISTED] * tally.total
        if all(map(is_missing, words)):
            raise InputError(f"{self.path}: the column {self.split_column!r} is empty. Fill it in, or unset {SPLIT}.")
        for row in tally.kept:
            if not is_missing(words[row]):
                parts[row] = own_split.part_named(words[row], f"{self.path}, {tally.place(row)}")
        return parts

    def _graphs(self, smiles: list[str], featuriser: "Featuriser", tally: Tally) -> list[Graph]:
        from xsteal.data.molecules import Unusable

        graphs, rows = [], tally.kept
        with progress("Reading molecules", len(rows), "molecule") as bar:
            for row in rows:
                try:
                    graphs.append(featuriser.graph(smiles[row]))
                except Unusable as unusable:
                    tally.skip(row, *unusable.args)
                except InputError as error:
                    raise InputError(f"{self.path}, {tally.place(row)}: {error}.") from None
                bar.update()
        return graphs

"""Data sets in the text format of the TUDataset collection (Morris et al. 2020)."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from xsteal.data.archive import members
from xsteal.data.dataset import Dataset
from xsteal.data.download import raw_folder
from xsteal.data.labels import Classes, number_classes
from xsteal.data.source import FileName, Splittable
from xsteal.data.table import MAX_TEXT_BYTES, File
from xsteal.data.tu_files import TUFiles
from xsteal.errors import InputError

PRESETS = ("AIDS", "Letter-low", "MUTAG", "NCI1", "PTC_FM", "Synthie", "Tox21_AhR_training")  # in conf/dataset
PARTS = ("A", "graph_indicator", "graph_labels", "node_labels", "node_attributes", "edge_labels", "edge_attributes")


class TU(Splittable):
    """The graphs, features and classes that PyG's TUDataset gives."""

    name: FileName
    path: str | None  # The user's own folder or zip.
    url: str  # Where NAME.zip lies.
    features: Literal["auto", "labels", "attributes", "both"]
    edge_features: Literal["none", "labels", "attributes", "both"]
    classes: Classes

    @property
    def is_own(self) -> bool:
        return self.path is not None or self.name not in PRESETS

    def load(self, root: Path) -> Dataset:
        with self._open(root) as found:
            files = TUFiles(self.name, found)
            graphs, labels = files.graphs(self.features, self.edge_features), files.labels()
        if labels is None:
            note = f"No labels: there is no {self.name}_graph_labels.txt, so no accuracy is reported."
            return self.with_split(Dataset(graphs, None, None, notes=(note,)))
        y, names = number_classes(labels, self.classes, str(files["graph_labels"]), lambda row: f"row {row + 1}")
        return self.with_split(Dataset(graphs, y, len(names), class_names=names))

    @contextmanager
    def _open(self, root: Path) -> Iterator[dict[str, File]]:
        """The set's files by name: from `path`, else from a folder or zip in `root`, else downloaded into `root`."""
        names = [f"{self.name}_{part}.txt" for part in PARTS]
        required, optional = (names[:2], names[2:]) if self.is_own else (names[:3], names[3:])
        if self.path is not None:
            place = Path(self.path).expanduser()
        else:
            place = root / (self.name if os.path.lexists(root / self.name) else f"{self.name}.zip")
        if os.path.isfile(place):  # noqa: PTH113 (never raises)
            with members(place, str(place), required, optional, MAX_TEXT_BYTES) as files:
                yield dict(files)
            return
        folder = _folder_with(required, [place / "raw", place, place / self.name / "raw", place / self.name])
        if folder is None and self.path is not None:
            others = sorted(
                file.name.removesuffix("_A.txt") for it in ("", "raw/") for file in place.glob(f"{it}*_A.txt")
            )
            raise InputError(
                f"dataset.path={self.path} is no zip, and no folder with {' and '.join(required)}. "
                + (f"It has files of: {', '.join(others)}. " if others else "")
                + "Check dataset.path and dataset.name."
            )
        url = f"{self.url.rstrip('/')}/{quote(self.name)}.zip"
        folder = folder or raw_folder(root, self.name, url, required, [*optional, "README.txt"])
        yield {name: folder / name for name in names if os.path.lexists(folder / name)}


def _folder_with(files: list[str], folders: list[Path]) -> Path | None:
    return next((folder for folder in folders if all(os.path.lexists(folder / file) for file in files)), None)

"""The settings that say where a data set comes from."""

from abc import abstractmethod
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, Field

from xsteal.data import own_split
from xsteal.data.dataset import Dataset
from xsteal.data.tally import Tally
from xsteal.settings import Seed, Settings

# The command line makes a number of a name such as 2024.
Text = Annotated[str, Field(min_length=1), BeforeValidator(lambda name: str(name) if type(name) is int else name)]
FileName = Annotated[Text, Field(pattern=r"^[^./\\\x00][^/\\\x00]*$", max_length=100)]


class Source(Settings):
    """Reads or generates a data set. `name` also names its folder and its victims' files."""

    name: Text
    split_seed: Seed

    @property
    def is_own(self) -> bool:
        """Whether the data may be the user's own, and so private."""
        return True

    @property
    def functions(self) -> dict[str, str]:
        """The import paths of the user's code that shapes the graphs, by setting."""
        return {}

    @abstractmethod
    def load(self, root: Path) -> Dataset:
        """The whole data set. `root` is the folder `paths.data`."""


class Splittable(Source):
    """A source that takes the user's own split from a file. Its `load` ends in `with_split`."""

    split_file: str | None

    def with_split(self, dataset: Dataset, tally: Tally | None = None) -> Dataset:
        """The data set with the split in `split_file`, whose numbers also count the graphs that `tally` left out."""
        if self.split_file is None:
            return dataset
        tally = tally or Tally(len(dataset.graphs), str)
        parts = own_split.read(Path(self.split_file).expanduser(), tally.total)
        return own_split.apply(dataset, parts, tally.kept, self.split_seed, f"dataset.split_file={self.split_file}")

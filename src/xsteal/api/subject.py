"""A model and graphs that are handed over as Python objects."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from omegaconf import DictConfig
from pydantic import Field
from torch import nn

from xsteal.data import Custom, Dataset, own_split
from xsteal.data.custom import as_list
from xsteal.data.tally import Tally
from xsteal.pipeline import presets
from xsteal.pipeline.config import Config, checked
from xsteal.pipeline.experiment import Experiment

Graphs = Iterable[Any]  # of PyG's Data


@dataclass(frozen=True)
class Service:
    """A model behind docs/protocol.md."""

    url: str
    version: str


class Given(Custom):
    """Graphs in memory, with the part of the split that each is in."""

    graphs: list[Any] = Field(repr=False)
    parts: list[int] = Field(repr=False)

    @property
    def functions(self) -> dict[str, str]:
        return {"dataset.refresh": self.refresh} if self.refresh else {}

    def _items(self) -> list[Any]:
        return self.graphs

    def _counts_as_labelled(self, missing: list[bool]) -> bool:
        return not any(missing)  # Shadow graphs need no labels, and must not be left out for lack of them.

    def with_split(self, dataset: Dataset, tally: Tally | None = None) -> Dataset:
        assert tally is not None
        return own_split.apply(dataset, self.parts, tally.kept, self.split_seed, "The split that was given")


class Subject:
    def __init__(self, model: nn.Module | Service, train: Graphs, shadow: Graphs, test: Graphs) -> None:
        parts = {own_split.TRAIN: as_list(train), own_split.SHADOW: as_list(shadow), own_split.TEST: as_list(test)}
        self.model, self.graphs = model, [graph for graphs in parts.values() for graph in graphs]
        self.parts = [part for part, graphs in parts.items() for _ in graphs]

    def compose(self, choices: presets.Choices, settings: Mapping[str, Any], top: str = "config") -> DictConfig:
        own: dict[str, str | None]
        if isinstance(self.model, Service):
            victim, own = "http", {"victim.url": self.model.url, "victim.version": self.model.version}
        else:
            victim, own = "custom", {"victim.model": type(self.model).__qualname__, "victim.weights": None}
        given = {"dataset.function": "<given in Python>", **own, **settings}
        return presets.compose({"dataset": "custom", "victim": victim, **choices}, given, top)

    def experiment(self, config: Config, typed: Iterable[str]) -> Experiment:
        settings = {name: value for name, value in config.dataset.items() if name != "_target_"}
        source = checked("dataset", Given, settings | {"graphs": self.graphs, "parts": self.parts})
        return Experiment.build(config, typed, source, None if isinstance(self.model, Service) else self.model)

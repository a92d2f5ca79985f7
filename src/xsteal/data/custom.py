"""Any PyG data set, from a function of the user's."""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch

from xsteal.data.dataset import Dataset
from xsteal.data.graph import Graph, check_alike, each, join
from xsteal.data.labels import Classes, Label, is_missing, number_classes
from xsteal.data.refresh import Transform
from xsteal.data.source import Splittable
from xsteal.data.tally import MAX_GRAPHS, Tally
from xsteal.errors import InputError
from xsteal.graphs import GraphBatch
from xsteal.graphs.domain import Domain
from xsteal.user_code import described, resolve

CHECKED_GRAPHS = 200


class Custom(Splittable):
    """The graphs of `function(**kwargs)`, which returns a PyG data set or any other iterable of `Data`."""

    function: str
    kwargs: dict[str, Any]
    refresh: str | None  # A function from Data to Data that recomputes what follows from structure.
    classes: Classes

    @property
    def functions(self) -> dict[str, str]:
        return {"dataset.function": self.function} | ({"dataset.refresh": self.refresh} if self.refresh else {})

    def load(self, root: Path) -> Dataset:
        subject, items = f"dataset.function={self.function}", self._items()
        tally, graphs, labels = Tally(len(items), "graph {}".format), [], []
        for number, item in enumerate(items):
            try:
                graphs.append(Graph.from_data(item))
                labels.append(_label(getattr(item, "y", None)))
            except InputError as error:
                raise InputError(f"{subject}, graph {number}: {error}.") from None
        labelled = self._counts_as_labelled(list(map(is_missing, labels)))
        for number, (graph, label) in enumerate(zip(graphs, labels, strict=True)):
            if not len(graph.x):
                tally.skip(number, "no nodes")
            elif labelled and is_missing(label):
                tally.skip(number, "no label")
        tally.check_any_left(subject, "Return a PyG data set or a list of Data.")
        kept = tally.kept
        graphs, places = [graphs[number] for number in kept], [tally.place(number) for number in kept]
        check_alike(graphs, places, subject)

        integer = all(graph.x.dtype.kind in "iu" for graph in graphs)
        batch = self._with_refresh(join(graphs), integer, places)
        dataset = Dataset(batch, None, None, integer_features=integer, skipped=tally.counts, notes=tally.notes)
        if labelled:
            y, names = number_classes([labels[number] for number in kept], self.classes, subject, places.__getitem__)
            dataset = replace(dataset, labels=y, num_classes=len(names), class_names=names)
        return self.with_split(dataset, tally)

    def _counts_as_labelled(self, missing: list[bool]) -> bool:
        """If so, graphs with no label are left out."""
        return not all(missing)

    def _items(self) -> list[Any]:
        function = resolve("dataset.function", self.function)
        try:
            return as_list(function(**self.kwargs))
        except Exception as error:
            raise InputError(
                f"dataset.function={self.function} gave no graphs ({described(error)}). "
                "Called with dataset.kwargs, it must return a PyG data set or a list of Data."
            ) from error

    def _with_refresh(self, graphs: GraphBatch, integer: bool, places: list[str]) -> GraphBatch:
        if self.refresh is None:
            return graphs
        refresh = Transform(f"dataset.refresh={self.refresh}", resolve("dataset.refresh", self.refresh), integer)
        advice = "It must give back an unedited graph's features: replace them rather than add to them."
        for graph, place in zip(each(graphs[:CHECKED_GRAPHS]), places, strict=False):
            try:
                fresh = refresh.recompute(graph)
            except Exception as error:
                raise InputError(f"{refresh.subject} failed on {place} ({described(error)}). {advice}") from error
            pairs = (fresh.x, graph.x), (fresh.edge_attr, graph.edge_attr)
            if not all(new is None or old is None or np.allclose(new, old, atol=1e-6) for new, old in pairs):
                raise InputError(f"{refresh.subject} changes the features of {place}. {advice}")
        return replace(graphs, domain=Domain(refresh=refresh))


def as_list(graphs: Any) -> list[Any]:
    """The items of a PyG data set, a Batch or any other iterable."""
    from torch_geometric.data import Batch, Data

    graphs = graphs.to_data_list() if isinstance(graphs, Batch) else [graphs] if isinstance(graphs, Data) else graphs
    items = list(islice(graphs, MAX_GRAPHS + 1))
    if len(items) > MAX_GRAPHS:
        raise InputError(f"There are over {MAX_GRAPHS:,} graphs. Take a sample")
    if any(isinstance(item, Batch) for item in items):
        raise InputError("These are batches. Give the data set, not a DataLoader")
    return items


def _label(y: Any) -> Label:
    if y is None or isinstance(y, str):
        return y or ""
    try:
        return torch.as_tensor(y).item()
    except (TypeError, ValueError, RuntimeError):
        found = f"has the shape {tuple(y.shape)}" if hasattr(y, "shape") else f"is a {type(y).__name__}"
        raise InputError(f"y {found}, but must be one class for the whole graph; choose one task") from None

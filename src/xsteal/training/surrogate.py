"""How a surrogate is fitted to what an attack brought home."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from xsteal.graphs import GraphBatch
from xsteal.models import Encoding, GraphClassifier
from xsteal.settings import Share
from xsteal.training.adam import Adam
from xsteal.training.feed import Task
from xsteal.training.recipe import Fitted, Recipe
from xsteal.training.soap import Soap


class Surrogate(Recipe):
    """A recipe that may also draw on the attacker's unlabelled shadow graphs."""

    encode: bool  # Read the graphs through an `Encoding`, learnt from the shadow set.
    optimizer: Literal["adam", "soap"]
    reference_nodes: (
        PositiveInt | None
    )  # `epochs` is for this many nodes in all, and n nodes get √(this / n) times as many.
    balance: Share  # A graph's weight is the size of its class to the power of minus this.
    lean: NonNegativeFloat  # See `leaning`.

    def learn(self, tasks: Sequence[Task], num_classes: int, shadow: GraphBatch, effort: float = 1) -> list[Fitted]:
        """A model for each task, trained for the share `effort` of the usual time."""
        sizes = {task.graphs.num_nodes for task in tasks}
        if len(sizes) > 1 and (self.optimizer == "soap" or self.reference_nodes):  # Each needs a schedule of its own.
            return [self.learn([task], num_classes, shadow, effort)[0] for task in tasks]
        stretch = 1 if self.reference_nodes is None else math.sqrt(self.reference_nodes / max(sizes))
        recipe = self.model_copy(update={"epochs": math.ceil(self.epochs * stretch * effort)})
        tasks = [replace(task, weights=self._weights(task.labels)) for task in tasks]
        if not self.encode:
            return recipe.fit_many(tasks, num_classes)
        encoding = Encoding.of(shadow)  # It is applied once here, and not in every step.
        tasks = [
            replace(it, graphs=encoding(it.graphs), start=it.start and it.start.with_encoding(None)) for it in tasks
        ]
        return [replace(it, model=it.model.with_encoding(encoding)) for it in recipe.fit_many(tasks, num_classes)]

    def leaning(self, model: GraphClassifier, shadow: GraphBatch) -> GraphClassifier:
        """A copy whose logits are less `lean` × the log of how often it gives each label to the shadow graphs.

        At 1, that is Bayes's rule for fidelity, which counts a rare class as much as a common one. A label that it
        gives no shadow graph counts as given once.
        """
        leaning = model.frozen()
        if self.lean:
            counts = model.predict(shadow).bincount(minlength=model.num_classes) + 1
            leaning.classifier[0, :, -1] -= self.lean * (counts / counts.sum()).log()
        return leaning

    def _weights(self, labels: Tensor) -> Tensor:
        weights = labels.bincount()[labels] ** -self.balance
        return weights / weights.mean()

    def _optimiser(self, model: GraphClassifier, steps: int) -> Adam | Soap:
        if self.optimizer == "adam":
            return super()._optimiser(model, steps)
        return Soap(model.parameters(), self.lr, self.weight_decay, steps)

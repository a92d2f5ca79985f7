"""How a model is fitted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import torch
import torch.nn.functional as F
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from xsteal.errors import InputError
from xsteal.models import GraphClassifier, check_architecture, stack
from xsteal.progress import progress
from xsteal.settings import Settings
from xsteal.threads import single_threaded
from xsteal.training.adam import Adam
from xsteal.training.feed import Feed, Leg, Task
from xsteal.training.soap import Soap


@dataclass(frozen=True)
class Fitted:
    model: GraphClassifier
    loss: Tensor  # [epochs] the mean over each epoch's minibatches, as they were met
    accuracy: Tensor  # [epochs] likewise
    earlier: dict[int, GraphClassifier]  # the model after each of the epochs asked for


class Recipe(Settings):
    """A model's shape, and the settings of its training by Adam (Appendices E.3 and E.6)."""

    arch: str
    hidden: Annotated[int, Field(gt=0, le=4096)]
    epochs: PositiveInt
    batch_size: PositiveInt
    lr: PositiveFloat
    weight_decay: NonNegativeFloat
    dropout: Annotated[float, Field(ge=0, lt=1)]

    def model_post_init(self, _: object) -> None:
        check_architecture(self.arch, self.hidden)

    def fit(self, task: Task, num_classes: int, keep: Sequence[int] = ()) -> Fitted:
        """Train one model, on the device of the task's graphs. Copies are kept after the epochs `keep`."""
        return self.fit_many([task], num_classes, keep)[0]

    def fit_many(self, tasks: Sequence[Task], num_classes: int, keep: Sequence[int] = ()) -> list[Fitted]:
        """Train a model for each task, all in one stack. Without dropout, each ends as it would alone."""
        from xsteal.training.loop import Classification, train  # Lightning takes two seconds to import.

        device, stops = tasks[0].graphs.device, sorted({*keep, self.epochs})
        if stops[0] < 1 or stops[-1] > self.epochs:
            raise ValueError(f"keep={list(keep)} names epochs outside 1 to {self.epochs}.")
        models = [
            task.start
            or GraphClassifier(self.arch, task.graphs.num_features, self.hidden, num_classes, self.dropout, task.seed)
            for task in tasks
        ]
        stacked, kept = (
            stack([model.to(device) for model in models]).train().requires_grad_(),
            [dict[int, GraphClassifier]() for _ in tasks],
        )
        stacked.dropout = self.dropout
        sums = torch.zeros(len(tasks) * self.epochs, 2, device=device)

        def after_leg(leg: Leg, logits: Tensor) -> None:
            losses = F.cross_entropy(logits, leg.labels, reduction="none")
            if not losses.isfinite().all():
                raise InputError(f"Training diverged at lr={self.lr}. Lower it, or scale the node features down.")
            sums.index_add_(
                0, leg.member * self.epochs + leg.epoch, torch.stack([losses, logits.argmax(1) == leg.labels], dim=1)
            )
            for member, steps in enumerate(feed.steps_an_epoch):
                if leg.stop % steps == 0 and leg.stop // steps in stops:
                    kept[member][leg.stop // steps] = stacked.member(member)
            bar.update(len(leg.sizes))

        with single_threaded(), torch.random.fork_rng([device] if device.type == "cuda" else []):
            (torch if device.type == "cuda" else torch.default_generator).manual_seed(tasks[0].seed)  # for dropout
            feed = Feed(tasks, self.batch_size, stops)
            with progress(f"Training a {self.arch}", feed.cuts[-1], "step") as bar:
                train(Classification(stacked, feed, self._optimiser(stacked, feed.cuts[-1]), after_leg), feed)
        means = sums.view(len(tasks), -1, 2).cpu() / torch.tensor(
            [[[len(task.labels)]] for task in tasks], device="cpu"
        )
        return [
            Fitted(own[self.epochs], curves[:, 0], curves[:, 1], {epoch: own[epoch] for epoch in keep})
            for own, curves in zip(kept, means, strict=True)
        ]

    def _optimiser(self, model: GraphClassifier, steps: int) -> Adam | Soap:
        return Adam(model.parameters(), self.lr, self.weight_decay)

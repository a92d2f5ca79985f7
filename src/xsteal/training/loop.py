"""The one training loop, on Lightning. It fits victims and surrogates, alone or stacked."""

import logging
import signal
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.utilities.exceptions import SIGTERMException
from torch import Tensor

from xsteal.models import GraphClassifier
from xsteal.training.adam import Adam
from xsteal.training.feed import Feed, Leg
from xsteal.training.objective import Objective
from xsteal.training.soap import Soap


class Classification(LightningModule):
    """A Lightning step takes a whole leg, since it costs as much as a minibatch does."""

    def __init__(
        self, model: GraphClassifier, feed: Feed, optimiser: Adam | Soap, after_leg: Callable[[Leg, Tensor], None]
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.model, self.optimiser, self.after_leg = model, optimiser, after_leg
        self.objective = Objective(feed, model.num_classes)

    def training_step(self, leg: Leg, _: int) -> None:
        seen = []
        for logits, gradients in self.objective.steps(self.model, self.optimiser.tensors, leg):
            seen.append(logits)
            self.optimiser.step(gradients)
        self.after_leg(leg, torch.cat(seen))

    def configure_optimizers(self) -> None:
        """`training_step` drives its own."""

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        """Legs are packed on the device."""
        return batch


def train(module: Classification, feed: Feed) -> None:
    device = feed.graphs.device
    with _quiet():
        trainer = Trainer(
            accelerator=device.type,
            devices=1 if device.index is None else [device.index],
            max_epochs=1,  # The feed runs through all epochs.
            barebones=True,
            plugins=[LightningEnvironment()],  # A fit is one process, under Slurm too.
        )
        try:
            trainer.fit(module, feed)
        except SIGTERMException:  # Lightning would exit with status 0.
            raise SystemExit(128 + signal.SIGTERM) from None
        except SystemExit as exit:  # It turns Ctrl-C into status 1.
            raise exit.__context__ if isinstance(exit.__context__, KeyboardInterrupt) else exit from None


@contextmanager
def _quiet() -> Iterator[None]:
    """Hold back the banners and tips that Lightning prints for every fit."""
    logger = logging.getLogger("lightning.pytorch")
    level = logger.level
    logger.setLevel(logging.WARNING)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="lightning")
            yield
    finally:
        logger.setLevel(level)

"""The one training loop, on Lightning. It fits victims and surrogates, alone or stacked."""

import logging
import signal
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
import torch.nn.functional as F
from lightning.pytorch import LightningModule, Trainer
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.utilities.exceptions import SIGTERMException
from torch import Tensor

from xsteal.models import GraphClassifier
from xsteal.training.adam import Adam
from xsteal.training.feed import Feed, Leg


class Classification(LightningModule):
    """Cross-entropy by Adam. A Lightning step takes a whole leg, since it costs as much as a minibatch does."""

    def __init__(
        self, model: GraphClassifier, lr: float, weight_decay: float, after_leg: Callable[[Leg, Tensor], None]
    ) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.model, self.after_leg = model, after_leg
        self.adam = Adam(model.parameters(), lr, weight_decay)

    def training_step(self, leg: Leg, _: int) -> None:
        model, adam, seen = self.model, self.adam, []
        weights = leg.weight[:, None]
        offsets = -F.one_hot(leg.labels, model.num_classes) * weights
        for graphs, member, weight, offset in zip(
            *(column.split(leg.sizes) for column in (leg.graphs, leg.member, weights, offsets)), strict=True
        ):
            logits = model.forward(graphs, member=member)
            seen.append(logits.detach())
            # The gradient of each member's mean cross-entropy: (softmax − one-hot) / batch size.
            gradient = torch.addcmul(offset, seen[-1].softmax(1), weight)
            adam.step(torch.autograd.grad(logits, adam.tensors, gradient))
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

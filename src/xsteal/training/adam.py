"""Adam at a few microseconds a step. `torch.optim`'s bookkeeping alone outweighs a small model's forward pass."""

from collections.abc import Iterable, Sequence

import numpy as np
import torch
from torch import Tensor

from xsteal import kernels
from xsteal.kernels import adam


class Adam:
    """`torch.optim.Adam` with its default betas, on contiguous float32 tensors, handed its gradients."""

    def __init__(self, tensors: Iterable[Tensor], lr: float, weight_decay: float = 0.0) -> None:
        self.tensors, self.lr, self.weight_decay, self.steps = tuple(tensors), float(lr), float(weight_decay), 0
        self.plain: torch.optim.Adam | None = None
        if kernels.apply_to(self.tensors[0]):
            flat = [tensor.detach().view(-1).numpy() for tensor in self.tensors]
            self.state = [(value, np.zeros_like(value), np.zeros_like(value)) for value in flat]
        else:
            self.plain = torch.optim.Adam(self.tensors, lr, weight_decay=weight_decay, fused=True)

    def step(self, gradients: Sequence[Tensor]) -> None:
        self.steps += 1
        if self.plain is None:
            for (value, mean, square), gradient in zip(self.state, gradients, strict=True):
                adam.step(value, gradient.numpy(), mean, square, self.steps, self.lr, self.weight_decay)
        else:
            for tensor, gradient in zip(self.tensors, gradients, strict=True):
                tensor.grad = gradient.contiguous()
            self.plain.step()

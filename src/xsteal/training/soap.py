"""SOAP (Vyas et al. 2024): Adam in the eigenbasis of each weight matrix's gradients.

Graphs that hug a decision boundary make a badly conditioned problem, which plain Adam underfits.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

_MOMENTUM, _MEMORY, _EPSILON = 0.9, 0.99, 1e-8
_WARM_UP = 0.1  # of the steps
_EARLY, _EVERY = (1, 4, 10), 40  # the steps after which the bases are found anew
_WIDEST = 512  # A longer side of a matrix is not rotated.


class Soap:
    """For tensors of [members, rows, columns], over `total` steps. The rate rises to `lr`, then falls to 0."""

    def __init__(self, tensors: Iterable[Tensor], lr: float, weight_decay: float, total: int) -> None:
        self.tensors, self.lr, self.weight_decay, self.total, self.steps = tuple(tensors), lr, weight_decay, total, 0
        self.matrices = [_Matrix(tensor.detach()) for tensor in self.tensors]

    def step(self, gradients: Sequence[Tensor]) -> None:
        rate = self.lr * min(
            1, (self.steps + 1) / self.total / _WARM_UP, (1 - self.steps / self.total) / (1 - _WARM_UP)
        )
        self.steps += 1
        unbiased = rate * (1 - _MEMORY**self.steps) ** 0.5 / (1 - _MOMENTUM**self.steps)
        turns = self.steps in _EARLY or self.steps % _EVERY == 0
        for matrix, gradient in zip(self.matrices, gradients, strict=True):
            direction = matrix.direction(gradient, turns)
            matrix.value.mul_(1 - rate * self.weight_decay).addcmul_(direction, matrix.live, value=-unbiased)


class _Matrix:
    def __init__(self, value: Tensor) -> None:
        self.value, self.mean, self.square, self.live = value, *(torch.zeros_like(value) for _ in range(3))
        self.rows, self.columns = (_Side(value, size) for size in value.shape[1:])

    def direction(self, gradient: Tensor, turns: bool) -> Tensor:
        """Adam's, found in the bases. With `turns`, they are first found anew."""
        self.mean.lerp_(gradient, 1 - _MOMENTUM)
        self.rows.observe(gradient)
        self.columns.observe(gradient.mT)
        if turns:
            self._turn()
        self.square.lerp_(self._into_bases(gradient).square(), 1 - _MEMORY)
        scaled = self._into_bases(self.mean) / self.square.sqrt().add_(_EPSILON)
        return _between(self.rows.basis, scaled, self.columns.inverse)

    def _turn(self) -> None:
        # The second moments must turn too, or momentum may land on a direction that has none, and take a huge step.
        left, right = self.rows.turn(), self.columns.turn()
        self.square = _between(left, self.square, None if right is None else right.mT)
        # Rounding in a rotation must not wake the padding, or weights of features that no graph has had.
        moved = self.mean != 0
        self.live = torch.maximum(self.live, moved.any(2, keepdim=True) & moved.any(1, keepdim=True))

    def _into_bases(self, matrix: Tensor) -> Tensor:
        return _between(self.rows.inverse, matrix, self.columns.basis)


class _Side:
    """The gradients' covariance along one side of a matrix, and its eigenvectors. None stands for the identity."""

    def __init__(self, like: Tensor, size: int) -> None:
        self.covariance = like.new_zeros(len(like), size, size) if size <= _WIDEST else None
        self.basis: Tensor | None = None
        self.inverse: Tensor | None = None

    def observe(self, gradient: Tensor) -> None:
        if self.covariance is not None:
            self.covariance.baddbmm_(gradient, gradient.mT, beta=_MEMORY)

    def turn(self) -> Tensor | None:
        """Returns the share of each old direction in each new one."""
        if self.covariance is None:
            return None
        basis = torch.linalg.eigh(self.covariance.nan_to_num().double()).eigenvectors.float()
        shares = _between(None, basis.mT, self.basis).square()
        self.basis, self.inverse = basis.contiguous(), basis.mT.contiguous()
        return shares


def _between(left: Tensor | None, matrix: Tensor, right: Tensor | None) -> Tensor:
    matrix = matrix if left is None else left.bmm(matrix)
    return matrix if right is None else matrix.bmm(right)

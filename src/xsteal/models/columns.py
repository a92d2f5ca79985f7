"""Turning columns of raw features into numbers that a linear layer can learn from."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from xsteal.errors import InputError
from xsteal.randomness import derive

MAX_CATEGORIES = 128  # There are 118 elements. A column with more integers than this holds a quantity.


class Columns(nn.Module):
    """Output j reads the raw column `source[j]`: (value − centre[j]) × scale[j] or, if that scale is 0, whether the
    value is centre[j].
    """

    source: Tensor
    centre: Tensor
    scale: Tensor

    def __init__(self, inputs: int, source: Tensor, centre: Tensor, scale: Tensor) -> None:
        super().__init__()
        self.inputs, self.outputs = inputs, len(source)
        for name, value in {"source": source.long(), "centre": centre.float(), "scale": scale.float()}.items():
            self.register_buffer(name, value.clone())

    @staticmethod
    def of(values: Tensor, at_least_one: bool = False) -> "Columns":
        """Learnt from `values` [rows, inputs]. With `at_least_one`, columns that are all constant leave a 1."""
        rules = [(number, *rule) for number, column in enumerate(values.T) for rule in _rules(column)]
        if at_least_one and not rules and values.numel():
            rules = [(0, values[0, 0].item(), 0)]
        return Columns(values.shape[1], *torch.tensor(rules, device=values.device).view(-1, 3).T.contiguous())

    def forward(self, values: Tensor) -> Tensor:
        offset = values.index_select(1, self.source) - self.centre
        return torch.where(self.scale == 0, offset == 0, offset * self.scale)

    def tensors(self) -> dict[str, Tensor]:
        own = {name: value.cpu().clone() for name, value in self.named_buffers()}
        return own | {"inputs": torch.tensor([self.inputs], device="cpu")}

    @staticmethod
    def from_tensors(tensors: Mapping[str, Tensor]) -> "Columns":
        try:
            columns = Columns(int(tensors["inputs"]), *(tensors[name] for name in ("source", "centre", "scale")))
            columns.forward(columns.centre.new_zeros(1, columns.inputs))
        except (KeyError, IndexError, TypeError, ValueError, RuntimeError):
            raise InputError("The tensors named encoding.* do not fit together. Save the model again.") from None
        return columns


def _rules(column: Tensor) -> list[tuple[float, float]]:
    """The centre and scale of each output that a raw column gives."""
    if not len(column) or column.min() == column.max():
        return []
    if torch.equal(column, column.round()) and len(seen := column.unique().tolist()) <= MAX_CATEGORIES:
        return [(0, 1)] if seen == [0, 1] else [(value, 0) for value in seen]
    spread, mean = torch.std_mean(column.double(), correction=0)
    return [(mean.item(), 1 / spread.item())]


def row_hashes(values: Tensor, key: int) -> Tensor:
    """64 bits for each row of float32 `values`, equal for equal rows, in a few operations however wide they are."""
    factors = derive(key, torch.arange(values.shape[1], device=values.device)) | 1
    return derive(key, (values.contiguous().view(torch.int32) * factors).sum(1))

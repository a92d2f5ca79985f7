"""Random numbers computed from a key and a position (SplitMix64), not drawn from a generator's state.

What a graph or a query draws then depends neither on the batch that it travels in nor on the device.
"""

import hashlib
from dataclasses import dataclass

import torch
from torch import Tensor

# SplitMix64's constants, as signed 64-bit integers.
GOLDEN = 0x9E3779B97F4A7C15 - 2**64
MIX_1 = 0xBF58476D1CE4E5B9 - 2**64
MIX_2 = 0x94D049BB133111EB - 2**64


def _shift(bits: Tensor, by: int) -> Tensor:
    """A logical right shift; torch's own copies the sign."""
    return (bits >> by) & (2 ** (64 - by) - 1)


def derive(keys: Tensor | int, position: Tensor) -> Tensor:
    """The 64 random bits at `position` of each key's sequence. They serve as keys in turn."""
    bits = (position + 1) * GOLDEN + keys
    bits = (bits ^ _shift(bits, 30)) * MIX_1
    bits = (bits ^ _shift(bits, 27)) * MIX_2
    return bits ^ _shift(bits, 31)


def uniform(bits: Tensor) -> Tensor:
    """Random bits as float64 numbers strictly between 0 and 1."""
    return (_shift(bits, 12).double() + 0.5) * 2.0**-52


def normal(bits: Tensor) -> Tensor:
    """Random bits as standard normal float32 numbers."""
    return torch.special.ndtri(uniform(bits)).float()


@dataclass(frozen=True)
class Stream:
    """A named source of randomness: `Stream(seed).child("phase 2")` is independent of every other child."""

    key: int

    def child(self, name: str | int) -> "Stream":
        digest = hashlib.blake2b(f"{self.key}/{name}".encode(), digest_size=8).digest()
        return Stream(int.from_bytes(digest) >> 1)

    def bits(self, position: Tensor) -> Tensor:
        """64 random bits for each position; the same position always gives the same."""
        return derive(self.key, position)

    def permutation(self, count: int, device: torch.device) -> Tensor:
        return self.bits(torch.arange(count, device=device)).argsort()

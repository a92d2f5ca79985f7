"""Defences: what a service may do to its answers so that they give less away."""

from xsteal.defenses.base import Defense, Queries
from xsteal.defenses.coarse_mask import CoarseMask
from xsteal.defenses.label_noise import LabelNoise
from xsteal.defenses.mask_noise import MaskNoise
from xsteal.defenses.plausibility import PlausibleOnly
from xsteal.defenses.prada import Prada
from xsteal.defenses.shield import Shield

__all__ = ["CoarseMask", "Defense", "LabelNoise", "MaskNoise", "PlausibleOnly", "Prada", "Queries", "Shield"]

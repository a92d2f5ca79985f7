"""Fitting victims and surrogates."""

from xsteal.training.feed import Task
from xsteal.training.grid import Grid
from xsteal.training.recipe import Fitted, Recipe

__all__ = ["Fitted", "Grid", "Recipe", "Task"]

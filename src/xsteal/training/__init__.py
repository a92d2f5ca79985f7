"""Fitting victims and surrogates."""

from xsteal.training.feed import Task
from xsteal.training.grid import Grid
from xsteal.training.ranking import Reading
from xsteal.training.recipe import Fitted, Recipe
from xsteal.training.surrogate import Surrogate

__all__ = ["Fitted", "Grid", "Reading", "Recipe", "Surrogate", "Task"]

"""The paper's search over width and epochs (Appendix E.3), scored on a slice of the training graphs."""

from typing import Annotated

from pydantic import Field, PositiveInt

from xsteal.randomness import Stream
from xsteal.settings import Settings
from xsteal.training.feed import Task
from xsteal.training.recipe import Recipe


class Grid(Settings):
    hidden: Annotated[list[PositiveInt], Field(min_length=1)]
    epochs: Annotated[list[PositiveInt], Field(min_length=1)]
    held_out: Annotated[float, Field(gt=0, le=0.5)]

    def recipes(self, base: Recipe) -> list[Recipe]:
        """One for each width. A fit to the most epochs passes through the fewer ones."""
        longest = dict(base) | {"epochs": max(self.epochs)}
        return [Recipe.model_validate(longest | {"hidden": hidden}) for hidden in sorted(self.hidden)]

    def best(self, base: Recipe, task: Task, num_classes: int) -> Recipe:
        """The recipe that is most accurate on the held-out slice. Ties go to the narrowest, then the shortest."""
        order = Stream(task.seed).child("grid").permutation(len(task.labels), task.graphs.device)
        held, rest = order.tensor_split([max(1, round(self.held_out * len(order)))])
        correct = {}
        for recipe in self.recipes(base):
            fitted = recipe.fit(Task(task.graphs[rest], task.labels[rest], task.seed), num_classes, sorted(self.epochs))
            for epochs, model in fitted.earlier.items():
                hits = model.predict(task.graphs[held]) == task.labels[held]
                correct[recipe.model_copy(update={"epochs": epochs})] = int(hits.sum())
        return max(correct, key=correct.__getitem__)

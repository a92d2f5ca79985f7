"""From the `victim` settings to a model that is ready, a plan to train one, or a service."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from xsteal.data import Dataset, Split
from xsteal.errors import InputError
from xsteal.models import Classifier, CustomVictim, GraphClassifier, load_model
from xsteal.pipeline.config import Config, Node, checked
from xsteal.pipeline.parts import part
from xsteal.remote import HttpVictim
from xsteal.settings import Seed, Settings
from xsteal.training import Grid, Recipe


class VictimPlan(Recipe):
    """A recipe for a built-in family, and the ways round it."""

    weights: str | None
    seed: Seed
    grid_search: bool
    grid: Grid

    def model_post_init(self, context: Any) -> None:
        super().model_post_init(context)
        if self.grid_search:
            checked("victim.grid", self.grid.recipes, {"base": self.recipe})

    @property
    def recipe(self) -> Recipe:
        return Recipe(**{name: getattr(self, name) for name in Recipe.model_fields})


Victim = VictimPlan | CustomVictim | HttpVictim


@dataclass(frozen=True)
class Ready:
    """A victim that needs no training."""

    model: Classifier
    split: Split | None  # The graphs that it was trained on, and those held out, if its file tells.


def victim_settings(node: Node) -> Victim:
    if "_target_" not in node:
        return checked("victim", VictimPlan, node)
    victim: Settings = part("victim", node, Settings)
    if not isinstance(victim, CustomVictim | HttpVictim):
        raise InputError(f"victim._target_={node['_target_']} is no kind of victim. Use victim=custom or victim=http.")
    return victim


def load_file(plan: Victim, config: Config, name: str, family_typed: bool) -> tuple[Ready, Path] | None:
    """The built-in victim in `victim.weights` or `paths.victims`. Its file decides its family, unless one was typed."""
    if not isinstance(plan, VictimPlan) or (path := _weights(plan, config.paths.victims, name)) is None:
        return None
    if plan.grid_search:
        raise InputError(f"victim.grid_search trains victims, but {path} would be loaded. Unset one of the two.")
    file = load_model(path)
    if (arch := file.model.arch) != plan.arch and (family_typed or plan.weights is None):
        raise InputError(f"{path} holds a {arch}, but victim={plan.arch}. Set victim={arch}.")
    return Ready(file.model, file.split), path


def _weights(plan: VictimPlan, folder: str | None, name: str) -> Path | None:
    if plan.weights is not None:
        return Path(plan.weights).expanduser()
    if folder is None:
        return None
    if not Path(folder).expanduser().is_dir():
        raise InputError(f"paths.victims={folder} is not a folder.")
    path = Path(folder).expanduser() / plan.arch / f"{name}.pt"
    return path if path.exists() else None


def check_fit(ready: Ready, dataset: Dataset, subject: str) -> None:
    model, graphs, problems = ready.model, dataset.graphs, []
    if model.num_features != graphs.num_features:
        problems.append(f"it reads {model.num_features} node features and the data has {graphs.num_features}")
    if dataset.num_classes not in (None, model.num_classes):
        problems.append(f"it tells {model.num_classes} classes apart and the data has {dataset.num_classes}")
    if ready.split is not None and dataset.split is None:
        listed = torch.cat([ready.split.train, ready.split.shadow, ready.split.test])
        if len(listed.unique()) != len(listed) or listed.min() < 0 or listed.max() + 1 != len(graphs):
            problems.append(f"its split lists {len(listed)} graphs, not each of the data's {len(graphs)} once")
    if problems:
        raise InputError(f"{subject}: {'; '.join(problems)}.")


def check_trainable(dataset: Dataset) -> None:
    advice = "Load one with victim.weights or victim=custom."
    if dataset.labels is None:
        raise InputError(f"The graphs have no labels, so no victim can be trained on them. {advice}")
    if dataset.split is not None and not len(dataset.split.train):
        raise InputError(f"The split has no training graphs, so no victim can be trained. {advice}")


def surrogate_defaults(victim: Victim, ready: Ready | None) -> dict[str, Any]:
    """What null stands for in the surrogate's settings: the victim's own kind if it is known, else the widest."""
    if ready is not None and isinstance(ready.model, GraphClassifier):
        return {"arch": ready.model.arch, "encode": ready.model.encoding is not None}
    if ready is None and isinstance(victim, VictimPlan):
        return {"arch": victim.arch, "encode": False}
    return {"arch": "gin", "encode": True}

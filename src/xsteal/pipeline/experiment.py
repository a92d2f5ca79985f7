"""From settings to the objects of a run. All that can be found wrong is found here, before any training."""

import math
import pkgutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from xsteal.attacks import Attack
from xsteal.data import Dataset, Source
from xsteal.errors import InputError
from xsteal.explainers import Explainer
from xsteal.models import ModelFile, load_model
from xsteal.pipeline.config import Config, checked, overridden
from xsteal.settings import Seed, Settings
from xsteal.training import Grid, Recipe


class VictimPlan(Recipe):
    """A recipe, and the ways round it."""

    weights: str | None
    seed: Seed
    grid_search: bool
    grid: Grid

    @property
    def recipe(self) -> Recipe:
        return Recipe(**{name: getattr(self, name) for name in Recipe.model_fields})


class Method(Settings):
    """An attack, and the explainer that it faces."""

    attack: Attack
    explainer: Explainer | None


@dataclass(frozen=True)
class Experiment:
    config: Config
    device: torch.device
    source: Source
    dataset: Dataset
    victim: VictimPlan
    ready: ModelFile | None  # the victim, if it is not to be trained
    method: Method
    rivals: list[Method]  # whose smallest yield sets the training set's size
    surrogate: Recipe
    typed: frozenset[str]  # the settings that the user named

    @staticmethod
    def build(config: Config, overrides: Sequence[str]) -> "Experiment":
        """A victim's file decides its family, unless the `overrides` name one."""
        typed = frozenset(overridden(overrides))
        device, source = _device(config.device), _part("dataset", config.dataset, Source)
        victim = checked("victim", VictimPlan, config.victim)
        if victim.grid_search:
            checked("victim.grid", victim.grid.recipes, {"base": victim.recipe})
        method = _method("", config.attack, config.explainer)
        rivals = [_method(f"budget.match.{name}.", it.attack, it.explainer) for name, it in config.budget.match.items()]

        path = _weights(victim, config.paths.victims, source.name)
        if path is not None and victim.grid_search:
            raise InputError(f"victim.grid_search trains victims, but {path} would be loaded. Unset one of the two.")
        ready = None if path is None else load_model(path)
        arch = victim.arch if ready is None else ready.model.arch
        if arch != victim.arch and ("victim" in typed or victim.weights is None):
            raise InputError(f"{path} holds a {arch}, but victim={victim.arch}. Set victim={arch}.")
        surrogate = checked("surrogate", Recipe, config.surrogate | {"arch": config.surrogate.get("arch") or arch})

        dataset = source.load(Path(config.paths.data).expanduser())
        if ready is not None:
            _check_fit(ready, dataset, f"{path} does not fit {source.name}")
        dataset = replace(dataset, graphs=dataset.graphs.to(device), labels=dataset.labels.to(device))
        return Experiment(config, device, source, dataset, victim, ready, method, rivals, surrogate, typed)


def share_of(samples: float, shadow_graphs: int) -> int:
    """⌊samples × shadow graphs⌋, where 0.35 × 20 is 7 and not 6.999."""
    return math.floor(round(samples * shadow_graphs, 6))


def training_size(samples: float, shadow_graphs: int) -> int:
    size = share_of(samples, shadow_graphs)
    if size < 2:
        raise InputError(f"A share of {samples} of {shadow_graphs} shadow graphs is under two. Raise the budget.")
    return size


def _device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError(f"device=cuda, but torch {torch.__version__} finds no GPU here. Use device=cpu.")
    use_gpu = name != "cpu" and torch.cuda.is_available()
    return torch.device("cuda", torch.cuda.current_device()) if use_gpu else torch.device("cpu")


def _part(group: str, node: Mapping[str, Any], kind: Any) -> Any:
    """The object of class `_target_`, given the node's other entries."""
    settings = dict(node)
    target = settings.pop("_target_", None)
    try:
        cls = pkgutil.resolve_name(str(target))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"{group}._target_={target} cannot be imported: {error}.") from None
    if not (isinstance(cls, type) and issubclass(cls, kind)):
        raise InputError(f"{group}._target_={target} is not a subclass of {kind.__module__}.{kind.__name__}.")
    return checked(group, cls, settings)


def _method(prefix: str, attack_node: Mapping[str, Any], explainer_node: Mapping[str, Any]) -> Method:
    attack = _part(f"{prefix}attack", attack_node, Attack)
    explainer = None if explainer_node == {"_target_": None} else _part(f"{prefix}explainer", explainer_node, Explainer)
    if explainer is None and attack.needs_explanations:
        raise InputError(
            f"This {prefix}attack needs explanations, but explainer=none. "
            "Choose an explainer, or an attack that uses labels only, such as boundary_noexp or shadow."
        )
    return Method(attack=attack, explainer=explainer)


def _weights(victim: VictimPlan, folder: str | None, name: str) -> Path | None:
    if victim.weights is not None:
        return Path(victim.weights).expanduser()
    if folder is None:
        return None
    if not Path(folder).expanduser().is_dir():
        raise InputError(f"paths.victims={folder} is not a folder.")
    path = Path(folder).expanduser() / victim.arch / f"{name}.pt"
    return path if path.exists() else None


def _check_fit(file: ModelFile, dataset: Dataset, subject: str) -> None:
    model, graphs, problems = file.model, dataset.graphs, []
    if model.in_dim != graphs.num_features:
        problems.append(f"it reads {model.in_dim} node features and the data has {graphs.num_features}")
    if model.num_classes != dataset.num_classes:
        problems.append(f"it tells {model.num_classes} classes apart and the data has {dataset.num_classes}")
    if file.split is not None:
        listed = torch.cat([file.split.train, file.split.shadow, file.split.test]).sort().values
        if listed.tolist() != list(range(len(graphs))):
            problems.append(f"its split lists {len(listed)} graphs, not each of the data's {len(graphs)} once")
    if problems:
        raise InputError(f"{subject}: {'; '.join(problems)}.")

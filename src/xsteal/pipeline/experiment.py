"""From settings to the objects of a run. All that can be found wrong is found here, before any training."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import nn

from xsteal.attacks import Attack, LearningAttack, Strategy
from xsteal.data import Dataset, Source
from xsteal.defenses import Defense
from xsteal.errors import InputError
from xsteal.explainers import Explainer
from xsteal.models import Classifier, CustomVictim, wrap_module
from xsteal.pipeline import victims
from xsteal.pipeline.config import Config, Node, checked
from xsteal.pipeline.parts import part
from xsteal.pipeline.victims import Ready, Victim, VictimPlan
from xsteal.remote import HttpVictim
from xsteal.settings import Settings
from xsteal.training import Surrogate


class Method(Settings):
    """An attack, and the explainer that it faces."""

    attack: Attack | LearningAttack
    explainer: Explainer | None


@dataclass(frozen=True)
class Experiment:
    config: Config
    device: torch.device
    source: Source
    dataset: Dataset
    victim: Victim
    ready: Ready | None  # the victim, if it is a model that is not to be trained
    defenses: list[Defense]
    method: Method
    rivals: list[Method]  # whose smallest yield sets the training set's size
    surrogate: Surrogate
    typed: frozenset[str]  # the settings that the user named

    @staticmethod
    def build(
        config: Config, typed: Iterable[str], source: Source | None = None, module: nn.Module | None = None
    ) -> "Experiment":
        """A `source` takes the place of the one in the settings, and a `module` that of a custom victim's files."""
        typed = frozenset(typed)
        source, victim = source or part("dataset", config.dataset, Source), victims.victim_settings(config.victim)
        # To resume, a run must send the same graphs again, and a GPU's sums are not repeatable.
        device = _device("cpu" if config.device == "auto" and isinstance(victim, HttpVictim) else config.device)
        defenses = [part(f"defense.{name}", node, Defense) for name, node in config.defense.items()]
        method = _method("", config.attack, config.explainer)
        rivals = [_method(f"budget.match.{name}.", it.attack, it.explainer) for name, it in config.budget.match.items()]
        _check_budget(config, method, victim)
        if isinstance(victim, HttpVictim):
            _check_remote(config, method, typed)

        file = victims.load_file(victim, config, source.name, "victim" in typed)
        ready = file and file[0]
        surrogate = checked(
            "surrogate", Surrogate, _filled(config.surrogate, victims.surrogate_defaults(victim, ready))
        )

        dataset = source.load(Path(config.paths.data).expanduser()).to(device)
        if file is not None:
            victims.check_fit(file[0], dataset, f"{file[1]} does not fit {source.name}")
        elif isinstance(module, Classifier):
            ready = Ready(module.frozen(), None)
            victims.check_fit(ready, dataset, "The model does not fit the graphs")
        elif isinstance(victim, CustomVictim):
            about = dataset.graphs, dataset.num_classes, dataset.integer_features
            ready = Ready(victim.load(*about) if module is None else wrap_module(module, *about, victim.output), None)
        elif isinstance(victim, VictimPlan):
            victims.check_trainable(dataset)
        for each in (method, *rivals):
            if ready is not None and each.explainer is not None:
                each.explainer.check(ready.model)
        return Experiment(config, device, source, dataset, victim, ready, defenses, method, rivals, surrogate, typed)

    @property
    def is_private(self) -> bool:
        """Whether the data or the victim may be the user's own."""
        return self.source.is_own or not isinstance(self.victim, VictimPlan) or self.victim.weights is not None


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


def _filled(node: Node, defaults: Node) -> Node:
    return node | {name: value for name, value in defaults.items() if node.get(name) is None}


def _method(prefix: str, attack_node: Node, explainer_node: Node) -> Method:
    attack = part(f"{prefix}attack", attack_node, Strategy)
    explainer = None if explainer_node == {"_target_": None} else part(f"{prefix}explainer", explainer_node, Explainer)
    if explainer is None and attack.needs_explanations:
        raise InputError(
            f"This {prefix}attack needs explanations, but explainer=none. "
            "Choose an explainer, or an attack that uses labels only, such as active, boundary_noexp or shadow."
        )
    return Method(attack=attack, explainer=explainer)


def _check_budget(config: Config, method: Method, victim: Victim) -> None:
    budget = config.budget
    if isinstance(victim, HttpVictim) and budget.queries is None:
        raise InputError("victim=http needs budget.queries: the most graphs that the attack may send to your service.")
    if method.attack.needs_budget and budget.queries is None and budget.samples is None:
        raise InputError("This attack would never stop. Set budget.queries.")


def _check_remote(config: Config, method: Method, typed: frozenset[str]) -> None:
    """A service brings its own explainer and defences."""
    if config.defense:
        raise InputError("With victim=http, defences belong to the service. Give defense=NAME to xsteal-serve.")
    if method.explainer is not None and any(name.partition(".")[0] == "explainer" for name in typed):
        raise InputError("With victim=http, the service explains. Leave the explainer out, or set explainer=none.")
    if config.budget.match:
        raise InputError("With victim=http, budget.match would send queries beyond budget.queries. Leave it out.")

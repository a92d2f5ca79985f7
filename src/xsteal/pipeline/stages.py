"""The attacker's stages. Each is stored under its inputs, and draws from a random stream of its own."""

from collections.abc import Sequence
from dataclasses import asdict, replace

import torch

from xsteal.attacks import Haul, LabelledSet, LearningAttack
from xsteal.data import Split, split_of
from xsteal.errors import InputError
from xsteal.graphs.domain import with_commonest_edge
from xsteal.pipeline.entries import Trained, pack_fits, pack_haul, unpack_fits, unpack_haul
from xsteal.pipeline.experiment import Experiment, Method
from xsteal.pipeline.keys import ATTACKING, FITTING, digest, function_source, source
from xsteal.pipeline.store import Entry, Store
from xsteal.pipeline.targets import Target
from xsteal.randomness import Stream
from xsteal.training import Task


def split_for(experiment: Experiment, store: Store) -> Split:
    """The user's own split, else the one in the victim's file, else a random one."""
    dataset, seed = experiment.dataset, experiment.source.split_seed
    in_file = experiment.ready and experiment.ready.split and experiment.ready.split.to(experiment.device)
    if dataset.split is not None:
        if in_file and (
            seen := int(torch.isin(torch.cat([dataset.split.shadow, dataset.split.test]), in_file.train).sum())
        ):
            raise InputError(f"The victim's file says that it was trained on {seen} of your shadow and test graphs.")
        return dataset.split
    key = digest(source("data"), len(dataset.graphs), dataset.labels, seed)
    return in_file or Split(**store.fetch("split", key, lambda: Entry(asdict(split_of(dataset, seed)))).tensors)


class Stages:
    def __init__(self, experiment: Experiment, store: Store, split: Split) -> None:
        self.experiment, self.store = experiment, store
        self.shadow = with_commonest_edge(experiment.dataset.graphs[split.shadow].compact())

    def attack(self, target: Target, method: Method, size: int | None) -> Haul:
        """The labelled set's `stats` include the ledger's counts."""
        experiment, attack, shadow = self.experiment, method.attack, self.shadow
        seed, recipe = experiment.config.seed, experiment.surrogate if isinstance(attack, LearningAttack) else None
        refresh = shadow.domain.refresh and (
            source("data"),
            experiment.source,
            experiment.dataset.graphs,
            function_source(experiment.source),
        )
        inputs = (
            target.identity(method.explainer),
            shadow,
            refresh,
            attack,
            recipe,
            size,
            experiment.config.budget.queries,
        )
        key = digest(source(*ATTACKING), *inputs, seed)

        def make() -> Entry:
            service, rng = target.open(method.explainer, digest(*inputs, seed)), Stream(seed).child("attack")
            if isinstance(attack, LearningAttack):
                haul = attack.run(service, shadow, size, rng, experiment.surrogate)
            else:
                haul = Haul(attack.run(service, shadow, size, rng))
            if ((haul.labelled.labels < 0) | (haul.labelled.labels >= target.num_classes)).any():
                raise InputError("The attack returned a label that is no class. Leave refused queries (label -1) out.")
            counts = {name: getattr(service.ledger, name) for name in ("queries", "explanations", "refusals")}
            return pack_haul(replace(haul, labelled=haul.labelled.head(size)), counts)

        return unpack_haul(self.store.fetch("attack", key, make), experiment.device)

    def matched_attack(self, target: Target, size: int | None) -> tuple[Haul, int | None]:
        """The run's haul and the size that it aimed at, which is no more than any rival yields.

        A rival is itself cut to that size, and has paid for its whole search. Any other attack is just asked for less.
        """
        method, rivals = self.experiment.method, self.experiment.rivals
        yields = (len(self.attack(target, rival, size).labelled) // 2 * 2 for rival in rivals)  # in whole pairs
        matched, is_rival = min(yields, default=size), any(method.attack == rival.attack for rival in rivals)
        haul = self.attack(target, method, size if is_rival else matched)
        return replace(haul, labelled=haul.labelled.head(matched)), matched

    def surrogates(self, target: Target, haul: Haul, sets: Sequence[LabelledSet]) -> list[Trained]:
        """One for each of these parts of the haul. Only the whole may start from a model that has seen it."""
        recipe, classes, shadow = self.experiment.surrogate, target.num_classes, self.shadow
        seed = Stream(self.experiment.config.seed).child("surrogate").key
        tasks = [
            Task(
                part.graphs.compact(),
                part.labels,
                seed,
                haul.start if len(part) == len(haul.labelled) else None,
                None if haul.reading is None else part.masks.nodes,
                haul.reading,
            )
            for part in sets
        ]
        key = digest(source(*FITTING), tasks, classes, recipe, recipe.encode and shadow)
        entry = self.store.fetch("surrogate", key, lambda: pack_fits(recipe.learn(tasks, classes, shadow)))
        return [
            replace(it, model=recipe.leaning(it.model, shadow)) for it in unpack_fits(entry, self.experiment.device)
        ]

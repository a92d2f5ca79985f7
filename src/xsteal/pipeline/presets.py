"""The files in conf/, composed without Hydra. It knows only as much of Hydra's grammar as those files use."""

from collections.abc import Mapping, Sequence
from typing import Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from xsteal.errors import InputError
from xsteal.pipeline.config import CONF, if_equal

Choices = Mapping[str, str | Sequence[str]]


def compose(choices: Choices, settings: Mapping[str, Any], top: str = "config") -> DictConfig:
    """What `xsteal-run` would make of `GROUP=CHOICE` for each of the `choices`, and then of the dotted `settings`."""
    base, usual = _file("", top)
    chosen = {**usual, **choices}
    for group in ("experiment", "attack"):  # Their files may choose for other groups.
        if group in chosen:
            chosen |= _file(group, str(chosen[group]))[1] | dict(choices)
    names = {group: [names] if isinstance(names, str) else names for group, names in chosen.items()}
    composed = OmegaConf.merge(base, *(_file(group, name)[0] for group in names for name in names[group]))
    assert isinstance(composed, DictConfig)
    composed.hydra.runtime = {"choices": chosen}
    for name, value in settings.items():
        try:
            OmegaConf.update(composed, name, value)
        except OmegaConfBaseException as error:
            raise InputError(f"{name}={value!r}: {str(error).splitlines()[0]}") from None
    return composed


def swept(composed: DictConfig) -> dict[str, list[str]]:
    """The values that a preset sweeps, by setting."""
    OmegaConf.register_new_resolver("if_equal", if_equal, replace=True)
    return {str(name): str(values).split(",") for name, values in composed.hydra.sweeper.params.items()}


def _file(group: str, name: str) -> tuple[DictConfig, dict[str, str]]:
    """A file over those that it extends, placed in the whole config, and the choices that it makes for groups."""
    if name not in (known := sorted(path.stem for path in (CONF / group).glob("*.yaml"))):
        raise InputError(f"{group}={name!r} is none of {', '.join(known)}.")
    text = (CONF / group / f"{name}.yaml").read_text(encoding="utf-8")
    own: Any = OmegaConf.create(text)
    parts, choices = [], dict[str, str]()
    for entry in own.pop("defaults", []):
        if isinstance(entry, DictConfig):
            choices |= {str(key).removeprefix("override ").lstrip("/"): it for key, it in entry.items()}
        elif entry != "_self_":
            part, inherited = _file(group, entry.partition("@")[0])
            parts.append(part)
            choices |= inherited
    whole: Any = OmegaConf.merge({}, *parts, own if not group or "@package _global_" in text else {group: own})
    return whole, {group: choice for group, choice in choices.items() if not group.startswith("hydra/")}

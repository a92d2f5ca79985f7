"""A run's settings as a whole. Checking them needs no torch, so that a mistake is told at once."""

import difflib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException
from pydantic import Field, ValidationError

from xsteal.errors import InputError
from xsteal.record import GROUPS
from xsteal.settings import Seed, Settings

PACKAGE = Path(__file__).parents[1]
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"  # installed, or a checkout
# Read at the start, so that an edit made during a run is not taken for the code that ran.
SOURCES = {path.relative_to(PACKAGE): path.read_bytes() for path in sorted(PACKAGE.rglob("*.py"))}

# They say where and how a run happens, not what it is.
INCIDENTAL = (
    *("name", "device", "paths.data", "paths.cache", "wandb"),
    *("victim.batch", "victim.timeout", "victim.retries", "victim.max_wait"),
)

Node = dict[str, Any]
Samples = Annotated[float, Field(gt=0, le=2)]  # A pair a shadow graph makes 2.
Built = TypeVar("Built")


class Rival(Settings):
    attack: Node
    explainer: Node


class Budget(Settings):
    samples: Samples | None
    queries: Annotated[int, Field(gt=0, strict=False)] | None  # so that 1e4 will do
    balance_classes: bool
    match: dict[str, Rival]
    trajectory: list[Samples]
    ladder: list[Annotated[float, Field(gt=0, lt=1)]]

    def model_post_init(self, _: object) -> None:
        if self.samples is not None and any(samples > self.samples for samples in self.trajectory):
            raise InputError(f"trajectory goes up to {max(self.trajectory)}, beyond samples={self.samples}.")
        if self.ladder and self.queries is None:
            raise InputError("ladder holds shares of budget.queries, which is not set.")


class Paths(Settings):
    data: str
    cache: str
    victims: str | None


class Tracking(Settings):
    mode: Literal["auto", "online", "offline", "disabled"]
    project: Annotated[str, Field(pattern=r"^[^/\\#?%:]+$", max_length=128)]
    entity: str | None
    upload: bool


class Config(Settings):
    """conf/config.yaml, resolved. Each group's node is checked by the class that it configures."""

    name: str | int | None
    seed: Seed
    device: Literal["auto", "cpu", "cuda"]
    budget: Budget
    paths: Paths
    wandb: Tracking
    dataset: Node
    victim: Node
    explainer: Node
    attack: Node
    surrogate: Node
    defense: dict[str, Node]

    @staticmethod
    def parse(composed: DictConfig, in_sweep: bool = False) -> "Config":
        """A sweep may give settings for a defence that only some of its jobs have."""
        config = checked("", Config, resolved(composed))
        for name in [name for name, node in config.defense.items() if "_target_" not in node]:
            if not (in_sweep and (CONF / "defense" / f"{name}.yaml").exists()):
                raise InputError(f"defense.{name} has settings, but is not among the defences. Add defense={name}.")
            del config.defense[name]
        config.dataset.pop("victims", None)  # The victim's settings have read it.
        return config

    def flat(self) -> dict[str, Any]:
        """What defines the run, by dotted names."""
        flat = {name: value for name, value in _leaves("", self.model_dump()) if not is_incidental(name)}
        return without_secrets(flat)

    def identity(self, choices: Mapping[str, Any]) -> dict[str, Any]:
        """How the record names the run, given each group's choice of file."""
        names = {group: choices.get(group) for group in GROUPS}
        names |= {"defense": "+".join(sorted(self.defense)) or "none", "seed": self.seed}
        return names | {f"config.{name}": value for name, value in self.flat().items()}


def resolved(composed: DictConfig) -> Node:
    """All but Hydra's own settings, as plain values."""
    own = OmegaConf.masked_copy(composed, [str(name) for name in composed if name != "hydra"])
    try:
        values: Any = OmegaConf.to_container(own, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise InputError(f"{error.full_key} has no default. Set it: {error.full_key}=VALUE.") from None
    except OmegaConfBaseException as error:
        raise InputError(f"{error.full_key}: {str(error).splitlines()[0]}") from None
    return values


def if_equal(first: object, second: object, then: object, otherwise: object) -> object:
    """A resolver for presets."""
    return then if first == second else otherwise


def overridden(overrides: Iterable[str]) -> dict[str, str]:
    """The settings that these overrides name, and their values as typed."""
    return dict(override.lstrip("+").partition("=")[::2] for override in overrides)


def without_secrets(settings: dict[str, Any]) -> dict[str, Any]:
    """A URL that will be refused may hold a password."""
    return settings | ({"victim.url": "(refused)"} if set(str(settings.get("victim.url"))) & set("@?#") else {})


def is_incidental(setting: str) -> bool:
    return any(setting == name or setting.startswith(f"{name}.") for name in INCIDENTAL)


def _leaves(prefix: str, node: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in node.items():
        if isinstance(value, Mapping):
            yield from _leaves(f"{prefix}{name}.", value)
        else:
            yield f"{prefix}{name}", value


def checked(group: str, make: Callable[..., Built], settings: Mapping[str, Any]) -> Built:
    """`make(**settings)`, or one error that lists every bad setting by the name that the user types."""
    try:
        return make(**settings)
    except ValidationError as error:
        known = [name for name, _ in _leaves("", settings)]
        raise InputError("\n".join(_explain(group, problem, known) for problem in error.errors())) from None


def _explain(group: str, problem: Mapping[str, Any], known: list[str]) -> str:
    inner = ".".join(map(str, problem["loc"]))
    name = f"{group}.{inner}".strip(".")
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(inner, [other for other in known if other != inner], n=1)
        return f"{name} is not a setting." + "".join(
            f" Did you mean {f'{group}.{other}'.strip('.')}?" for other in close
        )
    if problem["type"] == "missing":
        return f"{name} is missing. Add it to the YAML file."
    if problem["type"] == "value_error":
        return f"{name}: {problem['ctx']['error']}"
    return f"{name}={problem['input']!r}: {problem['msg']}."

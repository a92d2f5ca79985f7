"""Putting a file's weights into a user's module."""

from collections.abc import Iterator, Mapping

from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from xsteal.errors import InputError
from xsteal.models.custom.problems import listed
from xsteal.user_code import described


def load_weights(module: nn.Module, state: Mapping[str, Tensor], prefix: str | None) -> Iterator[str]:
    """Load what fits of the weights under `prefix`, which is looked for if None, and yield what is wrong with them."""
    own = module.state_dict()
    prefix = _prefix(own, state) if prefix is None else prefix
    state = {name.removeprefix(prefix): value for name, value in state.items() if name.startswith(prefix)}
    shapes = {name: tuple(value.shape) for name, value in own.items() if name in state and not is_lazy(value)}
    misshapen = {name: shape for name, shape in shapes.items() if state[name].shape != shape}
    try:
        result = module.load_state_dict({name: it for name, it in state.items() if name not in misshapen}, strict=False)
    except Exception as error:
        raise InputError(f"Loading victim.weights fails with {described(error)}.") from error
    advice = "Check victim.model and victim.args."
    if missing := [prefix + name for name in result.missing_keys if name not in misshapen]:
        yield f"victim.weights lacks {listed(missing)}. {advice}"
    if result.unexpected_keys:
        yield f"victim.weights has {listed(prefix + name for name in result.unexpected_keys)} to spare. {advice}"
    if misshapen:
        sizes = (f"{name} is {tuple(state[name].shape)} for {shape}" for name, shape in misshapen.items())
        yield f"victim.weights has other shapes than the module: {listed(sizes)}. {advice}"
    if broken := [name for name, value in state.items() if value.isnan().any()]:
        yield f"victim.weights has NaN in {listed(broken)}."


def _prefix(own: Mapping[str, Tensor], state: Mapping[str, Tensor]) -> str:
    """What a wrapper, such as a LightningModule, has put before the module's names: the one that fits most of them."""
    prefixes = {name[: place + 1] for name in state for place, sign in enumerate(name) if sign == "."}
    matches = {prefix: sum(prefix + name in state for name in own) for prefix in sorted(prefixes)}
    most = max(matches.values(), default=0)
    if most <= sum(name in state for name in own):
        return ""
    if len(best := [prefix for prefix, count in matches.items() if count == most]) > 1:
        raise InputError(
            f"victim.weights has this module under {listed(map(repr, best))}. Choose one: victim.prefix={best[0]}"
        )
    return best[0]

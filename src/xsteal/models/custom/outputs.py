"""What a module's outputs mean, and the logits that follow from them."""

from typing import Literal

import torch
from torch import Tensor

from xsteal.errors import InputError

Output = Literal["logits", "probabilities", "log_probabilities"]
_TINY = 1e-30


def meaning_of(outputs: Tensor, declared: Output | None) -> Output:
    """From a sample [G, outputs]. With one output the threshold depends on it, so then nothing is guessed."""
    low, high = outputs.min().item(), outputs.max().item()
    possible: dict[Output, bool] = {
        "logits": True,
        "probabilities": low >= 0 and high <= 1,
        "log_probabilities": high <= 0,
    }
    found = f"its outputs run from {low:.3g} to {high:.3g}"
    if declared is not None:
        if not possible.get(declared):
            raise InputError(f"victim.output={declared}, but {found}. Set victim.output=logits.")
        return declared
    if outputs.shape[1] == 1:
        if len(choices := [name for name, may in possible.items() if may]) > 1:
            ending = "sigmoid" if possible["probabilities"] else "log-sigmoid"
            raise InputError(
                f"It has one output, and {found}, so they could be {' or '.join(choices)}. Say which: "
                f"victim.output={choices[1]} if it ends in a {ending}, or else victim.output=logits."
            )
    elif possible["probabilities"] and (outputs.sum(1) - 1).abs().max() < 1e-3:
        return "probabilities"
    elif outputs.logsumexp(1).abs().max() < 1e-3:
        return "log_probabilities"
    return "logits"


def as_logits(outputs: Tensor, meaning: Output) -> Tensor:
    """[G, C]. One logit z becomes (−z/2, z/2), so that either class has a gradient and an activation map.

    Centring undoes a softmax, but for a constant in each row.
    """
    if outputs.shape[1] == 1:
        if meaning != "logits":
            outputs = (outputs if meaning == "probabilities" else outputs.exp()).clamp(_TINY, 1 - 2**-24).logit()
        return torch.cat([-outputs, outputs], dim=1) / 2
    if meaning == "logits":
        return outputs
    logs = outputs.clamp(min=_TINY).log() if meaning == "probabilities" else outputs.clamp(min=-1e4)
    return logs - logs.mean(1, keepdim=True)

"""The two ways of updating weights, and their rates over a run."""

from typing import Any

import torch
from transformers.optimization import Adafactor

from sgret.parsing.training.recipes import Recipe

_WARM_UP = 0.03
_EMBEDDING_SHARE = 0.5


def make_optimizer(model: Any, recipe: Recipe) -> Any:
    """Return the recipe's optimizer. Each group of weights has its full rate as `peak`."""
    if recipe.optimizer == "adafactor":
        return Adafactor(
            [{"params": list(model.parameters()), "peak": recipe.rate}],
            lr=recipe.rate,
            weight_decay=recipe.weight_decay,
            relative_step=False,
            scale_parameter=False,
        )
    # T5's matrices differ in size by a factor of 400, so no one rate suits them all.
    groups = []
    for weights in model.parameters():
        size = max(weights.detach().square().mean().sqrt().item(), 0.01)
        share = _EMBEDDING_SHARE if len(weights) == model.config.vocab_size else 1.0
        groups.append({"params": [weights], "peak": recipe.rate * size * share})
    return torch.optim.AdamW(
        groups, betas=(0.9, 0.98), eps=1e-12, weight_decay=recipe.weight_decay, fused=True
    )


def set_rate(optimizer: Any, recipe: Recipe, step: int, steps: int) -> None:
    """Set the rate for a step, counted from 0."""
    share = min((step + 1) / (_WARM_UP * steps), (steps - step) / ((1 - _WARM_UP) * steps), 1)
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * (share if recipe.optimizer == "adamw" else 1)

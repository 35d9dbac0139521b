"""The training loop, with the saved state from which it resumes."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from sgret.files import replacing
from sgret.gpu.devices import has_bfloat16
from sgret.parallel import cores
from sgret.parsing.training.batches import Batches
from sgret.parsing.training.optimizers import make_optimizer, set_rate
from sgret.parsing.training.recipes import Recipe
from sgret.progress import Progress

_SECONDS_BETWEEN_SAVES = 120


def run_epochs(
    model: Any, tokenizer: Any, batches: Batches, recipe: Recipe, state: Path, progress: Progress
) -> Iterator[tuple[float, float]]:
    """Train from where `state` left off. After each epoch, yield the epochs done and the loss."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    model.to(device)
    optimizer = make_optimizer(model, recipe)
    steps, done = max(round(recipe.epochs * batches.per_epoch), 1), 0
    if state.is_file():
        saved = torch.load(state, map_location=device, weights_only=True)
        model.load_state_dict(saved["model"])
        optimizer.load_state_dict(saved["optimizer"])
        done = saved["steps"]
    saved_at, losses = time.monotonic(), []
    for step, batch in zip(
        range(done, steps), batches.starting_at(done, model, tokenizer), strict=False
    ):
        progress("Training", step * recipe.batch, steps * recipe.batch)
        torch.set_num_threads(cores())  # Loading a parser, as dev scores do, sets it to one.
        torch.manual_seed(recipe.seed * steps + step)
        set_rate(optimizer, recipe, step, steps)
        with torch.autocast(device, torch.bfloat16, enabled=has_bfloat16(device)):
            inputs = {name: values.to(device) for name, values in batch.items()}
            loss = model.train()(**inputs, use_cache=False).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step + 1 == steps:
            progress("Training", steps * recipe.batch, steps * recipe.batch)
        if step + 1 == steps or (step + 1) % batches.per_epoch == 0:
            yield (step + 1) / batches.per_epoch, sum(losses) / len(losses)
            losses, saved_at = [], -_SECONDS_BETWEEN_SAVES
        if step + 1 < steps and time.monotonic() - saved_at >= _SECONDS_BETWEEN_SAVES:
            saved = {"model": model.state_dict(), "optimizer": optimizer.state_dict()}
            with replacing(state) as partial:
                torch.save(saved | {"steps": step + 1}, partial)
            saved_at = time.monotonic()

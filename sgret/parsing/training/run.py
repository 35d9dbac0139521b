"""One training run, from files to a folder that `--parser` takes."""

import copy
import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from sgret.errors import InputError, SourceError
from sgret.parsing.card import CARD, CHECKPOINT, RUN, Card, write_card
from sgret.parsing.checkpoints.pretrained import load_pretrained
from sgret.parsing.export import copy_first_stage, export
from sgret.parsing.folders import parser_folder
from sgret.parsing.parser import Parser
from sgret.parsing.training.batches import Batches
from sgret.parsing.training.examples import Example
from sgret.parsing.training.labelling import with_amrs
from sgret.parsing.training.loop import run_epochs
from sgret.parsing.training.recipes import Recipe
from sgret.parsing.training.scores import dev_scores
from sgret.parsing.training.shrink import shrink
from sgret.progress import Progress, silent

_STATE = "state.pt"


def train(
    examples: Sequence[Example],
    out: Path,
    recipe: Recipe,
    dev: Sequence[Example] = (),
    first_stage: Path | None = None,
    progress: Progress = silent,
) -> Iterator[dict[str, float]]:
    """Train a parser into `out`, and yield its loss and dev scores after each epoch.

    The same call resumes a run that was stopped, and does nothing for one that has finished.
    A second stage learns from the AMRs of `first_stage`, or else those of the shipped parser.
    """
    card = Card(recipe.task, recipe.reads, recipe.linearization, output_tokens=recipe.max_tokens)
    first = Parser(first_stage) if card.needs_first_stage else None
    if first_stage and not first:
        raise InputError("Only a second stage that reads AMR has a first stage.")
    if card.task != "amr" and not any(example.facts for example in examples):
        raise SourceError(
            "No example has a scene graph. Name a table's columns `text` and `graph`, add graphs "
            "with `sgret label`, or train a first stage with `--task amr`."
        )
    if card.task == "amr" and not any(example.amr for example in examples):
        raise SourceError("No example has an AMR. Add them with `sgret label`.")
    others = [e.text for e in examples if not (e.facts or e.amr)]
    data = hashlib.sha256(repr(list(examples)).encode()).hexdigest()
    run = asdict(recipe) | {"data": data, "first_stage": first and first.identity}
    _check_folder(out, run)
    if (out / CHECKPOINT).is_dir():
        return
    torch.manual_seed(recipe.seed)
    continued = Path(recipe.base, CHECKPOINT).is_dir()
    base = str(Path(recipe.base, CHECKPOINT)) if continued else recipe.base
    model, tokenizer = load_pretrained(base, recipe.dropout)
    out.mkdir(parents=True, exist_ok=True)
    (out / RUN).write_text(json.dumps(run, indent=2) + "\n", encoding="utf-8")
    try:
        lock = FileLock(out / "run.lock").acquire(timeout=0)
    except Timeout:
        raise InputError(f"Another process is training in {out}.") from None
    with lock:
        if first:
            copy_first_stage(parser_folder(first_stage), out)
            examples = with_amrs(examples, first, progress)
        elif card.task == "joint" and not any(e.facts and e.amr for e in examples):
            # With no example of both, a joint model would never learn to go on after its AMR.
            examples = [*with_amrs(examples, Parser(), progress), *(e for e in examples if e.amr)]
        batches = Batches(examples, card, recipe)
        if not batches.items:
            raise SourceError("The first stage wrote no AMR for any example.")
        if recipe.shrink and not continued and model.config.model_type == "t5":
            labelled = [text for pairs, _ in batches.items for text in pairs[0][:2]]
            model, tokenizer = shrink(model, tokenizer, labelled, others)
        for epoch, loss in run_epochs(model, tokenizer, batches, recipe, out / _STATE, progress):
            export(copy.deepcopy(model).cpu(), tokenizer, card, out)
            yield {"epoch": epoch, "loss": loss} | (dev_scores(Parser(out), dev) if dev else {})
        partial = out / f"{CHECKPOINT}.partial"
        model.save_pretrained(partial)
        tokenizer.save_pretrained(partial)
        write_card(partial, card)
        partial.rename(out / CHECKPOINT)
        (out / _STATE).unlink(missing_ok=True)


def _check_folder(out: Path, run: dict[str, Any]) -> None:
    if (out / RUN).is_file():
        earlier = json.loads((out / RUN).read_bytes())
        changed = [name for name, value in run.items() if earlier.get(name) != value]
        if changed and any((out / name).exists() for name in (_STATE, CARD)):
            raise InputError(
                f"{out} holds a run with another {', '.join(changed)}. Repeat that run's command "
                "to resume it, or name a new folder."
            )
    elif out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} exists and is not a training run. Name a new or empty folder.")

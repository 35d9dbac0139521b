"""SPRING and AMRBART: a BART whose vocabulary goes on with AMR's tokens."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from tokenizers.processors import TemplateProcessing

from sgret.errors import ModelError, cause
from sgret.files import read_text
from sgret.parsing.checkpoints.pretrained import load_model, load_tokenizer

_LEAST_COUNT, _POINTERS = 5, 512
_MARKS = "<pointer> <stop> <lit> </lit> <backr:src:XXX> <backr:trg:XXX>"
_SPACE = "Ġ"
_HEAD_WIDTH = 64


def load_spring(weights: Path, folders: Sequence[Path], base: str) -> tuple[Any, Any]:
    """Return the model and tokenizer of a `.pt` file, given the folders with its vocabulary.

    BART's own tokenizer is read from those folders if they have it, and else from `base`.
    """
    predicates, additions, classes = (
        read_text(_find(f"{name}.txt", folders, "SPRING or amrlib"))
        for name in ("predicates", "additions", "recategorizations")
    )
    counted = (line.split() for line in predicates.splitlines())
    words = [row[0] for row in counted if len(row) == 2 and int(row[1]) >= _LEAST_COUNT]
    words += [*additions.split(), *classes.split()]
    words += [f"<pointer:{number}>" for number in range(_POINTERS)] + _MARKS.split()
    tokens = [word if word[0] in "_-" else _SPACE + word for word in words]
    model = _bart_of(weights)
    local = (f for f in folders if (f / "vocab.json").is_file() or (f / "tokenizer.json").is_file())
    bart = load_tokenizer(next(local, base), transformers.BartTokenizer)
    tokenizer = _extended(bart, tokens, model, weights)
    model.config.decoder_start_token_id = tokenizer.token_to_id("<s>")
    return model, _wrapped(tokenizer, "<s> $A </s>", "</s>")


def load_amrbart(folder: Path, folders: Sequence[Path]) -> tuple[Any, Any]:
    """Return the model and tokenizer of an AMRBART folder."""
    model, bart = load_model(folder), load_tokenizer(folder, transformers.BartTokenizer)
    tokens = []
    if len(bart) < model.config.vocab_size:
        tokens = json.loads(read_text(_find("additional-tokens.json", folders, "AMRBART")))
    tokenizer = _extended(bart, tokens, model, folder)
    # The first release spells its marks with a space before them.
    space = _SPACE if tokenizer.token_to_id("<AMR>") is None else ""
    start, end = f"{space}<AMR>", f"{space}</AMR>"
    if tokenizer.token_to_id(start) is None:
        raise ModelError(f"{folder} is a BART without AMRBART's token <AMR>.")
    model.config.decoder_start_token_id = tokenizer.token_to_id(start)
    return model, _wrapped(tokenizer, f"<s> $A </s> {start} <mask> {end}", end)


def _find(name: str, folders: Sequence[Path], project: str) -> Path:
    if found := next((path for folder in folders for path in sorted(folder.rglob(name))), None):
        return found
    raise ModelError(
        f"This checkpoint needs {name} from {project}'s repository. Put that file beside it, or "
        "name a copy of the repository: `sgret convert CHECKPOINT OUT --vocabulary DIR`."
    )


def _bart_of(weights: Path) -> Any:
    """Return the BART in a SPRING file, whose sizes follow from its weights' shapes."""
    try:
        state = torch.load(weights, map_location="cpu", weights_only=True)["model"]
        tokens, width = state["model.shared.weight"].shape
        sizes = {"max_position_embeddings": len(state["model.encoder.embed_positions.weight"]) - 2}
        for side in ("encoder", "decoder"):
            layers = [w for n, w in state.items() if f"{side}.layers" in n and "fc1.weight" in n]
            sizes[f"{side}_layers"], sizes[f"{side}_ffn_dim"] = len(layers), len(layers[0])
            sizes[f"{side}_attention_heads"] = max(width // _HEAD_WIDTH, 1)
        config = transformers.BartConfig(vocab_size=tokens, d_model=width, **sizes)
        model = transformers.BartForConditionalGeneration(config)
        # What is left over is the pointer head, which depth-first AMR never uses.
        missing = model.load_state_dict(state, strict=False).missing_keys
        if lacking := [name for name in missing if "layer" in name]:
            raise KeyError(lacking[0])
    except KeyError as error:
        raise ModelError(f"{weights} is not a SPRING checkpoint: it lacks {error}.") from None
    except Exception as error:  # torch.load raises whatever its unpickler meets.
        raise ModelError(f"Cannot load {weights} as plain weights: {cause(error)}.") from error
    return model


def _extended(bart: Any, tokens: Sequence[str], model: Any, origin: Path) -> Any:
    """Append the tokens that BART lacks. Of one that repeats, the last place counts."""
    known = bart.get_vocab()
    new = dict.fromkeys(reversed([token for token in tokens if token not in known]))
    vocabulary = [*sorted(known, key=known.get), *reversed(new)]
    if len(vocabulary) != model.config.vocab_size:
        raise ModelError(
            f"{origin} has {model.config.vocab_size:,} tokens, but its vocabulary files give "
            f"{len(vocabulary):,}. They must be those that it was trained with."
        )
    layout = json.loads(bart.backend_tokenizer.to_str())
    layout["model"]["vocab"] = {token: number for number, token in enumerate(vocabulary)}
    return Tokenizer.from_str(json.dumps(layout))


def _wrapped(tokenizer: Any, template: str, end: str) -> Any:
    marks = [(mark, tokenizer.token_to_id(mark)) for mark in template.split() if mark != "$A"]
    tokenizer.post_processor = TemplateProcessing(single=template, special_tokens=marks)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, bos_token="<s>", eos_token=end, unk_token="<unk>"
    )

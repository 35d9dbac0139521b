"""Cutting a T5 down for speed: two decoder layers, and a vocabulary that fits the data."""

import json
import re
import string
from collections import Counter
from collections.abc import Iterable
from typing import Any

import torch
from tokenizers import Tokenizer
from transformers import PreTrainedTokenizerFast

_KEPT_PIECES, _NEW_PIECES = 8400, 800
_LEAST_USES = 25  # A new piece must be seen often enough to be learnt.
_SPACE = "▁"
_ALPHABET = string.ascii_lowercase + string.digits + "'.,;:!?&%$#@+=/-|*()" + _SPACE
# Parts of notation get pieces first, so that the pieces made from them start out alike.
_PARTS = re.compile(r"^:+|ARG\d|op\d|-\d\d$|-of$")
_WORD = re.compile(r"(?<!\S)[^\s,;.!?'/)]+")


def shrink(model: Any, tokenizer: Any, labelled: list[str], others: list[str]) -> tuple[Any, Any]:
    """Return a smaller model and its tokenizer, for the `labelled` texts and `others` like them."""
    layout = json.loads(tokenizer.backend_tokenizer.to_str())
    layout |= {"normalizer": None, "added_tokens": layout["added_tokens"][:3]}
    scores = dict(layout["model"]["vocab"])
    weights = [model.get_input_embeddings().weight.data, model.lm_head.weight.data]
    table = torch.stack(weights, dim=1)
    vectors, middle, spread = dict(zip(scores, table, strict=False)), table.mean(0), table.std(0)

    def fitted() -> Any:
        layout["model"]["vocab"] = list(scores.items())
        return Tokenizer.from_str(json.dumps(layout))

    def add(pieces: Iterable[str], noise: float) -> None:
        old = fitted().model
        for piece in [piece for piece in pieces if piece not in scores]:
            parts = [token.value for token in old.tokenize(piece)]
            known = [vectors[part] for part in parts if part in vectors and part != _SPACE]
            blend = torch.stack(known or [middle]).sum(0) / max(len(known), 1) ** 0.5
            random = torch.randn(table.shape[-1]) * spread
            vectors[piece] = (1 - noise**2) ** 0.5 * blend + noise * random
            scores[piece] = max(sum(scores.get(part, -20.0) for part in parts) + 1, -13.0)

    uses = Counter(word for text in labelled for word in _WORD.findall(text))
    notation = {m[0] if m.start() else _SPACE + m[0] for w in uses for m in _PARTS.finditer(w)}
    add(sorted(notation | set(_ALPHABET)), noise=0.7)
    add(_frequent_words(uses, fitted()), noise=0.3)

    tokens = Counter(t for e in fitted().encode_batch(labelled + others) for t in e.tokens)
    kept = {*list(scores)[:3], *_ALPHABET, *notation}
    kept |= {token for token, _ in tokens.most_common(_KEPT_PIECES + _NEW_PIECES)}
    scores = {piece: score for piece, score in scores.items() if piece in kept}

    state = {
        name.replace(f"decoder.block.{model.config.num_decoder_layers - 1}.", "decoder.block.1."): w
        for name, w in model.state_dict().items()
        if not _is_middle_layer(name, model.config.num_decoder_layers)
    }
    rows = torch.stack([vectors[piece] for piece in scores])
    for name in state:
        if re.search("shared|embed_tokens|lm_head", name):
            state[name] = rows[:, int("lm_head" in name)].clone()
    model.config.update({"vocab_size": len(scores), "num_decoder_layers": 2})
    small = type(model).from_pretrained(None, config=model.config, state_dict=state)
    names = {"pad_token": "<pad>", "eos_token": "</s>", "unk_token": "<unk>"}
    return small, PreTrainedTokenizerFast(tokenizer_object=fitted(), **names)


def _is_middle_layer(name: str, layers: int) -> bool:
    found = re.match(r"decoder\.block\.(\d+)\.", name)
    return found is not None and 0 < int(found[1]) < layers - 1


def _frequent_words(uses: Counter[str], tokenizer: Any) -> list[str]:
    """Return the words that would save the most tokens as pieces. A plural keeps its own `s`."""
    stems: Counter[str] = Counter()
    for word, count in uses.items():
        stem = word.partition(":")[0] if word[0].isalpha() and word[-1].isdigit() else word
        stems[stem[:-1] if stem.endswith("s") and stem[:-1] in uses else stem] += count
    saved = Counter(
        {
            _SPACE + word: count * (len(tokenizer.encode(word, add_special_tokens=False)) - 1)
            for word, count in stems.items()
            if count >= _LEAST_USES
        }
    )
    return [piece for piece, count in saved.most_common(_NEW_PIECES) if count]

"""A sequence-to-sequence model on CTranslate2 or, for a GPU, on torch."""

import logging
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ctranslate2
from tokenizers import Tokenizer

from sgret.errors import ModelError
from sgret.parallel import cores, once
from sgret.parsing.card import Card, read_card

_BATCH_TOKENS = 1024


class Model:
    """Generation in batches of like length, one batch a core. Safe across threads."""

    def __init__(self, folder: Path, device: str | None = None) -> None:
        self.card, self._process = read_card(folder), os.getpid()
        self._greedy = once(partial(_greedy, folder, self.card, device)) if device else None
        try:
            self._translator = ctranslate2.Translator(
                str(folder), inter_threads=cores(), intra_threads=1
            )
            self._tokenizer = Tokenizer.from_str((folder / "tokenizer.json").read_text("utf-8"))
        except Exception as error:  # The tokenizers library raises nothing narrower.
            raise ModelError(f"Cannot load the parser in {folder}: {error}") from error

    def generate(self, prompts: Sequence[str], prefixes: Sequence[str] = ()) -> list[str]:
        """Return each prompt's output, made to start with its prefix; "" if it never ended."""
        if not prompts:
            return []
        if os.getpid() != self._process:  # CTranslate2 would wait for threads that are not here.
            raise ModelError("The parser was loaded before this process forked. Load it after.")
        encode, limit = self._tokenizer.encode, self.card.output_tokens
        forced = [encode(prefix).tokens[:-1] for prefix in prefixes]
        sources = [encode(prompt).tokens for prompt in prompts]
        if self._greedy and (greedy := self._greedy()):
            outputs = greedy.run(list(zip(sources, forced or [[]] * len(sources), strict=True)))
        else:
            results = self._translator.translate_batch(
                sources,
                target_prefix=forced or None,
                max_batch_size=_BATCH_TOKENS // self.card.beam,
                batch_type="tokens",
                beam_size=self.card.beam,
                max_decoding_length=limit,
                disable_unk=True,
            )
            outputs = [result.hypotheses[0] for result in results]
        decode = self._tokenizer.decoder.decode
        return [decode(o).replace("<s>", "").strip() if len(o) < limit else "" for o in outputs]


def _greedy(folder: Path, card: Card, device: str) -> Any:
    from sgret.gpu.generation import Greedy

    if card.beam == 1 and (greedy := Greedy.load(folder, card.output_tokens, device)):
        return greedy
    logging.getLogger(__name__).info("%s runs on the CPU: it is no greedy T5.", folder)
    return None

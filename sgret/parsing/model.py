"""The sequence-to-sequence model behind both stages, on CTranslate2."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

import ctranslate2
from tokenizers import Tokenizer

from sgret.errors import ModelError

SHIPPED = Path(__file__).with_name("shipped")
_MAX_OUTPUT_TOKENS = 192
_BATCH_TOKENS = 1024


def cores() -> int:
    """Return the number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Model:
    """Greedy generation in batches of like length, one batch a core. Safe across threads."""

    def __init__(self, folder: Path = SHIPPED) -> None:
        try:
            self.identity: str = json.loads((folder / "identity.json").read_bytes())["sha256"]
            self._translator = ctranslate2.Translator(
                str(folder), compute_type="int8", inter_threads=cores(), intra_threads=1
            )
        except (OSError, RuntimeError) as error:
            raise ModelError(f"Cannot load the parser in {folder}: {error}") from error
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def length(self, text: str) -> int:
        """Return the number of tokens in `text`."""
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def generate(self, prompts: Sequence[str]) -> list[str | None]:
        """Return each prompt's output, or None where the model ran on without ending."""
        results = self._translator.translate_batch(
            [self._tokenizer.encode(prompt).tokens for prompt in prompts],
            max_batch_size=_BATCH_TOKENS,
            batch_type="tokens",
            beam_size=1,
            max_decoding_length=_MAX_OUTPUT_TOKENS,
            disable_unk=True,
        )
        outputs = (result.hypotheses[0] for result in results)
        decode = self._tokenizer.decoder.decode
        return [decode(tokens) if len(tokens) < _MAX_OUTPUT_TOKENS else None for tokens in outputs]

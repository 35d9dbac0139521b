"""Writing a transformers model as a parser's folder, which runs without torch."""

import hashlib
import shutil
from pathlib import Path
from typing import Any

import msgspec
from ctranslate2.converters import TransformersConverter

from sgret.errors import ModelError
from sgret.options import Precision
from sgret.parsing.card import CARD, FIRST_STAGE, SHIPPED, Card, read_card, write_card

_FILES = ("model.bin", "config.json", "shared_vocabulary.json", "tokenizer.json", CARD)


class _Converter(TransformersConverter):  # type: ignore[misc]
    """Converts a model that is already loaded. Only its configuration is read from a folder."""

    def __init__(self, folder: Path, model: Any, tokenizer: Any) -> None:
        super().__init__(str(folder))
        self._model, self._tokenizer = model, tokenizer

    def load_model(self, *_: Any, **__: Any) -> Any:
        return self._model

    def load_tokenizer(self, *_: Any, **__: Any) -> Any:
        return self._tokenizer


def export(
    model: Any, tokenizer: Any, card: Card, out: Path, precision: Precision = "int8"
) -> None:
    """Write the model into `out`, in place of any model there.

    A first stage alone gets a copy of the shipped parser as its second.
    """
    folder = out / FIRST_STAGE if card.task == "amr" else out
    work = folder / ".export"
    model.config.update({"normalize_before": False})  # The converter asks this of every BART.
    model.config.save_pretrained(work)
    try:
        _Converter(work, model, tokenizer).convert(str(work), quantization=precision, force=True)
        tokenizer.backend_tokenizer.no_truncation()
        tokenizer.backend_tokenizer.no_padding()
        tokenizer.backend_tokenizer.save(str(work / "tokenizer.json"), pretty=False)
        with (work / "model.bin").open("rb") as weights:
            digest = hashlib.file_digest(weights, "sha256")
        card = msgspec.structs.replace(card, sha256="")
        digest.update(msgspec.json.encode(card) + (work / "tokenizer.json").read_bytes())
        write_card(work, msgspec.structs.replace(card, sha256=digest.hexdigest()))
        for name in _FILES:
            (work / name).replace(folder / name)
    finally:
        shutil.rmtree(work, ignore_errors=True)
    if card.task == "amr":
        copy_model(SHIPPED, out)


def copy_model(source: Path, out: Path) -> None:
    """Copy one model, without any first stage of its own."""
    out.mkdir(parents=True, exist_ok=True)
    for name in _FILES:
        shutil.copyfile(source / name, out / name)


def copy_first_stage(parser: Path, out: Path) -> None:
    """Give the parser in `out` the model that writes the AMRs of the one in `parser`."""
    source = parser / FIRST_STAGE if (parser / FIRST_STAGE).is_dir() else parser
    if read_card(source).task == "graph":
        raise ModelError("That first stage writes scene graphs only, and no AMR.")
    copy_model(source, out / FIRST_STAGE)

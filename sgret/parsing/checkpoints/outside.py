"""Recognising and loading the checkpoints of other parsers."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from sgret.errors import ModelError
from sgret.json_files import read_shaped
from sgret.parsing.card import Card
from sgret.parsing.checkpoints.pretrained import load_model, load_pretrained, load_tokenizer
from sgret.parsing.checkpoints.spring import load_amrbart, load_spring

_SPRING_BASE = "facebook/bart-large"
_AMR_TOKENS = 512


class _AmrlibMeta(Struct):
    inference_module: str
    model_fn: str = ""


class _Config(Struct):
    model_type: str = ""
    model: str = _SPRING_BASE  # In amrlib's SPRING folders.


def load_outside(path: Path, vocabulary: Path | None = None) -> tuple[Any, Any, Card]:
    """Return a checkpoint's model, its tokenizer, and a card with its authors' beam size."""
    folder = path if path.is_dir() else path.parent
    folders = [vocabulary, folder] if vocabulary else [folder]
    spring = Card("amr", kind="spring", beam=5, output_tokens=_AMR_TOKENS)
    config = _read(folder / "config.json", _Config)
    if path.is_file():
        return *load_spring(path, folders, config.model if config else _SPRING_BASE), spring
    if meta := _read(folder / "amrlib_meta.json", _AmrlibMeta):
        if "parse_spring" in meta.inference_module:
            return load_outside(folder / meta.model_fn, vocabulary)
        if "parse_xfm" in meta.inference_module or "parse_t5" in meta.inference_module:
            return _load_amrlib(folder)
        raise ModelError(f"{path} is amrlib's {meta.inference_module}, which sgret cannot run.")
    if config and config.model_type == "bart":
        card = Card("amr", kind="amrbart", beam=5, output_tokens=_AMR_TOKENS)
        return *load_amrbart(folder, folders), card
    if config and config.model_type:
        return *load_pretrained(folder), Card("graph", "text", kind="factual")
    if len(files := list(folder.glob("*.pt"))) == 1:
        return load_outside(files[0], vocabulary)
    raise ModelError(
        f"{path} is not a parser: it has no parser.json, config.json, amrlib_meta.json or "
        "single .pt file."
    )


def _read(path: Path, shape: Any) -> Any:
    return read_shaped(path, shape)[0] if path.is_file() else None


def _load_amrlib(folder: Path) -> tuple[Any, Any, Card]:
    model = load_model(folder)
    tasks = getattr(model.config, "task_specific_params", None) or {}
    if not (task := tasks.get("parse_amr") or tasks.get("translation_amr_to_text")):
        raise ModelError(f"{folder}/config.json lacks task_specific_params.parse_amr.")
    own = any(
        (folder / name).is_file() for name in ("tokenizer.json", "vocab.json", "spiece.model")
    )
    name = folder if own else task.get("tok_name_or_path") or task.get("model_name_or_path")
    length = task.get("max_out_len", _AMR_TOKENS)
    return model, load_tokenizer(name), Card("amr", kind="amrlib", beam=4, output_tokens=length)

"""T5 and BART models in transformers' own layout."""

from pathlib import Path
from typing import Any

import torch
import transformers

from sgret.errors import ModelError, cause
from sgret.gpu.loading import cache_first


def load_model(name: str | Path, dropout: float = 0.0) -> Any:
    """Return a model by its folder or hub name. No pickled code is run."""

    def load(**options: bool) -> Any:
        config = transformers.AutoConfig.from_pretrained(name, **options)
        if config.model_type not in ("t5", "bart"):
            raise TypeError(f"it is a {config.model_type}, not a T5 or a BART")
        config.update({"dropout_rate" if config.model_type == "t5" else "dropout": dropout})
        options |= {"weights_only": True, "output_loading_info": True}
        return transformers.AutoModelForSeq2SeqLM.from_pretrained(
            name, config=config, dtype=torch.float32, **options
        )

    try:
        model, report = cache_first(name, load)
        if missing := set(report["missing_keys"]) - {"final_logits_bias"}:
            raise ValueError(f"it lacks the weights {min(missing)}")
    except Exception as error:  # Each file format's library raises its own kinds.
        raise ModelError(f"Cannot load the model {name}: {cause(error)}.") from error
    return model


def load_tokenizer(name: str | Path, kind: Any = transformers.AutoTokenizer) -> Any:
    """Return a tokenizer by its folder or hub name."""

    def load(**options: bool) -> Any:
        tokenizer = kind.from_pretrained(name, **options)
        # transformers makes a tokenizer of special tokens alone where it finds no vocabulary.
        if len(tokens := tokenizer.tokenize("a dog")) < 2 or tokenizer.unk_token in tokens:
            raise ValueError("it has no tokenizer files")
        return tokenizer

    try:
        return cache_first(name, load)
    except Exception as error:
        raise ModelError(f"Cannot load the tokenizer {name}: {cause(error)}.") from error


def load_pretrained(name: str | Path, dropout: float = 0.0) -> tuple[Any, Any]:
    """Return a model and its tokenizer."""
    return load_model(name, dropout), load_tokenizer(name)

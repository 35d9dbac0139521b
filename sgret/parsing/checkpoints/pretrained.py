"""T5 and BART models in transformers' own layout."""

from pathlib import Path
from typing import Any

import torch
import transformers

from sgret.errors import ModelError

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_model(name: str | Path, dropout: float = 0.0) -> Any:
    """Return a model by its folder or hub name. No pickled code is run."""
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        if config.model_type not in ("t5", "bart"):
            raise ValueError(f"it is a {config.model_type}, not a T5 or a BART")
        config.update({"dropout_rate" if config.model_type == "t5" else "dropout": dropout})
        model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
            name, config=config, dtype=torch.float32, weights_only=True, output_loading_info=True
        )
        if missing := set(report["missing_keys"]) - {"final_logits_bias"}:
            raise ValueError(f"it lacks the weights {min(missing)}")
    except Exception as error:  # Each file format's library raises its own kinds.
        raise ModelError(f"Cannot load the model {name}: {first_line(error)}") from error
    return model


def load_tokenizer(name: str | Path, kind: Any = transformers.AutoTokenizer) -> Any:
    """Return a tokenizer by its folder or hub name."""
    try:
        tokenizer = kind.from_pretrained(name, trust_remote_code=False)
    except Exception as error:
        raise ModelError(f"Cannot load the tokenizer {name}: {first_line(error)}") from error
    # transformers makes a tokenizer of special tokens alone where it finds no vocabulary.
    if len(tokenizer.tokenize("a dog")) < 2 or tokenizer.unk_token in tokenizer.tokenize("a dog"):
        raise ModelError(f"{name} has no tokenizer files.")
    return tokenizer


def load_pretrained(name: str | Path, dropout: float = 0.0) -> tuple[Any, Any]:
    """Return a model and its tokenizer."""
    return load_model(name, dropout), load_tokenizer(name)


def first_line(error: Exception) -> str:
    """Return the start of another library's message, as the end of a sentence."""
    return str(error).strip().partition("\n")[0].rstrip(".") + "."

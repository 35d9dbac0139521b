"""Turn a transformers checkpoint into the CTranslate2 int8 folder that sgret runs."""

import hashlib
import json
import shutil
from pathlib import Path

from sgret.errors import ModelError
from sgret.extras import require


def convert(checkpoint: Path, out: Path) -> None:
    """Write the int8 model, its tokenizer and its identity into the new folder `out`."""
    if not (checkpoint / "tokenizer.json").is_file():
        raise ModelError(f"{checkpoint} is not a checkpoint: it has no tokenizer.json.")
    if out.exists():
        raise ModelError(f"{out} already exists. Name a new folder.")
    require("train", "torch", "transformers")
    from ctranslate2.converters import TransformersConverter

    TransformersConverter(str(checkpoint)).convert(str(out), quantization="int8")
    shutil.copyfile(checkpoint / "tokenizer.json", out / "tokenizer.json")
    digest = hashlib.sha256((out / "model.bin").read_bytes()).hexdigest()
    (out / "identity.json").write_text(json.dumps({"sha256": digest}) + "\n", encoding="utf-8")

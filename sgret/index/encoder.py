"""Sentence and word vectors from MiniLM, on onnxruntime."""

import hashlib
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from sgret.errors import ModelError
from sgret.hub import announce
from sgret.parallel import batches, on_threads, once

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
DIMENSIONS = 384
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
_MAX_TOKENS, _STEP = 512, 32

Floats = NDArray[np.float32]


class Encoder:
    """Unit vectors for texts. Safe across threads.

    The model comes from `folder`, or else from the hub, once. With a torch `device`, the hub's
    original weights run there.
    """

    def __init__(self, folder: Path | None = None, device: str | None = None) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # It reports to Microsoft otherwise.
        import onnxruntime

        model, tokenizer = (folder / name if folder else _fetch(name) for name in FILES)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            weights = model.read_bytes()
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(str(tokenizer))
        except Exception as error:  # Neither library has a narrower base class.
            raise ModelError(
                f"Cannot load the text encoder from {tokenizer.parent}, which must hold "
                f"{' and '.join(FILES)} of {REPOSITORY}: {error}"
            ) from error
        self.folder = tokenizer.parent.absolute()
        self.identity = hashlib.sha256(weights).hexdigest()
        self._embedder = once(partial(_embedder, device)) if device else None
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)

    def encode(self, texts: Sequence[str]) -> Floats:
        """Return one row for each text, rounded to the half precision that an index stores."""
        steps = batches(texts, _STEP) if texts else [texts]
        return np.concatenate(list(on_threads(self.encode_step, steps)))

    def encode_step(self, texts: Sequence[str]) -> Floats:
        """Do the same on one core, or as one batch on the device."""
        if self._embedder:
            rows = self._embedder()(
                [encoding.ids for encoding in self._tokenizer.encode_batch(texts)]
            )
        else:
            rows = list(map(self._encode, texts))
        return np.array(rows, np.float16).astype(np.float32).reshape(-1, DIMENSIONS)

    def _encode(self, text: str) -> Floats:
        # One text a run: the model quantizes activations over its whole input, so in a batch a
        # text's cosines move by up to 0.06 with its neighbours.
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector: Floats = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector / np.linalg.norm(vector)


def _embedder(device: str) -> Any:
    from sgret.gpu.embedding import embedder

    return embedder(device)


def _fetch(name: str) -> Path:
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(REPOSITORY, name, revision=REVISION)
    if isinstance(cached, str):
        return Path(cached)
    try:
        announce(REPOSITORY, name, REVISION)
        return Path(huggingface_hub.hf_hub_download(REPOSITORY, name, revision=REVISION))
    except Exception as error:  # The hub's errors and its HTTP client's share no base class.
        raise ModelError(
            f"Cannot fetch the text encoder {REPOSITORY} ({type(error).__name__}). Connect to "
            f"the network once, or pass --encoder a folder with its {' and '.join(FILES)}."
        ) from error

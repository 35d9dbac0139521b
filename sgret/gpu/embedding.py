"""The text encoder's original weights, of which the one on a CPU is an int8 copy."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
import transformers

from sgret.errors import ModelError
from sgret.gpu.batching import Shrinking
from sgret.gpu.loading import cache_first

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"


def embedder(device: str) -> Shrinking[list[int], Any]:
    """Return a function from rows of token ids to their unit vectors."""
    try:
        model = cache_first(REPOSITORY, partial(transformers.AutoModel.from_pretrained, REPOSITORY))
    except Exception as error:  # The hub's errors and its HTTP client's share no base class.
        raise ModelError(
            f"Cannot fetch {REPOSITORY}, the text encoder for a GPU. Connect to the network "
            "once, or use --device cpu."
        ) from error
    model.to(device, torch.float32 if device == "cpu" else torch.float16)

    def embed(rows: Sequence[list[int]]) -> list[Any]:
        width = max(map(len, rows))
        ids = torch.tensor([row + [0] * (width - len(row)) for row in rows], device=device)
        states = model(ids, attention_mask=ids != 0).last_hidden_state.float()
        sums = (states * (ids != 0)[:, :, None]).sum(dim=1)
        return list(torch.nn.functional.normalize(sums).cpu().numpy())

    return Shrinking(embed)

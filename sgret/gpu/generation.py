"""Greedy decoding of large batches with torch."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers.modeling_outputs import BaseModelOutput

from sgret.gpu.batching import Shrinking
from sgret.gpu.devices import has_bfloat16
from sgret.gpu.weights import read_variables, t5_of

Tokens = list[str]

_PAD, _END, _UNKNOWN = 0, 1, 2
_STEPS_BETWEEN_LOOKS = 4  # Looking at which rows have ended makes Python wait for the GPU.


class Greedy:
    """Called with pairs of a source and a forced start, it returns each output."""

    def __init__(self, model: Any, vocabulary: list[str], limit: int, device: str) -> None:
        halves = device != "cpu" and has_bfloat16(device)
        self._model = model.to(device, torch.bfloat16 if halves else torch.float32)
        self._vocabulary, self._limit, self._device = vocabulary, limit, device
        self._ids = {token: number for number, token in enumerate(vocabulary)}
        self.run = Shrinking(self._batch)

    @classmethod
    def load(cls, folder: Path, limit: int, device: str) -> "Greedy | None":
        """Return the decoder of a parser's folder; None unless its model is a T5."""
        model = t5_of(read_variables(folder / "model.bin"))
        vocabulary = json.loads((folder / "shared_vocabulary.json").read_bytes())
        return None if model is None else cls(model, vocabulary, limit, device)

    def _padded(self, rows: Sequence[Tokens], width: int) -> Any:
        ids = [[self._ids.get(token, _UNKNOWN) for token in row[:width]] for row in rows]
        padded = [row + [_PAD] * (width - len(row)) for row in ids]
        return torch.tensor(padded, device=self._device)

    def _batch(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> list[Tokens]:
        sources, starts = zip(*pairs, strict=True)
        ids = self._padded(sources, max(map(len, sources)))
        written = torch.zeros((len(pairs), self._limit), dtype=torch.long, device=self._device)
        if width := min(max(map(len, starts)), self._limit):
            written[:, :width] = self._padded(starts, width)
        mask, rows = ids != _PAD, torch.arange(len(pairs), device=self._device)
        memory = self._model.encoder(ids, attention_mask=mask).last_hidden_state
        last, cache = torch.zeros_like(rows), None
        for step in range(self._limit):
            output = self._model(
                encoder_outputs=BaseModelOutput(memory),
                attention_mask=mask,
                decoder_input_ids=last[:, None],
                cache=cache,
                use_cache=True,
            )
            logits, cache, forced = (
                output.logits[:, -1],
                output.cache,
                written[rows, step],
            )
            logits[:, _UNKNOWN] = -torch.inf
            last = written[rows, step] = torch.where(forced != _PAD, forced, logits.argmax(dim=1))
            if (step + 1) % _STEPS_BETWEEN_LOOKS == 0:
                (going,) = (written[rows] != _END).all(dim=1).nonzero(as_tuple=True)
                if not len(going):
                    break
                if len(going) <= len(rows) // 2:
                    cache.batch_select_indices(going)
                    rows, last, mask, memory = (each[going] for each in (rows, last, mask, memory))
        ended = (row[: row.index(_END)] if _END in row else row for row in written.tolist())
        return [[self._vocabulary[number] for number in row] for row in ended]

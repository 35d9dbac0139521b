"""Seeded batches of like length, so that any step of a run can be made again."""

import math
from collections.abc import Iterator, Sequence
from itertools import count, islice
from random import Random
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence

from sgret.parsing.card import Card
from sgret.parsing.training.augment import Augmenter, swappable
from sgret.parsing.training.examples import Example
from sgret.parsing.training.pairs import pairs_of
from sgret.parsing.training.recipes import Recipe

_WITHOUT_AMR = 0.15  # The share of the time that a graph is learnt from its text alone.
_NO_LOSS = -100
_BAND = 6  # Batches whose targets are so alike in length that they are sorted by their sources.


class Batches:
    """The examples that teach a card's task, as an endless series of batches."""

    def __init__(self, examples: Sequence[Example], card: Card, recipe: Recipe) -> None:
        pairs = {example: pairs_of(example, card) for example in set(examples)}
        nouns = {e: swappable(e) if recipe.augment else [] for e in pairs}
        self.items = [(pairs[e], nouns[e]) for e in examples if pairs[e]]
        self.per_epoch = math.ceil(len(self.items) / recipe.batch)
        self._recipe = recipe
        self._augmenter = Augmenter([noun for _, found in self.items for noun in found])

    def starting_at(self, step: int, model: Any, tokenizer: Any) -> Iterator[dict[str, Any]]:
        """Yield the keyword arguments for the model at each step from `step` on."""
        first, skipped = divmod(step, self.per_epoch)
        batches = (batch for epoch in count(first) for batch in self._epoch(epoch, tokenizer))
        for batch in islice(batches, skipped, None):
            sources, targets, given = zip(*batch, strict=True)
            ids, labels = _padded(sources, tokenizer.pad_token_id), _padded(targets, _NO_LOSS)
            read_only = torch.arange(labels.shape[1]) < torch.tensor(given)[:, None]
            yield {
                "input_ids": ids,
                "attention_mask": ids != tokenizer.pad_token_id,
                "decoder_input_ids": model.prepare_decoder_input_ids_from_labels(labels),
                "labels": labels.masked_fill(read_only, _NO_LOSS),
            }

    def _epoch(self, epoch: int, tokenizer: Any) -> list[list[tuple[list[int], list[int], int]]]:
        recipe, random = self._recipe, Random(f"{self._recipe.seed} {epoch}")
        pairs = []
        for forms, nouns in self.items:
            pair = forms[-1 if random.random() < _WITHOUT_AMR else 0]
            pairs.append(self._augmenter.vary(pair, nouns, random) if recipe.augment else pair)
        random.shuffle(pairs)
        encode, limit = tokenizer.backend_tokenizer.encode, recipe.max_tokens
        rows = [
            (
                encode(pair.source).ids[:limit],
                encode(pair.target).ids[: None if pair.ends else -1][:limit],
                min(len(encode(pair.given).ids), limit) - 1 if pair.given else 0,
            )
            for pair in pairs
        ]
        rows.sort(key=lambda row: len(row[1]))
        band = recipe.batch * _BAND
        for start in range(0, len(rows), band):
            rows[start : start + band] = sorted(rows[start : start + band], key=lambda r: len(r[0]))
        batches = [rows[at : at + recipe.batch] for at in range(0, len(rows), recipe.batch)]
        random.shuffle(batches)
        return batches


def _padded(rows: Sequence[list[int]], filler: int) -> Any:
    return pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=filler)

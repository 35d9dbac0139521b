"""The facts and sentences of some images, copied out of their segments into one small table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sgret.index.encoder import Floats
from sgret.index.postings import Ints
from sgret.index.tables import SLOTS, Tables


@dataclass(frozen=True, slots=True)
class Extract:
    """Images, sentences and terms are numbered afresh, from 0."""

    image_ids: Ints
    facts: NDArray[np.void]
    fact_images: Ints
    sentence_images: Ints
    sentence_descriptions: Ints
    sentence_vectors: Floats
    terms: list[str]
    term_ids: dict[str, int]
    term_vectors: Floats

    def __len__(self) -> int:
        return len(self.image_ids)


def extract(parts: Sequence[tuple[Tables, Ints]]) -> Extract:
    """Copy each segment's listed images, in order. There must be a segment."""
    terms: dict[str, int] = {}
    pieces, image_count, sentence_count = [], 0, 0
    for tables, images in parts:
        rows, fact_images = spans(tables.fact_starts, images)
        sentences, sentence_images = spans(tables.sentence_starts, images)
        facts = tables.facts.take(rows)
        shifts = (
            sentence_images.searchsorted(np.arange(len(images))) - tables.sentence_starts[images]
        )
        facts["sentence"] += (shifts + sentence_count)[fact_images]
        numbers = np.zeros(len(tables.terms), np.int32)
        for slot in SLOTS:
            numbers[facts[slot]] = 1
        used, known = np.flatnonzero(numbers), len(terms)
        numbers[used] = [terms.setdefault(tables.terms[at], len(terms)) for at in used.tolist()]
        for slot in SLOTS:
            facts[slot] = numbers[facts[slot]]
        pieces.append(
            (
                tables.image_ids[images],
                facts,
                fact_images + image_count,
                sentence_images + image_count,
                tables.sentence_descriptions[sentences],
                tables.sentence_vectors.reconstruct_batch(sentences),
                tables.term_vectors[used[numbers[used] >= known]],
            )
        )
        image_count, sentence_count = image_count + len(images), sentence_count + len(sentences)
    ids, facts, owners, speakers, places, vectors, words = map(
        np.concatenate, zip(*pieces, strict=True)
    )
    return Extract(
        ids, facts, owners, speakers, places, vectors, list(terms), terms, words.astype(np.float32)
    )


def spans(starts: Ints, images: Ints) -> tuple[Ints, Ints]:
    """Return the rows that belong to `images`, and for each row its image's place among them.

    >>> [part.tolist() for part in spans(np.array([0, 2, 3, 5]), np.array([2, 0]))]
    [[3, 4, 0, 1], [0, 0, 1, 1]]
    """
    sizes = starts[images + 1] - starts[images]
    owners = np.repeat(np.arange(len(images)), sizes)
    return np.arange(len(owners)) + (starts[images] - (np.cumsum(sizes) - sizes))[owners], owners

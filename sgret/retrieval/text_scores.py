"""Scores from words and sentence vectors, which pass over an image's unrelated descriptions."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sgret.index.catalog import Catalog
from sgret.index.encoder import Floats
from sgret.index.postings import Ints
from sgret.retrieval.query import rarity

Scores = NDArray[np.float64]

_K1 = 1.2
_POOLED_SENTENCES = 5
_UNRELATED = 0.15
_ATTENTION_WIDTH = 0.1


def bm25(keys: Iterable[str], catalog: Catalog) -> Scores:
    """Return every image's BM25 score, with no length penalty, as a share of the most possible."""
    weights = {key: rarity(catalog, key) for key in keys}
    scores, most = np.zeros(catalog.places), sum(weights.values())
    for key, weight in weights.items():
        images, counts = catalog.words(key)
        np.add.at(scores, images, weight / most * counts / (counts + _K1))
    return scores


class Cosines(NamedTuple):
    pooled: Scores  # Each image's cosine to the best sum of its few nearest sentences,
    blended: Scores  # and to their sum weighted by nearness.
    attention: Scores  # Each sentence's share of its image, by how near it is.
    nearest: Ints  # Each image's nearest sentence.


def cosines(vector: Floats, vectors: Floats, owners: Ints) -> Cosines:
    """Compare a query's vector with sentences', whose images are numbered in order from 0."""
    single = np.einsum("sd,d->s", vectors, vector)
    order = np.lexsort((-single, owners))
    firsts = np.searchsorted(owners, np.arange(owners[-1] + 1))
    pooled = min(_POOLED_SENTENCES, int(np.bincount(owners).max()))
    places = firsts[:, None] + np.arange(pooled)
    present = places < np.append(firsts[1:], len(owners))[:, None]
    nearest = order[np.where(present, places, firsts[:, None])]
    stacked, cosine = vectors[nearest] if pooled > 1 else vectors[:, None], single[nearest]
    best = cosine[:, 0]
    # Each row mixes the nearest sentences: the first one, two, ... alike, and last all by nearness.
    evenly = np.tri(pooled, dtype=np.float32) * present[:, None, :]
    mixes = np.concatenate([evenly, (np.maximum(cosine - _UNRELATED, 1e-3) * present)[:, None]], 1)
    products = np.vecdot(stacked[:, :, None], stacked[:, None])
    lengths = np.sqrt((mixes @ products * mixes).sum(axis=2))
    mixed = ((mixes * cosine[:, None]).sum(axis=2) / lengths).astype(float).clip(0, 1)
    attention = np.exp((single - best[owners]).astype(float) / _ATTENTION_WIDTH)
    return Cosines(
        mixed[:, :-1].max(axis=1),
        mixed[:, -1],
        attention / np.bincount(owners, attention)[owners],
        nearest[:, 0],
    )

"""The prefilter: images worth a close look, from FAISS and the posting lists."""

import numpy as np

from sgret.index.postings import Ints
from sgret.index.tables import Tables, tuple_key
from sgret.retrieval.query import Query
from sgret.retrieval.text_scores import Scores

_SENTENCES_PER_IMAGE = 6


def top(scores: Scores, count: int) -> Ints:
    """Return the places of the highest scores above 0, best first; the lower place wins a tie."""
    places = np.flatnonzero(scores > 0)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def candidates(query: Query, tables: Tables, bm25: Scores, count: int) -> Ints:
    """Return about `count` images in order: the nearest in meaning, in words and in tuples."""
    if count >= len(tables):
        return np.arange(len(tables))
    wanted = min(count * _SENTENCES_PER_IMAGE, tables.sentence_vectors.ntotal)
    cosines, sentences = (a[0] for a in tables.sentence_vectors.search(query.vector[None], wanted))
    images = np.searchsorted(tables.sentence_starts, sentences, side="right") - 1
    # An image counts by its nearest sentence and, a little, by each other one that is near.
    nearest, others = np.zeros(len(tables)), np.zeros(len(tables))
    np.maximum.at(nearest, images, cosines - cosines[-1] + 1e-6)
    np.add.at(others, images, cosines - cosines[-1])
    exact = np.zeros(len(tables))
    for lemmas in query.tuples:
        having = tables.tuples.get(tuple_key(lemmas))[0]
        exact[having] += np.log1p(len(tables) / (len(having) or 1))
    exact /= exact.max() or 1
    blend = nearest + 0.2 * np.minimum(others, 4 * nearest) + 0.2 * bm25 + 0.1 * exact
    lists = (
        top(blend, count),
        top(nearest, count // 4),
        top(bm25, count // 4),
        top(exact, count // 4),
    )
    return np.unique(np.concatenate(lists))

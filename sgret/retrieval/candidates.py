"""The prefilter: images worth a close look, from FAISS and the posting lists."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sgret.index.catalog import Catalog
from sgret.index.postings import Ints
from sgret.index.tables import SLOTS, tuple_key
from sgret.retrieval.query import Query
from sgret.retrieval.similarity import MATCH, similarities
from sgret.retrieval.text_scores import Scores

_SENTENCES_PER_IMAGE = 6
_STRIDE = 64
_BITS = 32


def top(scores: Scores, count: int) -> Ints:
    """Return the places of the highest scores above 0, best first; the lower place wins a tie."""
    sample = scores[::_STRIDE]  # Its best are a floor that spares sorting most of the rest.
    floor = np.partition(sample, -count)[-count] if len(sample) > count else 0
    places = np.flatnonzero(scores >= floor if floor > 0 else scores > 0)
    if len(places) > count:
        places = places[scores[places] >= np.partition(scores[places], -count)[-count]]
    return places[np.argsort(-scores[places], kind="stable")[:count]]


def candidates(query: Query, catalog: Catalog, bm25: Scores, count: int) -> Ints:
    """Return about `count` images in order: the nearest in meaning, in words and in tuples."""
    if count >= catalog.size:
        return np.flatnonzero(catalog.present)
    each = min(_SENTENCES_PER_IMAGE, 1 + catalog.sentences // catalog.places)
    cosines, images = catalog.nearest(query.vector, count * each)
    # An image counts by its nearest sentence and, a little, by each other one that is near.
    near, firsts, owners = np.unique(images, return_index=True, return_inverse=True)
    margins = (cosines - cosines[-1:]).astype(float)
    nearest = margins[firsts] + 1e-6
    exact = np.zeros(catalog.places)
    for lemmas in query.tuples:
        having = catalog.tuples(tuple_key(lemmas))
        np.add.at(exact, having, np.log1p(catalog.size / (len(having) or 1)))
    lists = [near[top(nearest, count // 4)], top(bm25, count // 4), top(exact, count // 4)]
    # In place, since each new array of a million images takes a millisecond.
    blend = np.multiply(exact, 0.5 / (exact.max() or 1), out=exact)
    blend += bm25
    blend[near] += 5 * nearest + np.minimum(np.bincount(owners, margins, len(near)), 4 * nearest)
    return np.unique(np.concatenate([*lists, top(blend, count)]))


def possible(query: Query, facts: Iterable[int], catalog: Catalog) -> NDArray[np.bool_]:
    """Say for every image whether it has words that will do for those of some asserted facts."""
    asserted = (query.facts[at] for at in facts if not query.facts[at].negated)
    terms = list(dict.fromkeys(term for fact in asserted for term in fact.terms()))[:_BITS]
    asked, having = {term: query.term_vectors[term] for term in terms}, catalog.present.copy()
    for tables, places in catalog.parts() if terms else ():
        rows = similarities(asked, tables.term_ids, tables.term_vectors.astype(np.float32))
        bits = sum((row >= MATCH).astype(np.uint32) << bit for bit, row in enumerate(rows.values()))
        found = np.zeros(len(tables.facts) + 1, np.uint32)
        for slot in SLOTS:
            found[:-1] |= np.take(bits, tables.facts[slot])
        by_image = np.bitwise_or.reduceat(found, tables.fact_starts[:-1])
        having[places] &= by_image == (1 << len(terms)) - 1
    return having

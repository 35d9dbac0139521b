"""The prefilter: images worth a close look, from FAISS and the posting lists."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sgret.index.catalog import Catalog
from sgret.index.keys import stem, tuple_key, word_key
from sgret.index.postings import Ints
from sgret.index.tables import SLOTS
from sgret.parsing.meaning.facts import Kind
from sgret.retrieval.profiles import stand_ins
from sgret.retrieval.query import Query
from sgret.retrieval.similarity import MATCH, similarities
from sgret.retrieval.text_scores import Scores, cosines

_SENTENCES_PER_IMAGE, _POOL = 3, 3
_MEANING, _TUPLES, _SYNONYMS = 4.0, 0.3, 0.3  # Beside BM25. Tuned on dev.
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
    """Return about `count` images in order.

    The nearest in meaning and the best by words and tuples make a pool, which is then cut down by
    both measures together.
    """
    if count >= catalog.size:
        return np.flatnonzero(catalog.present)
    each = min(_SENTENCES_PER_IMAGE, catalog.sentences // catalog.places)
    near = catalog.nearest(query.vector, count * _POOL * each)
    lexical = _lexical(query, catalog, bm25)
    by_words = top(lexical, count * _POOL)
    firsts = np.sort(np.unique(near, return_index=True)[1])
    pool = np.union1d(near[firsts[: count * _POOL]], by_words)
    meaning = cosines(query.vector, *catalog.vectors(pool)).blended
    best = pool[top(lexical[pool] + _MEANING * meaning + 1e-9, count)]
    counted = _counted(query, catalog)
    spares = by_words[: count // 8], counted[top(lexical[counted], count // 8)]
    return np.unique(np.concatenate([best, *spares]))


def _counted(query: Query, catalog: Catalog) -> Ints:
    """Return the images that have a count of the query, which words and vectors miss."""
    counts = (fact.fields() for fact in query.facts if fact.kind == Kind.COUNT)
    keys = (
        tuple_key((each, number)) for name, number in counts for each in (name, *stand_ins(name))
    )
    return np.concatenate([np.empty(0, np.int64), *map(catalog.tuples, keys)])


def _lexical(query: Query, catalog: Catalog, bm25: Scores) -> Scores:
    """Return BM25, with more for the query's exact tuples and for listed synonyms of its words."""
    scores = bm25.copy()
    having = [catalog.tuples(tuple_key(lemmas)) for lemmas in query.tuples]
    weights = np.log1p([catalog.size / (len(images) or 1) for images in having])
    for images, weight in zip(having, weights, strict=True):
        scores[images] += _TUPLES * weight / weights.sum()
    words = [at for at, fact in enumerate(query.facts) if fact.kind == Kind.WORD]
    for at in words:
        if others := [catalog.words(stem(w))[0] for w in stand_ins(query.facts[at].subject)]:
            images, (own, _) = np.concatenate(others), catalog.words(word_key(query.facts[at]))
            kept = scores[own]
            scores[images] += _SYNONYMS * query.weights[at] / query.weights[words].sum()
            scores[own] = kept
    return scores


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

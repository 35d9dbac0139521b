"""The default ranker: candidates, their evidence, and one score each."""

from collections.abc import Iterator, Sequence

import numpy as np

from sgret.index.catalog import Catalog
from sgret.index.postings import Ints
from sgret.parallel import batches
from sgret.retrieval.candidates import candidates, possible
from sgret.retrieval.evidence import AGAINST, FOR, Evidence, Examiner
from sgret.retrieval.fusion import score
from sgret.retrieval.options import Options
from sgret.retrieval.query import Query
from sgret.retrieval.text_scores import bm25

CANDIDATES = 64
# A larger collection has more near misses to look past.
_IMAGES_PER_CANDIDATE, _SENTENCES_PER_CANDIDATE, _MOST_CANDIDATES = 150, 2000, 640
_CANDIDATES_PER_HIT = 4
_WIDENING = 8
# Bounds time: the prefilter widens until the query's facts times its images come to this.
# An image with more than the usual sentences counts as several.
_WIDEST, _USUAL_SENTENCES = 80_000, 6
# Bounds memory: the query's facts times the images' facts that are compared at once.
_PAIRS_AT_ONCE = 40_000_000
_INCIDENTAL = ("other_word", "other_object", "other_place")
_CONTRADICTIONS = [(FOR + AGAINST).index(name) for name in AGAINST if name not in _INCIDENTAL]


class Ranking:
    """A score for every image, which is 0 for those that were not examined or are no hit."""

    def __init__(self, query: Query, catalog: Catalog) -> None:
        self._query, self._catalog = query, catalog
        self.scores, self.words = np.zeros(catalog.places), bm25(query.word_keys, catalog)
        self._last: tuple[Ints, Evidence] | None = None

    def examined(self, images: Ints) -> Iterator[tuple[Ints, Evidence]]:
        """Yield runs of the sorted `images`, each with its evidence."""
        catalog, asked = self._catalog, len(self._query.facts)
        facts = sum(len(tables.facts) for tables in catalog.segments) + 1
        step = 1 + _PAIRS_AT_ONCE * catalog.places // ((asked + 50) * facts)
        for some in batches(images, step):
            examiner = Examiner(self._query, catalog.extract(some))
            self._last = some, examiner.examine(self.words[some])
            yield self._last

    def evidence_on(self, images: Sequence[int]) -> Iterator[tuple[int, Evidence, int]]:
        """Yield each image, in any order, with evidence that includes it and its place there."""
        wanted = np.sort(np.array(images, np.int64))
        at_hand = self._last and np.isin(wanted, self._last[0]).all()
        for some, evidence in [self._last] if self._last and at_hand else self.examined(wanted):
            for place in np.flatnonzero(np.isin(some, wanted)).tolist():
                yield int(some[place]), evidence, place


def rank(query: Query, catalog: Catalog, options: Options) -> Ranking:
    """Score enough images to find the hits that `options` ask for.

    The prefilter widens while too few of its images are free of contradiction, since the nearest
    texts to "dog chasing man" may all be of a man chasing a dog. Where facts are required or
    excluded, it widens until enough images pass, or it has seen all that could.
    """
    ranking, hits = Ranking(query, catalog), options.end
    required, excluded = query.places(options.require), query.places(options.exclude)
    if not query.facts or not catalog.size:
        return ranking
    seen, pool = np.empty(0, np.int64), None
    by_size = max(
        catalog.size // _IMAGES_PER_CANDIDATE, catalog.sentences // _SENTENCES_PER_CANDIDATE
    )
    cost = len(query.facts) * max(catalog.sentences / catalog.places / _USUAL_SENTENCES, 1)
    count = max(CANDIDATES, min(by_size, _MOST_CANDIDATES), _CANDIDATES_PER_HIT * hits)
    count = catalog.size if options.exhaustive else count
    needed = query.shown if options.strict else required
    sound = found = 0
    while True:
        if needed and pool is None and count > _MOST_CANDIDATES and not options.exhaustive:
            pool = possible(query, needed, catalog)
        last = count >= (catalog.size if pool is None else np.count_nonzero(pool))
        images = candidates(query, catalog, ranking.words, catalog.size if last else count)
        images = images if pool is None else images[pool[images]]
        images = np.setdiff1d(images, seen, assume_unique=True)
        for some, evidence in ranking.examined(images):
            passed = evidence.holds[:, required].all(1) & ~evidence.holds[:, excluded].any(1)
            passed &= evidence.relevant & (evidence.complete | (not options.strict))
            ranking.scores[some] = score(evidence) * passed
            sound += int(np.count_nonzero(~evidence.features[:, _CONTRADICTIONS].any(axis=1)))
            found += int(np.count_nonzero(ranking.scores[some]))
        seen = np.append(seen, images)
        widest = count * _WIDENING * cost > _WIDEST
        if needed or excluded:
            enough = found >= hits or (widest and not needed and found > 0)
        else:
            enough = sound >= max(hits, len(seen) / 4) or widest
        if enough or last:
            return ranking
        count *= _WIDENING

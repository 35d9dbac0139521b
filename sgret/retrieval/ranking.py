"""The default ranker: candidates, their evidence, and one score each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sgret.index.catalog import Catalog
from sgret.index.postings import Ints
from sgret.retrieval.candidates import candidates
from sgret.retrieval.evidence import AGAINST, FOR, Evidence, Examiner
from sgret.retrieval.fusion import score
from sgret.retrieval.options import Options
from sgret.retrieval.query import Query
from sgret.retrieval.text_scores import Scores, bm25

CANDIDATES = 64
# A larger collection has more near misses to look past.
_IMAGES_PER_CANDIDATE, _MOST_CANDIDATES = 150, 512
_CANDIDATES_PER_HIT = 4
_WIDENING = 8
# Bounds time: the prefilter widens until the query's facts times its images come to this.
_WIDEST = 80_000
# Bounds memory: the query's facts times the images' facts that are compared at once.
_PAIRS_AT_ONCE = 40_000_000
_INCIDENTAL = ("other_word", "other_object", "other_place")
_CONTRADICTIONS = [(FOR + AGAINST).index(name) for name in AGAINST if name not in _INCIDENTAL]


@dataclass(frozen=True, slots=True)
class Ranking:
    """A score for every image, which is 0 for those that were not examined or are no hit."""

    scores: Scores
    evidence: list[tuple[Ints, Evidence]]  # Each after its images' places in the catalog.

    def evidence_on(self, image: int) -> tuple[Evidence, int]:
        """Return the evidence that includes an examined image, and the image's place in it."""
        images, evidence = next(each for each in self.evidence if image in each[0])
        return evidence, int(np.flatnonzero(images == image)[0])


def rank(query: Query, catalog: Catalog, options: Options) -> Ranking:
    """Score enough images to find the hits that `options` ask for.

    The prefilter widens while too few of its images are free of contradiction, since the nearest
    texts to "dog chasing man" may all be of a man chasing a dog. Where facts are required or
    excluded, it widens until enough images pass, or it has seen all that could.
    """
    ranking, hits = Ranking(np.zeros(catalog.places), []), options.end
    required, excluded = query.places(options.require), query.places(options.exclude)
    if not query.facts or not catalog.size:
        return ranking
    words = bm25(query.word_keys, catalog)
    examiners = [Examiner(query, tables, words[places]) for tables, places in catalog.parts()]
    seen, pool = np.empty(0, np.int64), None
    by_size = min(catalog.size // _IMAGES_PER_CANDIDATE, _MOST_CANDIDATES)
    count = max(CANDIDATES, by_size, _CANDIDATES_PER_HIT * hits)
    count = catalog.size if options.exhaustive else count
    needed = query.shown if options.strict else required
    sound = found = 0
    while True:
        if needed and pool is None and count > _MOST_CANDIDATES and not options.exhaustive:
            pool = np.concatenate([each.possible(needed) for each in examiners]) & catalog.present
        last = count >= (catalog.size if pool is None else np.count_nonzero(pool))
        images = candidates(query, catalog, words, catalog.size if last else count)
        images = images if pool is None else images[pool[images]]
        images = np.setdiff1d(images, seen, assume_unique=True)
        for number, some in _batches(images, catalog, len(query.facts)):
            evidence = examiners[number].examine(some - catalog.starts[number])
            passed = evidence.holds[:, required].all(1) & ~evidence.holds[:, excluded].any(1)
            passed &= evidence.relevant & (evidence.complete | (not options.strict))
            ranking.scores[some] = score(evidence) * passed
            ranking.evidence.append((some, evidence))
            sound += int(np.count_nonzero(~evidence.features[:, _CONTRADICTIONS].any(axis=1)))
            found += int(np.count_nonzero(ranking.scores[some]))
        seen = np.append(seen, images)
        widest = count * _WIDENING * len(query.facts) > _WIDEST
        if needed or excluded:
            enough = found >= hits or (widest and not needed and found > 0)
        else:
            enough = sound >= max(hits, len(seen) / 4) or widest
        if enough or last:
            return ranking
        count *= _WIDENING


def _batches(images: Ints, catalog: Catalog, asked: int) -> Iterator[tuple[int, Ints]]:
    """Yield runs of the sorted `images` that can be examined at once, after their segment."""
    for number, (tables, places) in enumerate(catalog.parts()):
        own = images[slice(*images.searchsorted([places.start, places.stop]))]
        step = 1 + _PAIRS_AT_ONCE * len(tables) // ((asked + 8) * (len(tables.facts) + 1))
        for start in range(0, len(own), step):
            yield number, own[start : start + step]

"""The default ranker: candidates, their evidence, and one score each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from sgret.index.postings import Ints
from sgret.index.tables import Tables
from sgret.retrieval.candidates import candidates
from sgret.retrieval.evidence import AGAINST, FOR, Evidence, Examiner
from sgret.retrieval.fusion import score
from sgret.retrieval.query import Query
from sgret.retrieval.text_scores import Scores

CANDIDATES = 64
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
    evidence: list[Evidence]

    def evidence_on(self, image: int) -> tuple[Evidence, int]:
        """Return the evidence that includes an examined image, and the image's place in it."""
        evidence = next(each for each in self.evidence if image in each.images)
        return evidence, int(np.flatnonzero(evidence.images == image)[0])


def rank(
    query: Query, tables: Tables, hits: int, *, exhaustive: bool = False, strict: bool = False
) -> Ranking:
    """Score enough images to find the best `hits`.

    The prefilter widens while too few of its images are free of contradiction, since the nearest
    texts to "dog chasing man" may all be of a man chasing a dog. If `strict`, it widens until it
    has enough images with every fact, or has seen them all.
    """
    examiner = Examiner(query, tables)
    ranking = Ranking(np.zeros(len(tables)), [])
    if not query.facts or not len(tables):
        return ranking
    seen = np.zeros(len(tables), bool)
    count = len(tables) if exhaustive else max(CANDIDATES, _CANDIDATES_PER_HIT * hits)
    sound = np.zeros(len(tables), bool)
    step = 1 + _PAIRS_AT_ONCE * len(tables) // ((len(query.facts) + 8) * (len(tables.facts) + 1))
    while True:
        images = candidates(query, tables, examiner.bm25, count)
        for evidence in _examined(examiner, images[~seen[images]], step):
            kept = evidence.relevant & (evidence.complete | (not strict))
            ranking.scores[evidence.images] = score(evidence) * kept
            ranking.evidence.append(evidence)
            sound[evidence.images] = ~evidence.features[:, _CONTRADICTIONS].any(axis=1)
        seen[images] = True
        if strict:
            enough = bool(np.count_nonzero(ranking.scores) >= hits)
        else:
            enough = (
                bool(sound.sum() >= max(hits, seen.sum() / 4))
                or count * _WIDENING * len(query.facts) > _WIDEST
            )
        if enough or count >= len(tables):
            return ranking
        count *= _WIDENING


def _examined(examiner: Examiner, images: Ints, step: int) -> Iterator[Evidence]:
    for start in range(0, len(images), step):
        yield examiner.examine(images[start : start + step])

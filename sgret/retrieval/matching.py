"""Every way in which an image's fact bears on a query's fact, slot by slot."""

from dataclasses import dataclass
from enum import IntEnum
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from sgret.index.extract import Extract
from sgret.index.postings import Ints
from sgret.parsing.graph import unmarked
from sgret.parsing.meaning.facts import Fact, Kind, head
from sgret.retrieval.predicates import is_action, predicate_similarity
from sgret.retrieval.query import Query
from sgret.retrieval.similarity import MATCH, similarities
from sgret.retrieval.text_scores import Scores


class Verdict(IntEnum):
    """What a fact of the image says of a fact of the query."""

    SUPPORTS = 0
    EXCLUDES = 1  # A blue car for a red one.
    SWAPS = 2  # The quality or the deed belongs to another of the query's objects.
    REPLACES = 3  # A swan in the pond for a duck in the pond.
    DENIES = 4


LINK = np.dtype(
    [
        ("asked", "<i8"),  # A place in the query's facts.
        ("row", "<i8"),  # A row of the extract's facts.
        ("image", "<i8"),  # A place among the candidates.
        ("verdict", "<i8"),
        ("strength", "<f8"),
        ("turned", "?"),  # The image's subject stands for the query's target.
    ]
)
Links = NDArray[np.void]
_MOST_LINKS = 64  # Of one kind, from one fact to one image. It bounds the work on long texts.


@dataclass(frozen=True, slots=True)
class _Found:
    """The candidates' facts of one kind."""

    rows: Ints
    images: Ints
    subjects: Ints
    links: Ints
    targets: Ints
    negated: NDArray[np.bool_]


def _strongest(at: Ints, strengths: Scores, images: Ints) -> Ints:
    """Return those of the places `at` that are among the strongest of their image."""
    if (counts := np.bincount(images[at])).max() <= _MOST_LINKS:
        return at
    ranked = at[np.lexsort((-strengths[at], images[at]))]
    ranks = np.arange(len(at)) - (np.cumsum(counts) - counts)[images[ranked]]
    return np.sort(ranked[ranks < _MOST_LINKS])


class Matcher:
    """Compares one query with the images of an extract."""

    def __init__(self, query: Query, extract: Extract) -> None:
        self._query, self._extract, self._names = query, extract, extract.terms
        self._similar = similarities(query.term_vectors, extract.term_ids, extract.term_vectors)
        objects = (f.subject for f in query.facts if f.kind == Kind.OBJECT and not f.negated)
        self._as_object = reduce(np.maximum, map(self._row, objects), np.zeros(len(self._names)))

    def links(self) -> Links:
        """Return the links to the images' facts."""
        facts, owners = self._extract.facts, self._extract.fact_images
        kinds = np.ascontiguousarray(facts["kind"])
        columns = [facts[name] for name in ("subject", "link", "target", "negated")]
        by_kind = {}
        for kind in {fact.kind for fact in self._query.facts}:
            at = np.flatnonzero(kinds == kind)
            by_kind[kind] = _Found(at, owners[at], *(column[at] for column in columns))
        pieces = [np.empty(0, LINK)]
        for asked, fact in enumerate(self._query.facts):
            found = by_kind[fact.kind]
            for verdict, strengths, turned in self._bearings(fact, found):
                if not len(at := np.flatnonzero(strengths > 0)):
                    continue
                at = _strongest(at, strengths, found.images) if len(at) > _MOST_LINKS else at
                piece = np.empty(len(at), LINK)
                piece["asked"], piece["verdict"], piece["turned"] = asked, verdict, turned
                piece["row"], piece["image"] = found.rows[at], found.images[at]
                piece["strength"] = strengths[at]
                opposed = found.negated[at] != fact.negated
                if opposed.any() or fact.negated:
                    # A fact and its denial contradict each other; near misses say nothing.
                    supports = verdict == Verdict.SUPPORTS
                    piece["verdict"][opposed] = Verdict.DENIES
                    sure = supports & (piece["strength"] >= MATCH)
                    piece = piece[np.where(opposed, sure, supports or not fact.negated)]
                pieces.append(piece)
        return np.concatenate(pieces)

    def _row(self, name: str) -> Scores:
        return self._similar[unmarked(name)]

    def _rival(self, name: str, terms: Ints) -> Scores:
        """Return how well `terms` stand for one of the query's other objects, and not for this."""
        best = self._as_object[terms]
        return np.where((best >= MATCH) & (self._row(name)[terms] < MATCH), best, 0.0)

    def _predicates(self, asked: Fact, links: Ints, wanted: NDArray[np.bool_]) -> Scores:
        """Return a row of forward and a row of backward similarities, 0 where not `wanted`."""
        both = np.zeros((len(links), 2))
        if wanted.any():
            terms, (distinct, places) = self._names, np.unique_inverse(links[wanted])
            target = head(asked.target or asked.subject)
            known = [predicate_similarity(asked.link, terms[t], target) for t in distinct.tolist()]
            both[wanted] = np.array(known)[places]
        return both.T

    def _bearings(self, fact: Fact, found: _Found) -> list[tuple[int, Scores, bool]]:
        """Return verdicts on `fact`, each with its strength for every fact found."""
        subject = self._row(fact.subject)[found.subjects]
        if fact.kind in (Kind.WORD, Kind.OBJECT):
            return [(Verdict.SUPPORTS, subject, False), (Verdict.EXCLUDES, -subject, False)]
        if fact.kind in (Kind.ATTRIBUTE, Kind.COUNT):
            link = self._row(fact.link)[found.links]
            misplaced = np.minimum(self._rival(fact.subject, found.subjects), link)
            return [
                (Verdict.SUPPORTS, np.minimum(subject, link), False),
                (Verdict.EXCLUDES, np.minimum(subject, -link) * (subject >= MATCH), False),
                (Verdict.SWAPS, misplaced * (link >= MATCH), False),
            ]
        if fact.kind == Kind.PLACE:
            link = self._predicates(fact, found.links, subject >= MATCH)[0]
            return [
                (Verdict.SUPPORTS, np.minimum(subject, link), False),
                (Verdict.EXCLUDES, -link, False),
            ]
        target = self._row(fact.target)[found.targets]
        ends = np.minimum(subject, target)
        if fact.kind == Kind.PAIR:
            return [(Verdict.SUPPORTS, ends, False)]

        turned = np.minimum(
            self._row(fact.subject)[found.targets], self._row(fact.target)[found.subjects]
        )
        misplaced = np.maximum(
            np.minimum(self._rival(fact.subject, found.subjects), target * (target >= MATCH)),
            np.minimum(self._rival(fact.target, found.targets), subject * (subject >= MATCH)),
        )
        replaced = (ends < 0) & (np.maximum(subject, target) >= MATCH)
        wanted = (ends > 0) | (turned > 0) | (misplaced > 0) | replaced
        forward, backward = self._predicates(fact, found.links, wanted)
        # "Man chases boy" fits "boy chases man" a little as it stands, and better turned round.
        ends, turned = ends * (ends >= turned), turned * (turned >= ends)
        return [
            (Verdict.SUPPORTS, np.minimum(ends, forward), False),
            (Verdict.SUPPORTS, np.minimum(turned, backward), True),
            (Verdict.EXCLUDES, np.minimum(ends, -forward) * (ends >= MATCH), False),
            (Verdict.SWAPS, np.minimum(turned, -backward) * (turned > ends), True),
            (Verdict.REPLACES, forward * (replaced & (forward >= MATCH)), False),
            # Only deeds: parsers differ too often over which object a place belongs to.
            (Verdict.SWAPS, misplaced * (forward >= MATCH) * is_action(fact.link), False),
        ]

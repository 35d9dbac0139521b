"""What speaks for and against each candidate, as features from 0 to 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sgret.index.extract import Extract
from sgret.index.postings import Ints
from sgret.parsing.lexicon.lemmas import is_english
from sgret.parsing.meaning.facts import Kind
from sgret.retrieval import binding
from sgret.retrieval.assignment import assign
from sgret.retrieval.matching import Links, Matcher, Verdict
from sgret.retrieval.query import Query
from sgret.retrieval.similarity import MATCH
from sgret.retrieval.text_scores import Cosines, Scores, cosines

# The matched share of each kind of fact.
_SHARES = {
    "words": Kind.WORD,
    "word_pairs": Kind.PAIR,
    "places": Kind.PLACE,
    "objects": Kind.OBJECT,
    "attributes": Kind.ATTRIBUTE,
    "counts": Kind.COUNT,
    "relations": Kind.RELATION,
}
# The contradicted share.
_CONFLICTS = {
    "other_word": (Verdict.EXCLUDES, Kind.WORD),
    "other_place": (Verdict.EXCLUDES, Kind.PLACE),
    "other_object": (Verdict.EXCLUDES, Kind.OBJECT),
    "other_attribute": (Verdict.EXCLUDES, Kind.ATTRIBUTE),
    "other_count": (Verdict.EXCLUDES, Kind.COUNT),
    "other_relation": (Verdict.EXCLUDES, Kind.RELATION),
    "replaced_end": (Verdict.REPLACES, Kind.RELATION),
    "swapped_attribute": (Verdict.SWAPS, Kind.ATTRIBUTE),
    "swapped_count": (Verdict.SWAPS, Kind.COUNT),
    "swapped_roles": (Verdict.SWAPS, Kind.RELATION),
}
_BINDING = ("one_description", "one_object", "one_region")
FOR = ("pooled_cosine", "blended_cosine", "bm25", *_SHARES, "every_fact", *_BINDING)
AGAINST = (*_CONFLICTS, "denied")

# With no word in common, an image is still a hit if its descriptions come this near.
_LIKE_MEANING = 0.4


@dataclass(frozen=True)
class Evidence:
    """One row for each candidate. A link's `image` is a place in the extract."""

    extract: Extract
    nearest: Ints  # The sentence that is nearest in meaning.
    features: Scores  # The columns are FOR, then AGAINST.
    ideal: Scores  # The features of an image that says just what the query says.
    matches: Links  # One to one.
    conflicts: Links  # With the query's facts that found no match.
    holds: NDArray[np.bool_]  # By fact: a match, or for a denied fact, nothing against it.
    complete: NDArray[np.bool_]  # Has every fact that the query asserts, and none that it denies.
    relevant: NDArray[np.bool_]  # Has a word or a fact of the query, or a like meaning.

    def links_of(self, image: int) -> list[Links]:
        """Return one image's matches and its conflicts."""
        return [
            links[order[starts[image] : starts[image + 1]]] for links, order, starts in self._runs
        ]

    @cached_property
    def _runs(self) -> list[tuple[Links, Ints, Ints]]:
        runs = []
        for links in (self.matches, self.conflicts):
            order = np.argsort(links["image"], kind="stable")
            runs.append(
                (links, order, links["image"][order].searchsorted(range(len(self.extract) + 1)))
            )
        return runs


class Examiner:
    """Gathers the evidence on one query about the images of an extract."""

    def __init__(self, query: Query, extract: Extract) -> None:
        self._query, self._extract = query, extract
        self._negated = np.array([fact.negated for fact in query.facts], bool)
        self._english = any(is_english(term) for term in query.term_vectors)
        # The graph's facts share one total weight, and each other kind has its own.
        groups = np.minimum(query.kinds, Kind.OBJECT)
        self._shares = query.weights / np.bincount(groups, query.weights)[groups]
        self._stated = query.kinds >= Kind.OBJECT
        self._required = [at for at in query.shown if not query.facts[at].negated]

    def examine(self, bm25: Scores) -> Evidence:
        """Return the evidence, given each image's BM25. Its row does not depend on the others."""
        query, extract, size = self._query, self._extract, len(self._extract)
        links = Matcher(query, extract).links()
        support = links[links["verdict"] == Verdict.SUPPORTS]
        together, preference = binding.in_one_description(
            support, self._shares * self._stated, extract
        )
        matches = assign(support, preference)
        matched = np.zeros((size, len(query.facts)))
        matched[matches["image"], matches["asked"]] = matches["strength"]

        conflicts = links[links["verdict"] != Verdict.SUPPORTS]
        unanswered = matched[conflicts["image"], conflicts["asked"]] < MATCH
        spare = ~np.isin(conflicts["row"], support["row"][support["strength"] >= MATCH])
        # What the query denies is not made good by another description that denies it too.
        denial = conflicts["verdict"] == Verdict.DENIES
        conflicts = conflicts[(unanswered & (spare | denial)) | self._negated[conflicts["asked"]]]

        weakest = matched[:, self._required].min(axis=1, initial=1)
        near = cosines(query.vector, extract.sentence_vectors, extract.sentence_images)
        one_object = binding.about_one_object(support, query, extract)
        shares = {name: self._shares * (query.kinds == kind) for name, kind in _SHARES.items()}
        columns = {
            "pooled_cosine": near.pooled,
            "blended_cosine": near.blended,
            "bm25": bm25,
            **{name: (matched * share).sum(axis=1) for name, share in shares.items()},
            "every_fact": weakest * (weakest >= MATCH),
            "one_description": together,
            "one_object": np.zeros(size) if one_object is None else one_object,
            "one_region": self._one_region(support, near),
            **self._against(conflicts, near, size),
        }
        ideal = dict.fromkeys(FOR, 1.0) | {name: share.sum() for name, share in shares.items()}
        ideal["one_object"] = float(one_object is not None)
        holds = (matched >= MATCH) | self._negated
        denials = conflicts[conflicts["verdict"] == Verdict.DENIES]
        holds[denials["image"], denials["asked"]] = False
        return Evidence(
            extract,
            near.nearest,
            np.column_stack([columns[name] for name in FOR + AGAINST]),
            np.array([ideal.get(name, 0.0) for name in FOR + AGAINST]),
            matches,
            conflicts,
            holds,
            complete=(weakest >= MATCH) & (columns["denied"] == 0),
            relevant=(matched >= MATCH).any(axis=1)
            | (columns["bm25"] > 0)
            | ((near.pooled >= _LIKE_MEANING) & self._english),
        )

    def _one_region(self, support: Links, near: Cosines) -> Scores:
        sentences = self._extract.facts["sentence"][support["row"]]
        words = self._query.kinds == Kind.WORD
        at = np.flatnonzero(words[support["asked"]])
        asked = support["asked"][at]
        said = np.zeros((len(near.attention), np.count_nonzero(words)))
        cells = sentences[at], (np.cumsum(words) - 1)[asked]
        np.maximum.at(said, cells, support["strength"][at] * self._shares[asked])
        return binding.around_one_object(support, sentences, said, self._query, self._extract)

    def _against(self, conflicts: Links, near: Cosines, size: int) -> dict[str, Scores]:
        """A conflict counts as far as its sentence is the one that makes the image look right."""
        kinds = self._query.kinds
        conflicts = conflicts[np.argsort(-conflicts["strength"], kind="stable")]
        sentences = self._extract.facts["sentence"][conflicts["row"]].astype(np.int64)
        keys = (sentences * len(kinds) + conflicts["asked"]) * len(Verdict) + conflicts["verdict"]
        strongest = np.unique(keys, return_index=True)[1]
        conflicts = conflicts[strongest]
        weighted = conflicts["strength"] * near.attention[sentences[strongest]]
        claims = int(np.count_nonzero(kinds > Kind.OBJECT))
        columns: dict[str, Scores] = {}
        for name, (verdict, kind) in _CONFLICTS.items():
            chosen = (conflicts["verdict"] == verdict) & (kinds[conflicts["asked"]] == kind)
            total = np.bincount(conflicts["image"], weighted * chosen, size)
            columns[name] = total / max(claims, int(np.count_nonzero(kinds == kind)), 1)
        denials = conflicts[conflicts["verdict"] == Verdict.DENIES]
        columns["denied"] = binding.best_by_image(denials["image"], denials["strength"], size)
        return columns

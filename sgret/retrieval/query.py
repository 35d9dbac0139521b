"""A query as the rankers need it."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sgret.errors import InputError
from sgret.index.catalog import Catalog
from sgret.index.encoder import Floats
from sgret.index.keys import stem, word_key
from sgret.parsing.graph import SceneGraph, Tuple, write_fields
from sgret.parsing.lexicon.lemmas import lemma_tuples, phrase_lemma
from sgret.parsing.meaning.facts import Fact, Kind
from sgret.parsing.meaning.reading import Reading

# As if every collection had this many more images, so that in a small one no word is common.
_UNSEEN_IMAGES = 20


@dataclass(frozen=True)
class Query:
    """Facts with their weights, and vectors of the whole and of each term."""

    tuples: list[Tuple]
    facts: list[Fact]
    kinds: NDArray[np.int64]
    weights: NDArray[np.float64]
    vector: Floats
    term_vectors: dict[str, Floats]

    @cached_property
    def shown(self) -> list[int]:
        """The places of the graph's facts, and of the words that are in none of them."""
        stated = [at for at, fact in enumerate(self.facts) if fact.kind >= Kind.OBJECT]
        return stated + self.further_words(stated, range(len(self.facts)))

    @property
    def word_keys(self) -> list[str]:
        """The posting keys of its words."""
        return [word_key(fact) for fact in self.facts if fact.kind == Kind.WORD]

    def places(self, facts: Sequence[Tuple]) -> list[int]:
        """Return where some of the shown facts are."""
        known = {self.facts[at].shown(): at for at in reversed(self.shown)}
        for lacking in (fields for fields in facts if tuple(fields) not in known):
            raise InputError(
                f"The query has no fact `{write_fields([lacking])}`, "
                f"only `{write_fields(reversed(known))}`."
            )
        return [known[tuple(fields)] for fields in facts]

    def further_words(self, stated: Iterable[int], places: Iterable[int]) -> list[int]:
        """Return those `places` that are words, and in none of the `stated` facts."""

        def roots(words: str) -> set[str]:
            return {root for word in words.split() for root in (stem(word), phrase_lemma(word))}

        covered = roots(" ".join(field for at in stated for field in self.facts[at].fields()))
        words = (at for at in places if self.kinds[at] == Kind.WORD)
        return [at for at in words if covered.isdisjoint(roots(self.facts[at].subject))]


def rarity(catalog: Catalog, key: str) -> float:
    """Return BM25's inverse document frequency of a word's key."""
    return math.log((catalog.size + _UNSEEN_IMAGES + 1) / (len(catalog.words(key)[0]) + 0.5))


def _salience(catalog: Catalog, key: str) -> float:
    """Return a word's rarity, more so if whoever describes its images tends to use it too.

    Several descriptions of one picture repeat "giraffe", but seldom "beautiful".
    """
    counts = catalog.words(key)[1]
    repeated = max((counts[counts > 1].sum() + 1) / (counts.sum() + 3), 0.1)
    return max(rarity(catalog, key) + math.log(repeated / (1 - repeated)), 0.5) ** 2


def prepare(
    graphs: Sequence[SceneGraph],
    readings: Sequence[Sequence[Reading]],
    catalog: Catalog,
    encode: Callable[[Sequence[str]], Floats],
) -> list[Query]:
    """Make a query of each graph and its sentences' readings. A fact weighs as its rarest word."""
    facts = [list(dict.fromkeys(f for reading in each for f in reading.facts)) for each in readings]
    terms = dict.fromkeys(term for each in facts for fact in each for term in fact.terms())
    vectors = {t: found for t in terms if (found := catalog.term_vector(t)) is not None}
    new = [term for term in terms if term not in vectors]
    encoded = encode([". ".join(reading.gist for reading in each) for each in readings] + new)
    vectors |= zip(new, encoded[len(readings) :], strict=True)
    rarities = {term: max(rarity(catalog, stem(word)) for word in term.split()) for term in terms}

    def weight(fact: Fact) -> float:
        if fact.kind == Kind.WORD:
            return _salience(catalog, stem(fact.subject))
        return max(rarities[term] for term in fact.terms())

    return [
        Query(
            lemma_tuples(graph),
            each,
            np.array([fact.kind for fact in each], np.int64),
            np.array([weight(fact) for fact in each]),
            vector,
            {term: vectors[term] for fact in each for term in fact.terms()},
        )
        for graph, each, vector in zip(graphs, facts, encoded, strict=False)
    ]

"""The keys of the posting lists."""

from functools import lru_cache

import Stemmer

from sgret.parsing.graph import Tuple
from sgret.parsing.meaning.facts import Fact


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """Return a word's Snowball stem."""
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def word_key(fact: Fact) -> str:
    """Return the posting key of a word; a denied word has its own."""
    return "-" * fact.negated + stem(fact.subject)


def tuple_key(lemmas: Tuple) -> str:
    """Return the posting key of a lemmatised tuple."""
    return "\t".join(lemmas)

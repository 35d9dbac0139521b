"""Noticing a query that is not English, or has words that nothing is described by."""

from typing import NamedTuple

from sgret.index.catalog import Catalog
from sgret.index.keys import stem
from sgret.parsing.lexicon.lemmas import is_english, singular
from sgret.parsing.lexicon.words import FUNCTION_WORDS, word_set, words
from sgret.parsing.text import fold

# Articles and prepositions of other languages in the Latin script.
_FOREIGN = word_set(
    """le la les un une des du de et sur dans avec sous au aux el los las una unos con del en por
    sobre der die das ein eine einem einer einen dem den und mit auf im il uno di che sul sulla su
    um uma em com na da een het op met och ett pa med bir ve yang dan"""
)
_SHARED = word_set("a an in on do me as was we is am i to of are")  # Words of others too.
_LISTED_WORDS = 5


class Caution(NamedTuple):
    note: str | None = None
    hopeless: bool = False  # Any hit would be by chance.


def caution(typed: str, mended: str, catalog: Catalog) -> Caution:
    """Judge a query by its words, before and after its typos were mended."""

    def indexed(word: str) -> bool:
        return any(len(catalog.words(denied + stem(singular(word)))[0]) for denied in ("", "-"))

    said = [word for word in words(fold(typed)) if word.isalpha() and word not in _SHARED]
    other = [word for word in said if word in _FOREIGN or not is_english(word)]
    known = [word for word in other if word not in _FOREIGN and indexed(word)]
    strange = [word for word in other if word not in known]
    left = set(words(fold(mended)))
    unknown = [word for word in dict.fromkeys(strange) if word in left and word not in _FOREIGN]
    signs = len(strange) > 1 and (unknown or not _FOREIGN.isdisjoint(strange))
    if signs and 2 * len(strange) >= len(said) and FUNCTION_WORDS.isdisjoint(said):
        return Caution(
            "The query does not look like English. sgret reads only English: try a translation.",
            not known,
        )
    if not unknown:
        return Caution()
    listed = ", ".join(f'"{word[:40]}"' for word in unknown[:_LISTED_WORDS])
    return Caution(f"No description has {listed}, nor does the English dictionary.")

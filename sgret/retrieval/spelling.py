"""Tidying a typed query: small typos, and words that only ask for pictures."""

import re

from sgret.index.tables import Tables, stem
from sgret.parsing.lexicon.lemmas import is_english, singular
from sgret.parsing.text import fold

_MIN_LETTERS = 3
_TWO_EDITS_FROM = 9
_REQUEST = re.compile(
    r"\s*(?:(?:show me|find me|find|search for|any|all|some|an?) )*"
    r"(?:photo|photograph|picture|pic|image)s? of (?=\w)",
    re.IGNORECASE,
)


def correct(text: str, tables: Tables) -> str:
    """Drop a leading "photos of", and mend each word that is neither English nor indexed.

    Such a word becomes the nearest indexed one. That may be one edit away, or two if the word is
    long. Of several, the commonest is taken.
    """

    def frequency(word: str) -> int:
        return len(tables.words.get(stem(singular(word)))[0])

    def mend(found: re.Match[str]) -> str:
        word = fold(found[0])
        if len(word) < _MIN_LETTERS or not word.isascii() or is_english(word) or frequency(word):
            return found[0]
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        options = [
            (edits + (word[0] != term[0]), -frequency(term), term + ending)
            for base, ending in dict.fromkeys(
                [(word, ""), (singular(word), word[len(singular(word)) :])]
            )
            for term, edits, _ in process.extract(
                base,
                tables.terms,
                scorer=OSA.distance,
                score_cutoff=1 + (len(word) >= _TWO_EDITS_FROM),
                limit=None,
            )
            if term.isalpha() and frequency(term) and (len(word) > 4 or word[0] == term[0])
        ]
        return min(options)[2] if options else found[0]

    if request := _REQUEST.match(text):
        text = text[request.end() :]
    return re.sub(r"(?<![\w'’-])[^\W\d_]+(?![\w'’-])", mend, text)

"""Tidying a typed query: small typos, and words that only ask for pictures."""

import re

from sgret.index.catalog import Catalog
from sgret.index.keys import stem
from sgret.parsing.lexicon.lemmas import is_english, singular
from sgret.parsing.text import fold

_MIN_LETTERS, _SHORT, _TWO_EDITS_FROM = 3, 4, 7
# Descriptions have typos too: a word in so few images gives way to a neighbour this much commoner.
_RARE, _COMMONER = 3, 15
_REQUEST = re.compile(
    r"\s*(?:(?:show me|find me|search for) )?"
    r"(?:(?:(?:find|any|all|some|an?) )*(?:photo|photograph|picture|pic|image)s? of )?(?=\w)",
    re.IGNORECASE,
)


def correct(text: str, catalog: Catalog) -> str:
    """Drop a leading "show me" or "photos of", and mend words that are not English."""
    if (request := _REQUEST.match(text)) and request[0].strip():
        text = text[request.end() :]
    words = r"(?<![\w'’-])[^\W\d_]+(?![\w'’-])"

    def mend(found: re.Match[str]) -> str:
        return _mended(fold(found[0]), catalog, last=found.end() == len(text)) or found[0]

    return re.sub(words, mend, text)


def _mended(word: str, catalog: Catalog, last: bool) -> str | None:
    """Return the nearest indexed word, and of several the commonest; None to leave `word` be.

    The `last` word may be one that is still being typed.
    """
    if len(word) < _MIN_LETTERS or not (word.isascii() and word.isalpha()) or is_english(word):
        return None
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    def frequency(term: str) -> int:
        return 0 if catalog.term_vector(term) is None else len(catalog.words(stem(term))[0])

    base = singular(word)
    if (own := frequency(base)) > _RARE or (own and len(word) <= _SHORT):
        return None
    options = [
        (edits + (form[0] != term[0]), -frequency(term), term + word[len(form) :])
        for form in {word, base}
        for term, edits, _ in process.extract(
            form,
            catalog.terms,
            scorer=OSA.distance,
            processor=lambda spelling: spelling.replace("ph", "f"),
            score_cutoff=1 + (len(word) >= _TWO_EDITS_FROM and not own),
            limit=None,
        )
        if term.isalpha() and frequency(term) > _COMMONER * own and _plausible(form, term, edits)
    ]
    if last and not own:
        begun = (term for term in catalog.terms if term.startswith(word) and term.isalpha())
        options += [(1 + (len(t) > len(word) + 1), -n, t) for t in begun if (n := frequency(t))]
    return min(options)[2] if options else None


def _plausible(typed: str, meant: str, edits: int) -> bool:
    """Most short words are one letter from another, so "vape" is no slip for "vase"."""
    if len(typed) <= _SHORT:
        return typed[0] == meant[0] and set(typed) <= set(meant)
    return edits < 2 or (typed[0] == meant[0] and len(set(typed) ^ set(meant)) <= 2)

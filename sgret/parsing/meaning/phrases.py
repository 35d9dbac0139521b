"""Structure read straight from word order, which holds where the parser slips."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sgret.parsing.lexicon.words import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    IDIOMS,
    PAUSES,
    PLACED,
    PREPOSITIONS,
    word_set,
)
from sgret.parsing.meaning.facts import Fact, Kind, term
from sgret.parsing.meaning.negation import noun_phrases

_SILENT = DETERMINERS | AUXILIARIES | PLACED | word_set("that who which")
_PLACE_WORDS = word_set("top front left right side middle center close adjacent nearby far away")
# These name no place by themselves: "a bowl of soup".
_VAGUE = word_set("of for to by about")


def word_pairs(tokens: Sequence[str]) -> Iterator[Fact]:
    """Yield neighbouring content words, across articles and auxiliaries.

    >>> [fact.fields() for fact in word_pairs("an old man is riding a horse in snow".split())]
    [('old', 'man'), ('man', 'riding'), ('riding', 'horse')]
    """
    for first, second in pairwise(token for token in tokens if token not in _SILENT):
        if is_content(first) and is_content(second):
            yield Fact(Kind.PAIR, term(first), "", term(second))


def is_content(token: str) -> bool:
    """Say whether a token is neither a function word nor punctuation."""
    return token not in FUNCTION_WORDS and token not in PAUSES


def places(tokens: Sequence[str]) -> Iterator[Fact]:
    """Yield each prepositional phrase, whatever it belongs to.

    >>> [fact.fields() for fact in places("a cat on top of a red car".split())]
    [('car', 'on top of')]
    """
    run: list[str] = []
    for at, token in enumerate(tokens):
        leads_on = PREPOSITIONS.intersection(tokens[at + 1 : at + 2]) or token == "nearby"
        if token in PREPOSITIONS or (token in _PLACE_WORDS and leads_on):
            run.append(token)
        elif token not in DETERMINERS:
            if not _VAGUE.issuperset(run) and (phrase := noun_phrases(tokens, at)):
                yield Fact(Kind.PLACE, term(tokens[phrase[-1]]), " ".join(run))
            run = []


def content_words(tokens: Sequence[str]) -> Iterator[Fact]:
    """Yield each content word, with a compound in place of a last word that would mislead.

    >>> [fact.subject for fact in content_words("a hot dog on a park bench".split())]
    ['hot', 'hot dog', 'park', 'bench']
    """
    for before, token in pairwise(["", *tokens]):
        if is_content(token):
            yield Fact(Kind.WORD, idiom(before, token) or term(token))


def idiom(first: str, second: str) -> str | None:
    """Return the compound of two words if it is no kind of the second."""
    compound = f"{first} {term(second)}"
    return compound if compound in IDIOMS else None

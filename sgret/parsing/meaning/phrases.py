"""Structure read straight from word order, which holds where the parser slips."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sgret.parsing.lexicon.lemmas import singular, verb
from sgret.parsing.lexicon.words import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PREPOSITIONS,
    word_set,
)
from sgret.parsing.meaning.facts import STAYING, Fact, Kind, head, term
from sgret.parsing.meaning.negation import noun_phrases

_SILENT = DETERMINERS | AUXILIARIES | word_set("that who which positioned placed located situated")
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
    return token not in FUNCTION_WORDS and token not in ",;:.!?"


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


def oriented(fact: Fact, tokens: Sequence[str]) -> Fact:
    """Turn a relation round if the text plainly has it the other way.

    >>> wrong = Fact(Kind.RELATION, "cart", "pull", "ox")
    >>> oriented(wrong, "a cart pulled by an ox".split()).fields()
    ('ox', 'pull', 'cart')
    """
    if fact.kind != Kind.RELATION:
        return fact
    cues = set(fact.link.split()) & {"left", "right", "front", "behind", "above", "under"}
    found = [
        at
        for at, token in enumerate(tokens[:-1])
        if token in cues or (fact.link not in STAYING and verb(token) == fact.link)
    ]
    if len(found) != 1:
        return fact
    at = found[0]
    active = bool(cues) or tokens[at].endswith("ing")
    if not active and (tokens[at + 1] != "by" or tokens[at].endswith("s")):
        return fact
    before, after = (
        {singular(token) for token in part} for part in (tokens[:at], tokens[at + 1 :])
    )
    first, second = (fact.target, fact.subject) if active else (fact.subject, fact.target)
    # In "a house with a car behind it", the target rightly comes before the cue.
    if head(first) in before - after and head(second) in after - before and "it" not in after:
        return fact._replace(subject=fact.target, target=fact.subject)
    return fact

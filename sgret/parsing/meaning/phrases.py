"""Structure read straight from word order, which holds where the parser slips."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.lemmas import singular, verb
from sgret.parsing.lexicon.words import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    PLACED,
    PREPOSITIONS,
    word_set,
)
from sgret.parsing.meaning.facts import STAYING, Fact, Kind, head, term
from sgret.parsing.meaning.negation import noun_phrases

_SILENT = DETERMINERS | AUXILIARIES | PLACED | word_set("that who which")
_PLACE_WORDS = word_set("top front left right side middle center close adjacent nearby far away")
_DIRECTIONS = word_set("left right front behind above over under below beneath underneath")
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
    cues = set(fact.link.split()) & _DIRECTIONS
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


def reattached(fact: Fact, stated: Sequence[Fact], tokens: Sequence[str]) -> Fact:
    """Give one person's deed to another, if the text has it right after that other.

    >>> facts = [Fact(Kind.OBJECT, "man"), Fact(Kind.RELATION, "woman", "ride", "bike")]
    >>> reattached(facts[1], facts, "a woman beside a man riding a bike".split()).fields()
    ('man', 'ride', 'bike')
    """
    if fact.kind != Kind.RELATION or not _is_person(head(fact.subject)):
        return fact
    action = fact.link.partition(" ")[0]
    spoken = pairwise(token for token in tokens if token not in ("who", "that", "is", "are"))
    doers = [singular(a) for a, b in spoken if b.endswith("ing") and verb(b) == action]
    if len(doers) != 1 or doers[0] in (head(fact.subject), head(fact.target)):
        return fact
    named = (f.subject for f in stated if head(f.subject) == doers[0] and _is_person(doers[0]))
    # "A man and a woman riding" is said of both.
    return fact if "and" in tokens else fact._replace(subject=next(named, fact.subject))


def _is_person(noun: str) -> bool:
    found = wordnet.word(noun, "n")
    return noun == "person" or bool(
        found and wordnet.sense(found.senses[0]).topic == wordnet.PEOPLE
    )


def with_first_place(stated: Sequence[Fact], tokens: Sequence[str]) -> list[Fact]:
    """Add the relation of "NOUN ... PREPOSITION NOUN" if the graph has lost it.

    >>> with_first_place([], "salt left of the pepper".split())[-1].fields()
    ('salt', 'left of', 'pepper')
    """
    place, opening = next(places(tokens), None), noun_phrases(tokens, 0)
    if not place or not opening:
        return list(stated)
    relations = [fact for fact in stated if fact.kind == Kind.RELATION]
    directed = any(_DIRECTIONS.intersection(fact.link.split()) for fact in relations)
    names = {head(fact.subject): fact.subject for fact in stated if fact.kind == Kind.OBJECT}
    ends = [names.get(noun, noun) for noun in (term(tokens[opening[-1]]), place.subject)]
    lost = not relations or (_DIRECTIONS.intersection(place.link.split()) and not directed)
    if not lost or ends[0] == ends[1] or "and" in tokens:
        return list(stated)
    kept = [fact for fact in stated if {fact.subject, fact.target} != set(ends)]
    objects = [Fact(Kind.OBJECT, name) for name in ends]
    return [*kept, *objects, Fact(Kind.RELATION, ends[0], place.link, ends[1])]

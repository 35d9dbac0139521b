"""Mending a graph's facts where the text or the AMR plainly says otherwise."""

from collections.abc import Sequence
from itertools import pairwise

from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.lemmas import singular, verb
from sgret.parsing.lexicon.words import PREPOSITIONS, word_set
from sgret.parsing.meaning.amr_notes import AmrNotes
from sgret.parsing.meaning.facts import STAYING, Fact, Kind, head, term
from sgret.parsing.meaning.grounding import grounded
from sgret.parsing.meaning.negation import noun_phrases
from sgret.parsing.meaning.phrases import idiom, places

_DIRECTIONS = word_set("left right front behind above over under below beneath underneath")


def repaired(
    stated: Sequence[Fact], tokens: Sequence[str], notes: AmrNotes, denies: bool
) -> list[Fact]:
    """Return the facts after every repair. None is added to a sentence that `denies` something."""
    facts = grounded(_with_idioms(stated, tokens), tokens)
    facts = [_reattached(_oriented(f, tokens), facts, tokens) for f in facts if _sound(f, tokens)]
    if not denies:
        facts = _with_first_place(_with_deeds(facts, tokens, notes), tokens)
    # A graph has to call a lone "red" or "running" an object; its word says it better.
    return [] if len(facts) == 1 and not _is_noun(head(facts[0].subject)) else facts


def _sound(fact: Fact, tokens: Sequence[str]) -> bool:
    """Refuse what is said of itself, and the "next to" that the parser puts for "and"."""
    if fact.subject in (fact.link, fact.target):
        return False
    return fact.link != "next to" or not PREPOSITIONS.isdisjoint(tokens) or "and" not in tokens


def _is_noun(word: str) -> bool:
    thing, quality = wordnet.word(word, "n"), wordnet.word(word, "a")
    action = wordnet.word(verb(word) or "", "v") if word.endswith(("ing", "ed")) else None
    return all(
        not other or (thing and 3 * thing.count >= other.count) for other in (quality, action)
    )


def _with_idioms(stated: Sequence[Fact], tokens: Sequence[str]) -> list[Fact]:
    """Make one object of a dog that is hot, and of a bear that is teddy."""
    facts = list(stated)
    for first, second in pairwise(tokens):
        noun = term(second)
        if (whole := idiom(first, second)) and sum(term(token) == noun for token in tokens) == 1:
            facts = [
                f.renamed({noun: whole}) for f in facts if (f.subject, f.link) != (noun, first)
            ]
    return facts


def _with_deeds(stated: Sequence[Fact], tokens: Sequence[str], notes: AmrNotes) -> list[Fact]:
    """Add the AMR's agent, verb and patient if the text has them so and the graph no relation.

    >>> notes = AmrNotes(deeds=[("truck", "tow", "car")])
    >>> _with_deeds([], "truck towing a car".split(), notes)[-1].fields()
    ('truck', 'tow', 'car')
    """
    if any(fact.kind == Kind.RELATION for fact in stated):
        return list(stated)
    nouns = [singular(token) for token in tokens]
    for agent, action, patient in notes.deeds:
        for at in (at for at, token in enumerate(tokens) if verb(token) == action):
            if agent in nouns[:at] and patient in (nouns[n] for n in noun_phrases(tokens, at + 1)):
                kept = [f for f in stated if f.link != patient and verb(f.link) != action]
                ends = [Fact(Kind.OBJECT, noun) for noun in (agent, patient)]
                return [*kept, *ends, Fact(Kind.RELATION, agent, action, patient)]
    return list(stated)


def _oriented(fact: Fact, tokens: Sequence[str]) -> Fact:
    """Turn a relation round if the text plainly has it the other way.

    >>> wrong = Fact(Kind.RELATION, "cart", "pull", "ox")
    >>> _oriented(wrong, "a cart pulled by an ox".split()).fields()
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


def _reattached(fact: Fact, stated: Sequence[Fact], tokens: Sequence[str]) -> Fact:
    """Give one person's deed to another, if the text has it right after that other.

    >>> facts = [Fact(Kind.OBJECT, "man"), Fact(Kind.RELATION, "woman", "ride", "bike")]
    >>> _reattached(facts[1], facts, "a woman beside a man riding a bike".split()).fields()
    ('man', 'ride', 'bike')
    """
    if fact.kind != Kind.RELATION or not _is_person(head(fact.subject)):
        return fact
    action = fact.action()
    spoken = pairwise(token for token in tokens if token not in ("who", "that", "is", "are"))
    doers = [singular(a) for a, b in spoken if b.endswith("ing") and verb(b) == action]
    if len(doers) != 1 or doers[0] in (head(fact.subject), head(fact.target)):
        return fact
    named = (f.subject for f in stated if head(f.subject) == doers[0] and _is_person(doers[0]))
    # "A man and a woman riding" is said of both.
    return fact if "and" in tokens else fact._replace(subject=next(named, fact.subject))


def _is_person(noun: str) -> bool:
    found = wordnet.word(noun, "n")
    return noun == "person" or bool(found and found.topic() == wordnet.PEOPLE)


def _with_first_place(stated: Sequence[Fact], tokens: Sequence[str]) -> list[Fact]:
    """Add the relation of "NOUN ... PREPOSITION NOUN" if the graph has lost it.

    >>> _with_first_place([], "salt left of the pepper".split())[-1].fields()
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

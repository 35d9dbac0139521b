"""Which words of a sentence are denied.

The AMR's `:polarity -` names the concept. A parser can hang it on the wrong node, so it
counts only inside the clause that a negating word opens, and that word decides the rest.
"""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass, field

from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.lemmas import singular, verb
from sgret.parsing.lexicon.words import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    FUNCTION_WORDS,
    PAUSES,
    PREPOSITIONS,
    word_set,
)
from sgret.parsing.meaning.facts import POSSESSING

_ABSENT = word_set("no without neither sans minus lacking lacks except excluding 0")
_ABSENT_OF = word_set("free devoid empty clear")
_NOT = word_set("not n't never")
_QUOTING = word_set("says say saying reads read reading marked labeled labelled")
_NOTICES = word_set("sign signs zone area symbol notice")
_IDIOMS = word_set("only just far")
_FILLERS = DETERMINERS | AUXILIARIES | word_set("very even yet longer quite really 1 one")


@dataclass(slots=True)
class Denials:
    """Places in a list of words."""

    things: set[int] = field(default_factory=set)  # Noun phrases that are absent.
    links: set[int] = field(default_factory=set)  # Verbs, prepositions and qualities that fail.
    scope: set[int] = field(default_factory=set)  # These, the negating words, and all between.

    def heads(self) -> set[int]:
        """Return the last word of each absent thing, and the links that deny nothing further."""
        nouns = {at for at in self.things if at + 1 not in self.things}
        return nouns | {at for at in self.links if at + 1 not in self.scope}


def with_plain_negation(text: str) -> str:
    """Rewrite the denials of folded text that take several words, or hide a noun.

    >>> with_plain_negation("nobody on a pier, fruit other than figs")
    'no person on a pier, fruit without figs'
    """
    text = re.sub(r"\b(nobody|no[ -]one)\b", "no person", text)
    return re.sub(r"\b(other than|instead of|apart from|except for)\b", "without", text)


def find_denials(tokens: Sequence[str], negative_concepts: Set[str] = frozenset()) -> Denials:
    """Find what words and punctuation deny, given the concepts that the AMR negates.

    >>> tokens = "a man without a hat or tie is not sitting on a bench".split()
    >>> found = find_denials(tokens)
    >>> [tokens[at] for at in sorted(found.things)], [tokens[at] for at in found.links]
    (['hat', 'tie'], ['sitting'])
    """
    found = Denials()
    for at, token in enumerate(tokens):
        after = tokens[at + 1] if at + 1 < len(tokens) else ""
        if at in found.scope or _QUOTING.intersection(tokens[max(at - 2, 0) : at]):
            continue
        if token == "no" and (after == "." or after.isdigit()):  # "Bus no. 53"
            continue
        things: list[int] = []
        links: list[int] = []
        if token in _NOT or (token, after) == ("no", "longer"):
            links, things = _denied_link(tokens, at + 1, negative_concepts)
        elif token == "without" and _is_participle(after) and verb(after) in POSSESSING:
            links, things = [at + 1], noun_phrases(tokens, at + 2)
        elif token in _ABSENT or (token == "missing" and after in DETERMINERS):
            things = noun_phrases(tokens, at + 1)
        elif token in _ABSENT_OF and after == "of":
            things = noun_phrases(tokens, at + 2)
        if not (denied := links + things) or after in _IDIOMS:
            continue
        # "A no parking sign" and "a do not enter sign" are names.
        if _NOTICES.intersection(tokens[at + 2 : max(denied) + 2]) and (
            _is_participle(after) or links or tokens[max(at - 1, 0)] in DETERMINERS
        ):
            continue
        found.things.update(things)
        found.links.update(links)
        start = at - 1 if at and tokens[at - 1] in AUXILIARIES | {"with", "has", "have"} else at
        found.scope.update(range(start, max(denied) + 1))
    return found


def lacked(word: str) -> str | None:
    """Return the thing that a word in `-less` or `-free` denies.

    >>> lacked("shirtless"), lacked("endless")
    ('shirt', None)
    """
    base = word.removesuffix("less").removesuffix("-free")
    if base != word and base not in ("end", "top", "stain") and wordnet.word(base, "n"):
        return base
    return None


def _is_participle(token: str) -> bool:
    return token.endswith(("ing", "ed")) and verb(token) not in (None, token)


def _is_verb(token: str) -> bool:
    """Say whether a word after a noun starts a predicate, rather than ends a compound."""
    action = wordnet.word(verb(token) or "", "v")
    thing = wordnet.word(singular(token), "n")
    return action is not None and action.count > (2 * thing.count if thing else -1)


def _denied_link(
    tokens: Sequence[str], start: int, negative_concepts: Set[str]
) -> tuple[list[int], list[int]]:
    clause = []
    for at in range(start, len(tokens)):
        if tokens[at] in CONJUNCTIONS or tokens[at] in PAUSES:
            break
        if tokens[at] not in _FILLERS and not tokens[at].endswith("ly"):
            clause.append(at)
    if not clause:
        return [], []
    first = clause[0]
    if DETERMINERS.union("1").intersection(tokens[start:first]):  # "not a cloud in the sky"
        return [], noun_phrases(tokens, start)
    named = [at for at in clause[:2] if (verb(tokens[at]) or tokens[at]) in negative_concepts]
    link = named[0] if named else first
    if (verb(tokens[link]) or tokens[link]) in POSSESSING:
        return [link], noun_phrases(tokens, link + 1)
    return sorted({first, link}), []


def noun_phrases(tokens: Sequence[str], start: int) -> list[int]:
    """Return the content words of the noun phrase at `start`, and of those listed with it."""
    found: list[int] = []
    for at in range(start, len(tokens)):
        token, rest = tokens[at], tokens[at + 1 : at + 8]
        if token in ("or", "nor") or token in DETERMINERS:
            continue
        if token == "and" and found and _is_bare_noun(rest):
            continue
        if token == "," and {"or", "nor"}.intersection(rest) and rest[0] not in PREPOSITIONS:
            continue
        if token in FUNCTION_WORDS or token in PAUSES or token == "visible":
            break
        if found and token in ("left", "right", "close", "far", "adjacent"):
            break
        if found and found[-1] == at - 1 and not _is_quality(tokens[at - 1]) and _is_verb(token):
            break
        found.append(at)
    return found


def _is_quality(token: str) -> bool:
    quality, thing = wordnet.word(token, "a"), wordnet.word(singular(token), "n")
    return quality is not None and quality.count >= (thing.count if thing else 0)


def _is_bare_noun(tokens: Sequence[str]) -> bool:
    """Say whether one noun follows, as in "without salt and pepper"."""
    ends = len(tokens) == 1 or (len(tokens) > 1 and tokens[1] in PREPOSITIONS | PAUSES)
    return ends and tokens[0] not in FUNCTION_WORDS and not _is_participle(tokens[0])

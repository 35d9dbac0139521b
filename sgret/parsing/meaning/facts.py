"""The units that the default ranker matches, and a scene graph's share of them."""

import re
from collections.abc import Generator, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from sgret.parsing.graph import SceneGraph, Tuple, unmarked
from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.lemmas import noun_lemma, singular, verb
from sgret.parsing.lexicon.words import (
    AUXILIARIES,
    FUNCTION_WORDS,
    NEGATIONS,
    word_set,
)
from sgret.parsing.meaning.numbers import with_digits

# After these verbs "by" gives a place, not an agent.
STAYING = word_set(
    """sit stand lie lay rest park place hang locate stay lean perch wait stop set position walk
    run pass go drive fly move grow swim graze sleep kneel crouch pose play float dock moor seat
    sail travel stroll jog relax stack pile line gather tie rise idle work read talk camp"""
)
# To deny these verbs is to deny their object: "not wearing a hat" means no hat.
POSSESSING = word_set("wear have hold carry contain include show use with")
_MADE_OF = re.compile(r"(make|build|carve|construct|craft|weave|forge) (of|from|out of)")
_TOGETHER = re.compile(r"\b(on|in|at|on top of|wear|hold|ride)$")
_AROUND = re.compile(
    r"^(in|at|by|over|above|under|near|beside|next to|behind|.* (left|right) .*|in front of)$"
)
_NOT_IN_LINKS = NEGATIONS | (AUXILIARIES - {"get"}) | {"be"}
_STATES = word_set("on off up down out outside inside above below behind")
_MATERIALS = {"wooden": "wood", "golden": "gold", "woolen": "wool", "woollen": "wool"}


class Kind(IntEnum):
    WORD = 0  # (word)
    PAIR = 1  # (word, -, next word)
    PLACE = 2  # (noun, preposition)
    OBJECT = 3
    ATTRIBUTE = 4
    COUNT = 5
    RELATION = 6


class Fact(NamedTuple):
    """Up to three slots. Objects keep their instance marks."""

    kind: Kind
    subject: str
    link: str = ""
    target: str = ""
    negated: bool = False

    def fields(self) -> Tuple:
        """Return the filled slots, without instance marks."""
        return tuple(unmarked(slot) for slot in (self.subject, self.link, self.target) if slot)

    def action(self) -> str:
        """Return the link's first word, which is the verb if it has one."""
        return self.link.partition(" ")[0]

    def renamed(self, names: Mapping[str, str]) -> "Fact":
        """Return the fact with new names for those of its ends that `names` has."""
        subject, target = (names.get(end, end) for end in (self.subject, self.target))
        return self._replace(subject=subject, target=target)

    def shown(self) -> Tuple:
        """Return the fields as a user reads them, with "no" or "not" if the fact is denied."""
        first, *rest = self.fields()
        if not self.negated:
            return first, *rest
        return (first, f"not {rest[0]}", *rest[1:]) if rest else (f"no {first}",)

    def terms(self) -> Tuple:
        """Return the slots that hold words, as against predicates."""
        return self.fields()[:: 2 if self.kind in (Kind.PLACE, Kind.RELATION) else 1]


def graph_facts(graph: SceneGraph) -> list[Fact]:
    """Return a graph's facts, with one form for compounds, passives, materials and numbers.

    >>> facts = graph_facts(SceneGraph.read("farm carts, pulled by, ox; ox, made of, wood"))
    >>> [fact.fields() for fact in facts]
    [('cart',), ('cart', 'farm'), ('ox',), ('ox', 'pull', 'cart'), ('ox', 'wood')]
    """
    facts = [fact for fields in graph.statements() for fact in _known_facts(fields)]
    absent = {fact.subject for fact in facts if fact.kind == Kind.OBJECT and fact.negated}
    settled = (f._replace(negated=True) if absent & {f.subject, f.target} else f for f in facts)
    return list(dict.fromkeys(settled))


def head(name: str) -> str:
    """Return the last word of an object's name."""
    return unmarked(name).rpartition(" ")[2]


def implied(facts: Sequence[Fact]) -> Iterator[Fact]:
    """Yield what follows from one sentence's facts.

    Who sits on a bench is sitting, and is in front of whatever the bench is in front of.
    """
    relations = [fact for fact in facts if fact.kind == Kind.RELATION and not fact.negated]
    for fact in relations:
        action = fact.action()
        if action not in FUNCTION_WORDS:
            yield Fact(Kind.ATTRIBUTE, fact.subject, action)
        if _TOGETHER.search(fact.link):
            for onward in relations:
                chained = onward.subject == fact.target and onward.target != fact.subject
                if chained and _AROUND.search(onward.link):
                    yield onward._replace(subject=fact.subject)


@lru_cache(maxsize=1 << 17)
def _known_facts(fields: Tuple) -> tuple[Fact, ...]:
    return tuple(_facts(fields))


def _facts(fields: Tuple) -> Iterator[Fact]:
    subject = yield from _object(fields[0])
    parts = "".join(fields[1:2]).replace("without", "not with").replace("n't", " not").split()
    negated = not NEGATIONS.isdisjoint(parts)
    link = " ".join(part for part in parts if part not in _NOT_IN_LINKS)
    first, _, rest = link.partition(" ")
    predicate = f"{verb(first) or first} {rest}".strip()
    if len(fields) == 3 and link and not _MADE_OF.fullmatch(predicate):
        target = yield from _object(fields[2], absent=negated and predicate in POSSESSING)
        if rest == "by" and verb(first) not in {None, *STAYING}:
            subject, predicate, target = target, predicate.removesuffix(" by"), subject
        yield Fact(Kind.RELATION, subject, predicate, target, negated)
    elif link or len(fields) == 3:
        yield from _attributes(subject, fields[2] if len(fields) == 3 else link, negated)


def _object(name: str, absent: bool = False) -> Generator[Fact, None, str]:
    """Yield an object and the words before its head as attributes; return its name."""
    plain = unmarked(name)
    parts = noun_lemma(plain).split()
    if len(parts) > 1 and parts[0] == "no":
        parts, absent = parts[1:], True
    size = 2 if len(parts) > 1 and wordnet.word(" ".join(parts[-2:]), "n") else 1
    noun = " ".join(parts[-size:]) + name[len(plain) :]
    yield Fact(Kind.OBJECT, noun, negated=absent)
    yield from _attributes(noun, " ".join(parts[:-size]))
    return noun


def _attributes(name: str, phrase: str, negated: bool = False) -> Iterator[Fact]:
    parts = re.findall(r"[^\W_]+", with_digits("1" if phrase == "one" else phrase))
    content = [part for part in parts if part not in FUNCTION_WORDS]
    for part in content or [part for part in parts[-1:] if part in _STATES]:
        yield Fact(Kind.COUNT if part.isdigit() else Kind.ATTRIBUTE, name, term(part), "", negated)


@lru_cache(maxsize=1 << 17)
def term(word: str) -> str:
    """Return the form in which a lone word is stored."""
    return _MATERIALS.get(word) or singular(word)

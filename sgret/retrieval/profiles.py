"""What WordNet and `vocabulary.toml` know of one word."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, Self

from sgret.index.keys import stem
from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.lemmas import verb
from sgret.parsing.lexicon.wordnet import WORD_CLASSES


@dataclass(frozen=True, slots=True)
class Senses:
    own: frozenset[int]
    first: frozenset[int]  # The first in each word class.
    ancestors: frozenset[int]
    opposites: frozenset[int]

    @classmethod
    def of(cls, numbers: Sequence[int], first: frozenset[int]) -> Self:
        senses = list(map(wordnet.sense, numbers))
        return cls(
            frozenset(numbers),
            first,
            frozenset(number for sense in senses for number in sense.ancestors),
            frozenset(number for sense in senses for number in sense.opposites),
        )


@dataclass(frozen=True, slots=True)
class Profile:
    stem: str
    head: str
    forms: frozenset[str]
    listed: frozenset[int]  # Sets of listed synonyms.
    sides: dict[int, int]  # Its side of each list of exclusive words.
    narrower: frozenset[str]
    usual: Senses
    every: Senses
    topic: int | None


class _Vocabulary(NamedTuple):
    listed: dict[str, set[int]]
    sides: dict[str, dict[int, int]]
    kinds: dict[str, list[str]]
    artifacts: list[str]


@cache
def _vocabulary() -> _Vocabulary:
    data = tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))
    listed, sides = defaultdict(set), defaultdict[str, dict[int, int]](dict)
    alternatives = [same for group in data["alternatives"] for same in group]
    for number, same in enumerate(data["synonyms"] + alternatives):
        for word in same.split():
            listed[word].add(number)
    for number, group in enumerate(data["alternatives"] + data["divides"]):
        for side, same in enumerate(group):
            for word in same.split():
                sides[word][number] = side
    kinds = {word: narrower.split() for word, narrower in data["kinds"].items()}
    return _Vocabulary(dict(listed), dict(sides), kinds, data["artifacts"].split())


@lru_cache(maxsize=1 << 16)
def profile(term: str) -> Profile:
    """Return a word's forms, senses and listed relatives, in the classes that it usually has."""
    listed, sides, kinds, artifacts = _vocabulary()
    action = verb(term) or term
    entries = {c: e for c in WORD_CLASSES if (e := wordnet.word(action if c == "v" else term, c))}
    if "n" in entries and "v" in entries and action == term:
        # "Dog" and "bike" are verbs too seldom to matter.
        entries = {c: e for c, e in entries.items() if c != "v" or 2 * e.count > entries["n"].count}
    most = max((entry.count for entry in entries.values()), default=0)
    classes = [c for c, entry in entries.items() if 3 * (entry.count + 1) > most]
    if "n" in entries and "a" not in classes and action == term:
        classes.append("n")
    every = [number for entry in entries.values() for number in entry.senses]
    usual = [number for c, entry in entries.items() if c in classes for number in entry.usual]
    if term in artifacts:
        usual = every = [n for n in every if wordnet.sense(n).topic == wordnet.ARTIFACTS]
    first = frozenset(usual[:1] + [entry.senses[0] for entry in entries.values()])
    topic = wordnet.sense(usual[0]).topic if usual else None
    forms = {term, action} if "v" in classes else {term}
    # A policewoman is on a woman's side of each list.
    sexed = re.search("(woman|man|girl|boy)$", term) if topic == wordnet.PEOPLE else None
    sided = sorted(forms | {sexed[0]} if sexed and term != "human" else forms)
    return Profile(
        stem=stem(term),
        head=term.rpartition(" ")[2],
        forms=frozenset(forms),
        listed=frozenset(number for form in forms for number in listed.get(form, ())),
        sides={group: side for form in sided for group, side in sides.get(form, {}).items()},
        narrower=frozenset(kinds.get(term, ())),
        usual=Senses.of(usual, first),
        every=Senses.of(every, first),
        topic=topic,
    )


@lru_cache(maxsize=1 << 14)
def listed_with(term: str) -> frozenset[str]:
    """Return the words that the vocabulary relates to `term`, however far their vectors are."""
    listed, sides, kinds, _ = _vocabulary()
    known = profile(term)
    return known.narrower.union(
        (word for word, sets in listed.items() if not known.listed.isdisjoint(sets)),
        (word for word, groups in sides.items() if not known.sides.keys().isdisjoint(groups)),
        (word for word, narrower in kinds.items() if term in narrower),
    )


@lru_cache(maxsize=1 << 14)
def stand_ins(term: str) -> tuple[str, ...]:
    """Return the listed synonyms and kinds of `term`."""
    known, listed = profile(term), _vocabulary().listed
    alike = (w for w in listed_with(term) if not known.listed.isdisjoint(listed.get(w, ())))
    return tuple(sorted(known.narrower.union(alike) - known.forms))

"""How well a word of an image answers a word of a query.

Vectors alone put "red" near "blue", so they only nominate. WordNet and `vocabulary.toml` decide.
"""

import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import product
from pathlib import Path

from sgret.index.tables import stem
from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.lemmas import verb
from sgret.parsing.lexicon.wordnet import WORD_CLASSES

SAME, VARIANT, SYNONYM, NARROWER, BROADER, EXCLUSIVE = 1.0, 0.95, 0.9, 0.8, 0.55, -1.0
# From here up, the image's word shows what the query asks for.
MATCH = 0.7
# Below this cosine, two words are not worth looking up.
NEAR = 0.35
_RELATED = 0.54
_COMMON_SENSES = 3
_SPECIFIC_DEPTH, _COUSIN_STEPS = 7, 4


@dataclass(frozen=True, slots=True)
class _Profile:
    stem: str
    head: str
    forms: frozenset[str]
    listed: frozenset[int]  # Sets of listed synonyms.
    sides: dict[int, int]  # Its side of each list of exclusive words.
    narrower: frozenset[str]
    senses: frozenset[int]
    common: frozenset[int]
    ancestors: frozenset[int]
    opposites: frozenset[int]
    topic: int


@cache
def _vocabulary() -> tuple[dict[str, set[int]], dict[str, dict[int, int]], dict[str, str]]:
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
    return dict(listed), dict(sides), data["kinds"]


@lru_cache(maxsize=1 << 16)
def _profile(term: str) -> _Profile:
    listed, sides, kinds = _vocabulary()
    action = verb(term) or term
    entries = {c: wordnet.word(action if c == "v" else term, c) for c in WORD_CLASSES}
    counts = {c: entry.count + 1 for c, entry in entries.items() if entry}
    # "Dog" is a verb too seldom to matter, and "building" a noun too often to be read as "build".
    usual = [c for c, count in counts.items() if 5 * count >= max(counts.values())]
    if "n" in counts and action == term:
        usual = [
            "n",
            *(c for c in usual if c == "a" or (c == "v" and 2 * counts[c] > counts["n"] + 1)),
        ]
    senses = [entry.senses for c, entry in entries.items() if entry and c in usual]
    common = [wordnet.sense(number) for each in senses for number in each[:_COMMON_SENSES]]
    forms = {term, action} if "v" in usual else {term}
    noun = entries["n"]
    topic = wordnet.sense(noun.senses[0]).topic if noun else -1
    # A policewoman is on a woman's side of each list.
    sexed = re.search("(woman|man|girl|boy)$", term) if topic == wordnet.PEOPLE else None
    sided = forms | {sexed[0]} if sexed and term not in listed else forms
    return _Profile(
        stem=stem(term),
        head=term.rpartition(" ")[2],
        forms=frozenset(forms),
        listed=frozenset(number for form in forms for number in listed.get(form, ())),
        sides={
            group: side for form in sorted(sided) for group, side in sides.get(form, {}).items()
        },
        narrower=frozenset(kinds.get(term, "").split()),
        senses=frozenset(number for each in senses for number in each),
        common=frozenset(number for each in senses for number in each[:_COMMON_SENSES]),
        ancestors=frozenset[int]().union(*(sense.ancestors for sense in common)),
        opposites=frozenset[int]().union(*(sense.opposites for sense in common)),
        topic=topic,
    )


@cache
def listed_with(term: str) -> frozenset[str]:
    """Return the words that the vocabulary relates to `term`, however far their vectors are."""
    listed, sides, kinds = _vocabulary()
    profile = _profile(term)
    return profile.narrower.union(
        (word for word, sets in listed.items() if not profile.listed.isdisjoint(sets)),
        (word for word, groups in sides.items() if profile.sides.keys() & groups.keys()),
        (word for word, narrower in kinds.items() if term in narrower.split()),
    )


@lru_cache(maxsize=1 << 18)
def _lexical(asked: str, found: str) -> float | None:
    """Return the relation that the dictionaries give, or None if they give none."""
    if asked == found:
        return SAME
    if asked.isdigit() and found.isdigit():
        return EXCLUSIVE
    a, b = _profile(asked), _profile(found)
    if a.stem == b.stem or a.forms & b.forms or asked.replace(" ", "") == found.replace(" ", ""):
        return VARIANT
    if a.listed & b.listed:
        return SYNONYM
    if found in a.narrower or asked in b.narrower:
        return NARROWER if found in a.narrower else BROADER
    if any(b.sides.get(group, side) != side for group, side in a.sides.items()):
        return EXCLUSIVE
    if a.common & b.common:
        return SYNONYM
    if a.opposites & (b.common | b.ancestors) or b.opposites & a.ancestors:
        return EXCLUSIVE
    if b.ancestors & (a.senses if b.head == asked else a.common):
        return NARROWER
    if a.ancestors & (b.senses if a.head == found else b.common):
        return BROADER
    if a.topic == b.topic == wordnet.ANIMALS or (
        {a.topic, b.topic} <= wordnet.FOODS_AND_PLANTS and _cousins(a, b)
    ):
        return EXCLUSIVE
    if a.head == b.head:
        return NARROWER if b.head == asked and b.topic not in wordnet.FOODS_AND_PLANTS else _RELATED
    return None


def _cousins(a: _Profile, b: _Profile) -> bool:
    """Say whether two common senses are a few steps each below one kind, as plum and fig are."""
    lines = ([wordnet.sense(number).ancestors for number in each.common] for each in (a, b))
    return any(
        len(x & y) >= _SPECIFIC_DEPTH and max(len(x - y), len(y - x)) <= _COUSIN_STEPS
        for x, y in product(*lines)
    )


def similarity(asked: str, found: str, cosine: float = 0.0) -> float:
    """Return 1 for the same word, `MATCH` or more for one that will do, -1 for one at odds.

    >>> [similarity("dog", word) for word in ("dog", "poodle", "animal", "cat", "cloud")]
    [1.0, 0.8, 0.55, -1.0, 0.0]
    """
    if (known := _lexical(asked, found)) is not None:
        return known
    if not (asked + found).isascii():
        return 0.0  # The encoder knows little but English, and gives all else much the same vector.
    spelt = (asked + found).replace(" ", "").isalpha()
    if cosine >= 0.85 and spelt and not (_profile(asked).senses and _profile(found).senses):
        return NARROWER  # A spelling or a compound that WordNet does not have.
    return _RELATED * min(max(cosine - NEAR, 0.0) / 0.45, 1.0)

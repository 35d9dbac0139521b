"""How well a word of an image answers a word of a query.

Vectors alone put "red" near "blue", so they only nominate. WordNet and `vocabulary.toml` decide.
"""

import re
from collections.abc import Mapping
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from sgret.index.encoder import Floats
from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.words import IDIOMS
from sgret.retrieval.profiles import Profile, Senses, listed_with, profile

SAME, VARIANT, SYNONYM, NARROWER, BROADER, EXCLUSIVE = 1.0, 0.95, 0.9, 0.8, 0.55, -1.0
# From here up, the image's word shows what the query asks for.
MATCH = 0.7
# Below this cosine, two words are not worth looking up.
NEAR = 0.35
# From this cosine, rarer senses count. Below it they would make a guy of a cat.
_CLOSE = 0.65
_ALIKE = 0.85
_RELATED = 0.54
_SPECIFIC_DEPTH, _COUSIN_STEPS = 7, 4
_DERIVED = re.compile("(al|ic|ity|ive|ated?|ion|ism|ent|ant)$")  # Personal is not person.


def similarities(
    asked: Mapping[str, Floats], terms: Mapping[str, int], vectors: Floats
) -> dict[str, NDArray[np.float64]]:
    """Return, for each asked word, its `similarity` to all `terms`, which number `vectors`."""
    names, rows = list(terms), {}
    for word, vector in asked.items():
        cosines = np.einsum("td,d->t", vectors, vector)
        near = np.flatnonzero(cosines >= NEAR)
        pairs = {terms[listed]: 0.0 for listed in listed_with(word) if listed in terms}
        pairs |= zip(near.tolist(), cosines[near].tolist(), strict=True)
        rows[word] = np.zeros(len(names))
        rows[word][list(pairs)] = [similarity(word, names[at], c) for at, c in pairs.items()]
    return rows


def similarity(asked: str, found: str, cosine: float = 0.0) -> float:
    """Return 1 for the same word, `MATCH` or more for one that will do, -1 for one at odds.

    >>> [similarity("dog", word) for word in ("dog", "poodle", "animal", "cat", "cloud")]
    [1.0, 0.8, 0.55, -1.0, 0.0]
    """
    if (known := _lexical(asked, found, cosine >= _CLOSE)) is not None:
        return known
    if not (asked + found).isascii():
        return 0.0  # The encoder knows little but English, and gives all else much the same vector.
    if (
        cosine >= _ALIKE
        and (asked + found).replace(" ", "").isalpha()
        and not (profile(asked).every.own and profile(found).every.own)
    ):
        return NARROWER  # A spelling or a compound that WordNet does not have.
    return _RELATED * min(max(cosine - NEAR, 0.0) / (0.8 - NEAR), 1.0)


@lru_cache(maxsize=1 << 18)
def _lexical(asked: str, found: str, close: bool) -> float | None:
    """Return the relation that the dictionaries give, or None if they give none."""
    if asked == found:
        return SAME
    if asked.isdigit() and found.isdigit():
        return EXCLUSIVE
    a, b = profile(asked), profile(found)
    kin = a.stem == b.stem and (close or not _DERIVED.search(max(asked, found, key=len)))
    if kin or a.forms & b.forms or asked.replace(" ", "") == found.replace(" ", ""):
        return VARIANT
    if a.listed & b.listed:
        return SYNONYM
    if found in a.narrower or asked in b.narrower:
        return NARROWER if found in a.narrower else BROADER
    if any(b.sides.get(group, side) != side for group, side in a.sides.items()):
        return EXCLUSIVE
    if a.head == b.head:
        if asked in IDIOMS or found in IDIOMS:
            return EXCLUSIVE
        return _by_senses(a.every, b.every) or (NARROWER if b.head == asked else _RELATED)
    if known := _by_senses(a.usual, b.usual):
        return known
    if a.topic == b.topic == wordnet.ANIMALS:
        return EXCLUSIVE
    if close and (known := _by_senses(a.every, b.every)):
        return known
    return EXCLUSIVE if {a.topic, b.topic} <= wordnet.FOODS_AND_PLANTS and _cousins(a, b) else None


def _by_senses(a: Senses, b: Senses) -> float | None:
    if shared := a.own & b.own:
        # A sense that comes first for neither word would make a toilet of a pot.
        return SYNONYM if shared & (a.first | b.first) else BROADER
    if a.opposites & (b.own | b.ancestors) or b.opposites & a.ancestors:
        return EXCLUSIVE
    if b.ancestors & a.own:
        return NARROWER
    return BROADER if a.ancestors & b.own else None


def _cousins(a: Profile, b: Profile) -> bool:
    """Say whether two usual senses are a few steps each below one kind, as plum and fig are."""
    lines = ([wordnet.sense(number).ancestors for number in each.usual.own] for each in (a, b))
    return any(
        len(x & y) >= _SPECIFIC_DEPTH and max(len(x - y), len(y - x)) <= _COUSIN_STEPS
        for x, y in product(*lines)
    )

"""How well one predicate answers another, with its ends as they are and turned round."""

import re
from functools import lru_cache

from sgret.parsing.lexicon.words import DETERMINERS, PREPOSITIONS, word_set
from sgret.parsing.meaning.facts import STAYING
from sgret.retrieval.similarity import BROADER, EXCLUSIVE, MATCH, NARROWER, SYNONYM, similarity

# Any other relation between the same two objects is some evidence.
_LINKED = 0.35

# The first cue that a predicate has gives its place.
_CUES = {
    "left": "left",
    "right": "right",
    "front": "front ahead before",
    "behind": "behind",
    "under": "under below beneath underneath bottom",
    "above": "above over",
    "near": "next beside near nearby alongside adjacent close by side",
    "in": "inside within into among amid middle center",
    "on": "on onto upon atop top",
    "outside": "outside out",
    "far": "far away",
    "around": "around",
    "with": "with have",
}
# Verbs that give a place by themselves.
_VERB_PLACES = {
    verb: place
    for place, verbs in {
        "on": "ride top cover mount straddle",
        "with": "wear hold carry contain feature include use sport grip",
        "around": "surround encircle",
        "behind": "follow trail",
    }.items()
    for verb in verbs.split()
}
_CONVERSES = {
    ("above", "under"): 1.0,
    ("front", "behind"): 1.0,
    ("left", "right"): 1.0,
    ("near", "near"): 1.0,
    ("on", "under"): NARROWER,
    ("with", "on"): MATCH,
    ("with", "in"): MATCH,
    ("with", "of"): NARROWER,
    ("with", "with"): BROADER,
    ("with", "near"): BROADER,
    ("around", "in"): MATCH,
    ("left", "near"): BROADER,
    ("right", "near"): BROADER,
}
_CLOSE = {("on", "above"), ("on", "in"), ("in", "at"), ("on", "at"), ("near", "at"), ("in", "with")}
_CLOSE |= {("near", place) for place in ("left", "right", "front", "behind", "with")}
_OPPOSITES = {("above", "under"), ("on", "under"), ("front", "behind"), ("left", "right")}
_OPPOSITES |= {("in", "outside"), ("in", "under"), ("up", "down"), ("to", "from")}
_OPPOSITES |= {("near", "far"), ("on", "off"), ("with", "far"), ("on", "far"), ("in", "far")}
_UNLIKE = {("on", "near"), ("in", "near"), ("above", "near"), ("under", "near")}
_MUTUAL = word_set("touch meet marry join play talk dance")
_PLACING = word_set("place position locate situate set")
_WORN = ("wear", "dress")
# Whoever does one of these to a thing, or on it, also does the key.
_ENTAILED_BY = {
    ("hold", "with"): word_set("swing wield raise lift wave brandish cradle"),
    ("ride", "on"): word_set("sit stand balance surf skate skateboard snowboard trick jump travel")
    | {""},
}
# To be in, on, at or going along one of these is much the same.
_AREAS = word_set(
    """area beach coast court desert dirt field floor grass ground highway hill hillside lake lawn
    meadow mountain ocean pasture path pavement plain pond river road runway sand sea shore sidewalk
    slope snow street track trail water wave yard"""
)
_WITHIN_AREA = word_set("in on at down up along across through")


@lru_cache(maxsize=1 << 14)
def _parts(predicate: str) -> tuple[str, str]:
    """Return the verb and the place, either of which may be empty."""
    if re.fullmatch("(top|cover|fill|load|line|decorate) with|cover in|full of", predicate):
        return "", "with"
    words = [word for word in predicate.split() if word not in DETERMINERS]
    cues = {cue for cues in _CUES.values() for cue in cues.split()} | PREPOSITIONS
    action = words.pop(0) if words and words[0] not in cues else ""
    if "back" in words and "on" not in words:
        return action, "behind"
    places = (place for place, cues in _CUES.items() if set(cues.split()).intersection(words))
    return action, next(places, words[0] if words else _VERB_PLACES.get(action, ""))


def is_action(predicate: str) -> bool:
    """Say whether a predicate is something that its subject does, rather than where it is."""
    return _parts(predicate)[0] not in {"", *STAYING}


def _either_way(pairs: set[tuple[str, str]], a: str, b: str) -> bool:
    return (a, b) in pairs or (b, a) in pairs


@lru_cache(maxsize=1 << 16)
def predicate_similarity(asked: str, found: str, target: str = "") -> tuple[float, float]:
    """Return how `A found B`, and how `B found A`, answers `A asked B`. Negative contradicts.

    `target` is the name of `B`.

    >>> predicate_similarity("chase", "chase"), predicate_similarity("above", "below")
    ((1.0, -1.0), (-1.0, 1.0))
    >>> [predicate_similarity("on", "drive down", target)[0] for target in ("street", "ladder")]
    [0.8, 0.35]
    """
    (action, place), (other_action, other_place) = _parts(asked), _parts(found)
    acts = _action_similarity(action, other_action)
    converse = _CONVERSES.get((place, other_place)) or _CONVERSES.get((other_place, place), 0.0)
    if (action in _WORN and found == "in") or (asked == "in" and other_action in _WORN):
        return NARROWER, 0.0
    if other_place in (place, "") and other_action in _ENTAILED_BY.get((action, place), ()):
        return max(acts, MATCH), EXCLUSIVE * MATCH
    alike = (place, other_place) == ("at", "around") or (
        target in _AREAS and place in ("in", "on", "at") and other_place in _WITHIN_AREA - {place}
    )
    if alike and acts >= MATCH and (other_action or not action):
        return min(acts, NARROWER), 0.0
    if _either_way(_OPPOSITES, place, other_place):
        return EXCLUSIVE, converse * max(acts, MATCH)
    if action and other_action and action not in STAYING and acts >= MATCH:
        forward = acts if place == other_place else min(acts, NARROWER)
        return forward, forward * (NARROWER if action in _MUTUAL else EXCLUSIVE)
    if place and place == other_place:
        if acts < 0:
            return EXCLUSIVE / 2, 0.0
        return acts, converse * acts if converse else EXCLUSIVE * max(acts, MATCH)
    if action and other_action and acts >= MATCH and not _either_way(_UNLIKE, place, other_place):
        return acts if place == other_place else BROADER, converse or EXCLUSIVE / 2
    if acts < 0 or _either_way(_UNLIKE, place, other_place):
        return EXCLUSIVE / 2, 0.0
    close = _either_way(_CLOSE, place, other_place)
    return BROADER if close else _LINKED, converse * (1.0 if acts >= MATCH else BROADER / MATCH)


def _action_similarity(asked: str, found: str) -> float:
    if asked == found:
        return 1.0
    if not asked or asked in _PLACING:
        return SYNONYM  # "Sitting on" is "on".
    if not found or found in _PLACING:
        return MATCH if asked in STAYING else BROADER
    known = similarity(asked, found)
    return known if known >= MATCH or known < 0 else BROADER * NARROWER

"""Random changes to training pairs that keep them right.

A noun is swapped throughout for a rare one, which teaches copying, or for a common one, which
teaches that the grammar decides who does what. Articles are dropped, as searchers drop them.
A joint model is at times given a spoilt AMR, so that its graphs do not inherit its AMRs' mistakes.
"""

import re
from collections.abc import Sequence
from random import Random

from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.lemmas import singular, verb
from sgret.parsing.meaning.facts import head
from sgret.parsing.prompts import BAR
from sgret.parsing.training.examples import Example
from sgret.parsing.training.pairs import Pair

_RARE, _COMMON, _NO_ARTICLES, _SPOILT = 0.14, 0.08, 0.08, 0.2
_INVENTED = 0.3  # The share of rare nouns that are spliced from two.
# What these are labelled with depends on the word: parts are had, and clothes are worn.
_OF_THEIR_OWN = re.compile(r"\b(have|wear|play|make of|cover)\b")


def swappable(example: Example) -> list[str]:
    """Return the object names' last words that can be replaced without changing the rest.

    >>> facts = ("dogs", "wear", "hats"), ("dogs", "by", "bus")
    >>> swappable(Example("dogs in hats by a bus", facts))
    ['dogs', 'bus']
    """
    tokens = example.text.split()
    tied = {f[2] for f in example.facts if len(f) == 3 and _OF_THEIR_OWN.search(f[1])}
    links = {word for fields in example.facts for link in fields[1:2] for word in link.split()}
    names = (name for fields in example.facts for name in fields[::2] if name not in tied)
    return [
        noun
        for noun in dict.fromkeys(map(head, names))
        if noun.isalpha()
        and noun in tokens
        and links.isdisjoint((noun, singular(noun)))
        and noun in (singular(noun), f"{singular(noun)}s")
        and not any(t != noun and singular(noun) in (verb(t), singular(t)) for t in tokens)
    ]


class Augmenter:
    def __init__(self, common: Sequence[str]) -> None:
        self._common = [singular(noun) for noun in common]
        self._rare = [noun for noun in wordnet.nouns() if not is_held_out(noun)]

    def vary(self, pair: Pair, nouns: Sequence[str], random: Random) -> Pair:
        """Return the pair, changed or not. `nouns` are those that can be swapped."""
        source, target = pair.source, pair.target
        if nouns and (draw := random.random()) < _RARE + _COMMON:
            for noun in random.sample(nouns, min(len(nouns), random.choice((1, 1, 2)))):
                new = self._rare_noun(random) if draw < _RARE else random.choice(self._common)
                if new not in source and (noun == singular(noun) or new[-1] not in "shxyzo"):
                    old = re.compile(rf"(?<![\w:-]){singular(noun)}(?=s?(?![\w-]))")
                    source, target = old.sub(new, source), old.sub(new, target)
        if random.random() < _NO_ARTICLES:
            source = re.sub(r" (an?|the)(?= )", "", source)
        amr, bar, graph = target.partition(f" {BAR} ")
        if bar and random.random() < _SPOILT:
            given = self._spoilt(amr.split(), random)
            return Pair(source, given + bar + graph, given=given + bar.rstrip())
        return Pair(source, target, pair.ends)

    def _spoilt(self, outline: list[str], random: Random) -> str:
        """Return an outline with a branch cut or moved, or a concept changed or exchanged."""
        depths = {at: w.count(":") for at, w in enumerate(outline) if w.startswith(":")}
        concepts = [at for at, word in enumerate(outline) if word[0].isalpha()] or [0]
        if depths and (draw := random.random()) < 0.7:
            start = random.choice(list(depths))
            later = (at for at in depths if at > start and depths[at] <= depths[start])
            end = next(later, len(outline))
            shift = -1 if depths[start] > 1 else 1
            moved = [
                ":" * (depths[at] + shift) + word.lstrip(":") if at in depths else word
                for at, word in enumerate(outline[start:end], start)
            ]
            outline[start:end] = [] if draw < 0.45 else moved
        elif (one := random.choice(concepts)) == (other := random.choice(concepts)):
            outline[one] = random.choice(self._common or outline)
        else:
            outline[one], outline[other] = outline[other], outline[one]
        return " ".join(outline)

    def _rare_noun(self, random: Random) -> str:
        noun, other = random.sample(self._rare, 2)
        spliced = noun[: len(noun) // 2 + 1] + other[len(other) // 2 :]
        return spliced if random.random() < _INVENTED else noun


def is_held_out(noun: str) -> bool:
    """Say whether a noun is one of the tenth that are kept for measuring how well models copy."""
    return sum(noun.encode()) % 10 == 0

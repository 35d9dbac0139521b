"""How far a parse and its text agree: the words that it lost, and those that it invented."""

import re
from collections.abc import Iterable
from itertools import pairwise

from sgret.parsing.graph import SceneGraph, unmarked
from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.lemmas import forms, is_english, singular, verb
from sgret.parsing.lexicon.words import FUNCTION_WORDS, words

# Phrases whose nouns name nothing in the scene.
_FRAMES = re.compile(
    r"\b(lots?|number|picture|photo|photograph|image|view|shot|close[ -]?up|kind|sort|type) of\b"
)


class Wording:
    """A text's words, to be found in any form, and also where two are written as one.

    >>> wording = Wording("two men on surf boards")
    >>> wording.place("man"), wording.place("surfboard"), wording.has("tall man")
    (1, 4, False)
    """

    def __init__(self, text: str) -> None:
        self._places: dict[str, int] = {}
        tokens = words(text)
        for at, word in enumerate(tokens):
            for form in forms(word) | ({singular(tokens[at - 1] + word)} if at else set()):
                self._places.setdefault(form, at)

    def place(self, word: str) -> int | None:
        """Return where the text first has `word`, counted in words."""
        return min((self._places[f] for f in forms(word) if f in self._places), default=None)

    def has(self, phrase: str) -> bool:
        """Say whether the text has every word of a phrase."""
        return all(self.place(word) is not None for word in words(unmarked(phrase)))


def content_nouns(text: str) -> list[str]:
    """Return the words of normalised text that WordNet has mostly as nouns, or does not know.

    >>> content_nouns("a photo of two old men walking a labradoodle")
    ['men', 'labradoodle']
    """
    return [word for word in words(_FRAMES.sub("", text)) if _is_noun(word)]


def _is_noun(word: str) -> bool:
    if word in FUNCTION_WORDS or len(word) < 3 or not word.isalpha():
        return False
    if not (noun := wordnet.word(singular(word), "n")):
        return not is_english(word)
    action, quality = wordnet.word(verb(word) or "", "v"), wordnet.word(word, "a")
    if action and action.count >= noun.count and (action.count or word.endswith(("ing", "ed"))):
        return False
    return quality is None or quality.count < noun.count


def lost(nouns: Iterable[str], text: str, graph: SceneGraph) -> list[str]:
    """Return those of a text's `nouns` that are in no field of its graph."""
    kept, tokens = Wording(str(graph)), words(text)
    pairs = pairwise(tokens)
    joined = {word for pair in pairs if kept.has("".join(pair)) for word in pair}
    return [noun for noun in nouns if not kept.has(noun) and noun not in joined]


def invented(text: str, graph: SceneGraph) -> list[str]:
    """Return the objects of a graph that have a word which its text lacks."""
    wording = Wording(text)
    return [name for name in graph.objects if not wording.has(name)]

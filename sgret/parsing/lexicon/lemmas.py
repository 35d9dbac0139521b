"""Dictionary forms of words, phrases and tuples, by WordNet's rules."""

import re
from functools import lru_cache

from sgret.parsing.graph import SceneGraph, Tuple
from sgret.parsing.lexicon import wordnet
from sgret.parsing.lexicon.wordnet import WORD_CLASSES, WordClass
from sgret.parsing.lexicon.words import FUNCTION_WORDS

_PLURAL = [
    ("s", ""),
    ("ies", "y"),
    *((f"{end}es", end) for end in ("s", "x", "z", "ch", "sh", "o")),
]
_ENDINGS: dict[WordClass, list[tuple[str, str]]] = {
    "n": [*_PLURAL, ("men", "man"), ("people", "person")],
    "v": [*_PLURAL, ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", "")],
    "a": [("er", ""), ("est", ""), ("er", "e"), ("est", "e")],
}
_FIXED = {"people": "person", "bases": "base", "axes": "axe", "left": "left"} | dict.fromkeys(
    ("has", "had", "having"), "have"
)
# Such a verb doubles its last letter, so "striped" is not from "strip".
_DOUBLES = re.compile(r"[^aeiou]*[aeiou][^aeiouwxy](ed|ing)")


@lru_cache(maxsize=1 << 17)
def _lemma(form: str, word_class: WordClass) -> str | None:
    """Return the commonest dictionary form that `form` can be, or None."""
    if form in _FIXED or form in FUNCTION_WORDS:
        return _FIXED.get(form, form)
    listed = form if wordnet.word(form, word_class) else None
    # The dictionary lists some plurals, such as "stairs" and "teeth", beside their singulars.
    if listed and not (word_class == "n" and re.search(r"(..[^su]s|men|xen|eth)$", form)):
        return listed
    stems = wordnet.irregular(form, word_class) or [
        form.removesuffix(ending) + rest
        for ending, rest in _ENDINGS[word_class]
        if form.endswith(ending) and (rest or not _DOUBLES.fullmatch(form))
    ]
    counts = {stem: found.count for stem in stems if (found := wordnet.word(stem, word_class))}
    return max(counts, key=counts.__getitem__, default=listed)


def is_english(form: str) -> bool:
    """Say whether the dictionary has this form, or the adjective of this adverb."""
    return any(_lemma(form, c) for c in WORD_CLASSES) or bool(_lemma(form.removesuffix("ly"), "a"))


@lru_cache(maxsize=1 << 17)
def singular(form: str) -> str:
    """Return a noun's singular. An unknown word loses a plural-like `s`.

    >>> [singular(noun) for noun in ("leaves", "women", "bus", "building", "quadcopters")]
    ['leaf', 'woman', 'bus', 'building', 'quadcopter']
    """
    return _lemma(form, "n") or re.sub(r"(?<=[a-z]{2}[^\Wsu\d])s$", "", form)


@lru_cache(maxsize=1 << 17)
def verb(form: str) -> str | None:
    """Return the infinitive, or None if `form` is no verb.

    >>> verb("sitting"), verb("worn"), verb("giraffe")
    ('sit', 'wear', None)
    """
    return None if form in FUNCTION_WORDS - _FIXED.keys() else _lemma(form, "v")


def forms(word: str) -> set[str]:
    """Return a word and the dictionary forms that it may be of."""
    return {word, singular(word), verb(word) or word}


def participle(infinitive: str) -> str:
    """Return a verb's form in `-ing`.

    >>> [participle(word) for word in ("wave", "sit", "see", "lie", "ski", "open")]
    ['waving', 'sitting', 'seeing', 'lying', 'skiing', 'opening']
    """
    if infinitive in wordnet.irregular(doubled := f"{infinitive}{infinitive[-1]}ing", "v"):
        return doubled
    return re.sub(r"(?<=.[^eoy])e$", "", re.sub("ie$", "y", infinitive)) + "ing"


@lru_cache(maxsize=1 << 17)
def noun_lemma(name: str) -> str:
    """Return an object's name in the singular.

    >>> noun_lemma("parking lots")
    'parking lot'
    """
    return " ".join(map(singular, name.split()))


@lru_cache(maxsize=1 << 17)
def phrase_lemma(phrase: str) -> str:
    """Return an attribute or a predicate with each word in its dictionary form.

    >>> phrase_lemma("sitting on")
    'sit on'
    """
    return " ".join(verb(form) or singular(form) for form in phrase.split())


def lemma_tuples(graph: SceneGraph) -> list[Tuple]:
    """Return the distinct lemmatised tuples that the paper's score compares."""
    lemmatised = (
        tuple(phrase_lemma(f) if slot == 1 else noun_lemma(f) for slot, f in enumerate(fields))
        for fields in graph.tuples()
    )
    return list(dict.fromkeys(lemmatised))

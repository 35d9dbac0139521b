"""The words of a text, and which of them carry no content."""

import re

# Scripts without spaces give a word for each character, and so do emoji.
_SINGLES = "\u2600-\u27bf\u3040-\u30ff\u3400-\u9fff\U0001f300-\U0001faff"
WORD = re.compile(rf"[{_SINGLES}]|n't\b|'s\b|(?:(?!n't\b)[^\W_{_SINGLES}])+")


def word_set(text: str) -> frozenset[str]:
    """Return the space-separated words of a list written as text."""
    return frozenset(text.split())


DETERMINERS = word_set("a an the any some its his her their my our your this these those another")
AUXILIARIES = word_set("am is are was were be been being do does did get gets got getting 's")
PREPOSITIONS = word_set(
    """about above across against along alongside among around at atop behind below beneath beside
    between by down for from in inside into near next of off on onto out outside over past through
    to toward towards under underneath up upon with within"""
)
CONJUNCTIONS = word_set("and or but while whereas as that which who whose where when")
NEGATIONS = word_set("no not n't never without neither nor")
_OTHERS = word_set(
    "it they them he she him there here has have had having very also each other what we i you me"
)
PAUSES = word_set(", ; : . ! ?")
PLACED = word_set("positioned placed located situated")
FUNCTION_WORDS = (
    DETERMINERS | AUXILIARIES | PREPOSITIONS | CONJUNCTIONS | NEGATIONS | _OTHERS | PLACED
)

# Compounds that are no kind of their last word.
IDIOMS = frozenset(
    f"{first} {last}"
    for last, firsts in {
        "dog": "hot corn chili prairie",
        "bear": "teddy gummy",
        "horse": "rocking sea",
        "lion": "sea",
        "pig": "guinea",
        "cream": "ice",
    }.items()
    for first in firsts.split()
)


def words(text: str) -> list[str]:
    """Return the words of folded text.

    >>> words("the man's t-shirt isn't 猫色")
    ['the', 'man', "'s", 't', 'shirt', 'is', "n't", '猫', '色']
    """
    return WORD.findall(text)

"""Numbers, however they are written."""

import re

from sgret.parsing.lexicon.words import word_set

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()  # noqa: SIM905
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL)},
    **{word: 20 + 10 * place for place, word in enumerate(_TENS)},
}
_GROUPS = {"pair": 2, "couple": 2, "duo": 2, "trio": 3, "quartet": 4, "quintet": 5}
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
# "A pair of" these is one thing, or one set.
_WORN_IN_PAIRS = word_set(
    """scissors shears pliers tongs tweezers binoculars glasses sunglasses eyeglasses spectacles
    goggles headphones pants trousers jeans shorts leggings tights pajamas overalls"""
)
_PLAIN = rf"(?:{'|'.join(_TENS)})[ -](?:{'|'.join(_SMALL[1:10])})|{'|'.join(_VALUES)}|\d{{1,4}}"
_NUMBER = re.compile(
    r"(?<![\w.:/$#-])(?:"
    r"(?P<half>half (?:an? )?dozen|a half[ -]dozen)"
    rf"|(?:(?P<times>{_PLAIN}) |a )?(?P<multiple>{'|'.join(_MULTIPLES)})"
    rf"|(?:an? |one )?(?P<group>{'|'.join(_GROUPS)}) of"
    r"|(?:a|one|just one|only one) (?P<single>single|lone|solitary)|(?P<lone>single|lone)"
    rf"|(?P<plain>{_PLAIN})"
    r")(?![\w:/%-]|[.,]\d)"
)


def _value(number: str) -> int:
    return int(number) if number.isdigit() else sum(map(_VALUES.__getitem__, _parts(number)))


def _parts(text: str) -> list[str]:
    return re.split("[ -]", text)


def with_digits(text: str) -> str:
    """Rewrite each number of folded text in digits.

    >>> with_digits("a pair of dogs, twenty-two hens, half a dozen eggs, a pair of old jeans")
    '2 dogs, 22 hens, 6 eggs, a pair of old jeans'
    """

    def digits(found: re.Match[str]) -> str:
        following = re.findall(r"\w+", text[found.end() : found.end() + 40])[:3]
        if found["group"]:
            one_thing = found["group"] == "pair" and _WORN_IN_PAIRS.intersection(following)
            return found[0] if one_thing else str(_GROUPS[found["group"]])
        if found["multiple"]:
            return str(_value(found["times"] or "1") * _MULTIPLES[found["multiple"]])
        if found["plain"] == "one" and (
            following[:1] in ([], ["another"]) or text.endswith("no ", 0, found.start())
        ):
            return found[0]
        if found["plain"]:
            return str(_value(found["plain"]))
        return "6" if found["half"] else "1"

    return _NUMBER.sub(digits, text)


def in_words(word: str) -> str:
    """Return a small number as the word that captions mostly use, and any other word as it is."""
    return _SMALL[int(word)] if re.fullmatch("1?[0-9]", word) else word

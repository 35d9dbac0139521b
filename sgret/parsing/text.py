"""Text as the models read it: checked, folded, and cut into sentences that fit."""

import re
import unicodedata
from collections.abc import Iterator

import sentencex

from sgret.errors import InputError

MAX_QUERY_CHARACTERS = 10_000
MAX_DESCRIPTION_CHARACTERS = 100_000

# Parsers learn from captions, and drop more and more facts from sentences longer than those.
_SENTENCE_PIECES, _SENTENCE_CHARACTERS = 28, 200
_PIECE = re.compile(r"[a-z]{1,12}|\d{1,3}|\S")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SHORTHAND = re.compile(r"\b(?:(is|are|was|were|do|does|did|has|have)nt\b|w/o\b|w/(?= ))")
# Where to cut a sentence that is too long, best place first.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        r"(?<=[;:.!?]) | (?=(?:while|whereas|as|but) )|(?<=,) (?=and )",
        r"(?<=,) ",
        r" (?=and (?:a|an|the) )",
        r" (?=(?:and|with|that|who|which|near|next|behind) )",
        r" (?=(?:in|on|at|by|under) )",
        r" ",
    )
]


def check(text: str, what: str, limit: int) -> None:
    """Refuse a text that is empty, over `limit` characters or not valid Unicode."""
    if not isinstance(text, str):
        raise TypeError(f"The {what} must be a str, not {type(text).__name__}.")
    if len(text) > limit:
        raise InputError(f"The {what} has {len(text):,} characters; the limit is {limit:,}.")
    if not text.strip():
        raise InputError(f"The {what} is empty.")
    if re.search("[\ud800-\udfff]", text):
        raise InputError(f"The {what} is not valid UTF-8.")


def fold(text: str) -> str:
    """Remove what never changes the meaning: case, accents, spacing and the closing stop.

    "Isnt" and "w/o" are spelt out.

    >>> fold("  A Café’s  DOOR. ")
    "a cafe's door"
    """
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("’", "'").replace("´", "'"))
        text = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    text = _SHORTHAND.sub(_spelt_out, _CONTROLS.sub(" ", text).casefold())
    return " ".join(text.split()).strip(" .!")


def _spelt_out(found: re.Match[str]) -> str:
    return f"{found[1]}n't" if found[1] else "without" if found[0] == "w/o" else "with"


def normalise(text: str) -> str:
    """Return `text` in the alphabet and spacing that the parser was trained on.

    >>> normalise('The dog ’s "bowl" , full!')
    "the dog's bowl, full"
    """
    spaced = " ".join(re.sub(r"[^a-z0-9'.,;:!?&%$#@+=/-]", " ", fold(text)).split())
    return re.sub(r" (?='s\b|n't\b|[,.;!?])", "", spaced).strip(" .!")


def split(text: str) -> list[str]:
    """Return the folded sentences of `text`, the long ones cut into parts. No word is lost.

    >>> split("A gull lands. A boy waves, and a dog barks.")
    ['a gull lands', 'a boy waves, and a dog barks']
    """
    sentences = (fold(sentence) for sentence in sentencex.segment("en", text))
    return [part for sentence in sentences if sentence for part in _cut(sentence)]


def _cut(text: str) -> Iterator[str]:
    if len(text) <= _SENTENCE_CHARACTERS and len(_PIECE.findall(text)) <= _SENTENCE_PIECES:
        yield text
        return
    middle = len(text) // 2
    for pattern in _BREAKS:
        places = [m.start() for m in pattern.finditer(text, len(text) // 8)]
        if places := [place for place in places if 0 < place < len(text) * 7 // 8]:
            middle = min(places, key=lambda place: abs(place - len(text) // 2))
            break
    yield from _cut(text[:middle].strip())
    yield from _cut(text[middle:].strip())
